#include "recorder/api/handles.h"

#include "recorder/heap/threads.h"

#include <string.h>

PER_RUN struct pool handles_all;
PER_RUN unsigned handles_made[HANDLE_KINDS], handles_alive[HANDLE_KINDS];

const char *
handles_noun(enum handle_kind kind)
{
   static const char *const nouns[HANDLE_KINDS] = {
      "context", "device", "program pipeline", "shader", "program", "pipeline", "shader object"};
   return nouns[kind];
}

const char *
handles_stage_name(enum stage stage)
{
   static const char *const names[STAGE_UNKNOWN + 1] = {
      "vertex",       "tess-control", "tess-evaluation", "geometry", "fragment",    "compute",
      "task",         "mesh",         "ray-generation",  "any-hit",  "closest-hit", "miss",
      "intersection", "callable",     "unknown"};
   return names[stage];
}

static uint64_t
map_key(enum handle_kind kind, const struct handle *group, uint64_t key)
{
   return hash_add((uint64_t)(group && !handles_is_group(kind) ? group->id : 0) << 8 | kind, key);
}

struct handle *
handles_add(enum handle_kind kind, struct handle *group)
{
   const uint32_t id = pool_add(&handles_all, &(struct handle){0}, sizeof(struct handle));
   if (!id)
      return NULL;

   struct handle *handle = handles_get(id);
   handle->id = id;
   handle->kind = kind;
   handle->group = group ? group->group : handle;
   handles_made[kind]++;
   if (kind == HANDLE_CONTEXT || handle->group->kind == HANDLE_DEVICE)
      handle->name = handles_made[kind];
   handle->stage = STAGE_UNKNOWN;
   handle->settings = kind == HANDLE_PROGRAM;
   if (kind == HANDLE_SHADER)
      handle->group->has_shaders = true;
   handle->group->live_contexts += handles_is_group(kind);
   handles_alive[kind]++;
   return handle;
}

static void go(struct handle *handle);

bool
handles_set_key(struct handle *handle, uint64_t key)
{
   /* The driver gives a value out again only if the object went in a way that was not seen, or if
    * it is deleted and the handle stands for others of its call. */
   struct handle *old = handles_find(handle->kind, handle->group, key);
   if (old && !(old->is_deleted && old->next_in_call))
      go(old);

   uint32_t *id = map_at(&handles_all.ids, map_key(handle->kind, handle->group, key));
   if (id)
      *id = handle->id;
   handle->key = key;
   return id;
}

struct handle *
handles_find(enum handle_kind kind, const struct handle *group, uint64_t key)
{
   const uint32_t id = map_get(&handles_all.ids, map_key(kind, group, key));
   return id && !handles_get(id)->is_gone ? handles_get(id) : NULL;
}

bool
handles_attach(struct handle *parent, struct part part)
{
   vector_foreach(&parent->parts, known) {
      if (known->handle == part.handle && known->stage == part.stage)
         return true;
   }
   struct part *added = vector_push(&parent->parts);
   if (added) {
      *added = part;
      part.handle->users++;
   }
   return added;
}

bool
handles_join_sources(struct handle *first)
{
   size_t count = first->sources->count;

   for (const struct handle *at = first->next_in_call; at; at = at->next_in_call)
      count += at->sources->count;
   struct sources *all = memory_alloc(sizeof(*all) + count * sizeof(struct source));
   if (!all)
      return false;

   for (const struct handle *at = first; at; at = at->next_in_call) {
      memcpy(all->items + all->count, at->sources->items,
             at->sources->count * sizeof(struct source));
      all->count += at->sources->count;
   }
   first->sources = all;
   return true;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than a context, its program pipeline, that one's
 * programs and their shaders. */
static void
detach(struct handle *parent, const struct handle *part, uint32_t stage_bits)
{
   size_t kept = 0;

   vector_foreach(&parent->parts, known) {
      if ((part && known->handle != part) || !(stage_bits >> known->stage & 1))
         parent->parts.items[kept++] = *known;
      else
         handles_release(known->handle);
   }
   parent->parts.count = kept;
   if (!kept)
      vector_free(&parent->parts);
}

void
handles_detach(struct handle *parent, const struct handle *part)
{
   detach(parent, part, UINT32_MAX);
}

void
handles_detach_stages(struct handle *parent, uint32_t stage_bits)
{
   detach(parent, NULL, stage_bits);
}

static bool
is_program_pipeline_of(const struct handle *handle, const struct handle *context)
{
   return handle->kind == HANDLE_PROGRAM_PIPELINE &&
          handle->key == handles_program_pipeline_key(context, handle->name);
}

/* A context takes its program pipelines with it, and the last of a group takes all objects. A
 * device takes none, and their memory stays. */
static void
end_members(const struct handle *ended)
{
   const struct handle *group = ended->group;

   for (uint32_t id = (group->live_contexts ? ended : group)->id + 1; id <= handles_all.count;
        id++) {
      struct handle *member = handles_get(id);
      if (member->group != group || member->is_gone)
         continue;
      if (group->kind == HANDLE_DEVICE)
         member->has_outlived_group = true;
      else if (!group->live_contexts || is_program_pipeline_of(member, ended))
         go(member);
   }
}

static void
go(struct handle *handle)
{
   if (handle->is_gone)
      return;

   handle->is_gone = true;
   handle->gone_on = threads_self;
   handle->gone_in_turn = threads_self ? threads_self->spans.turn : 0;
   handles_alive[handle->kind]--;
   handles_detach(handle, NULL);
   vector_free(&handle->blocks);
   if (handle->program)
      handles_release(atomic_exchange(&handle->program, NULL));
   if (handle->program_pipeline)
      handles_release(atomic_exchange(&handle->program_pipeline, NULL));
   if (handle->first_in_call)
      handles_release(handle->first_in_call);
   if (handles_is_group(handle->kind)) {
      handle->group->live_contexts--;
      end_members(handle);
   }
}

void
handles_release(struct handle *used)
{
   if (!--used->users && used->is_deleted)
      go(used);
}
/* NOLINTEND(misc-no-recursion) */

void
handles_delete(struct handle *handle)
{
   if (threads_self)
      threads_begin_turn(threads_self);
   handle->is_deleted = true;
   handle->deleted_at = handles_all.count;
   if (!handle->users)
      go(handle);
}
