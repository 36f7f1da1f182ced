#include "recorder/assert/subject.h"

#include "recorder/process/lifecycle.h"
#include "recorder/state/state.h"

/* Changed under a thread's lock and the journal's. */
static struct irmem_scope *open_scopes;

void
irmem_start_recording(void)
{
   lifecycle_start_for_assertions();
}

irmem_scope *
irmem_scope_begin(void)
{
   if (state_now == STATE_OFF)
      lifecycle_start_for_assertions();
   struct thread *thread = threads_enter();
   if (!thread)
      return NULL;

   struct irmem_scope *scope = memory_alloc(sizeof(*scope));
   if (scope) {
      lock_take(&thread->lock);
      *scope = (struct irmem_scope){thread, journal_open(thread), NULL};
      lock_take(&journal.lock);
      scope->next = open_scopes;
      open_scopes = scope;
      lock_release(&journal.lock);
      lock_release(&thread->lock);
   }
   threads_leave(thread);
   return scope;
}

static struct irmem_scope **
link_to(const void *pointer)
{
   struct irmem_scope **link = &open_scopes;

   while (*link && *link != pointer)
      link = &(*link)->next;
   return *link ? link : NULL;
}

void
irmem_scope_end(irmem_scope *scope)
{
   struct thread *thread = scope ? threads_enter() : NULL;
   if (!thread)
      return;

   lock_take(&thread->lock);
   lock_take(&journal.lock);
   struct irmem_scope **link = link_to(scope);
   if (link)
      *link = scope->next;
   lock_release(&journal.lock);
   if (link) {
      journal_close(scope->thread);
      memory_free(scope, sizeof(*scope));
   }
   lock_release(&thread->lock);
   threads_leave(thread);
}

bool
subject_find(struct subject *subject, const struct graph *graph, const void *pointer)
{
   must(vector_reserve(&subject->members, graph->objects.count));

   if (link_to(pointer)) {
      subject->scope = pointer;
      graph_foreach(graph, object) {
         /* What irmem decoded from a buffer by itself is as old as the buffer. */
         bool decoded =
            graph_is_inner(graph, object) && object->site == graph_parent(graph, object)->site;
         uint32_t id =
            map_get(&journal.live, decoded ? graph_parent(graph, object)->start : object->start);
         subject->members.items[graph_id(graph, object)] =
            id && journal.entries.items[id - 1].live && subject_has_entry(subject, id - 1);
      }
      return true;
   }

   struct object *context = graph_find_block(graph, (uintptr_t)pointer);
   if (!context || !context->is_ralloc || object_address(context) != (uintptr_t)pointer)
      return false;
   graph_foreach_below(graph, context, object)
      subject->members.items[graph_id(graph, object)] = true;
   return true;
}
