#include "recorder/api/handles.h"

PER_RUN struct pool handles_all;
PER_RUN unsigned handles_made[HANDLE_KINDS], handles_alive[HANDLE_KINDS];

const char *
handles_noun(enum handle_kind kind)
{
   static const char *const nouns[HANDLE_KINDS] = {"context", "device",   "shader",
                                                   "program", "pipeline", "shader object"};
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
   handle->group->live_contexts += handles_is_group(kind);
   handles_alive[kind]++;
   return handle;
}

static void go(struct handle *handle);

bool
handles_set_key(struct handle *handle, uint64_t key)
{
   /* The driver gives a value out again only if the object went in a way that was not seen. */
   struct handle *old = handles_find(handle->kind, handle->group, key);
   if (old)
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

/* NOLINTBEGIN(misc-no-recursion): no deeper than a context, its program and that one's shaders. */
void
handles_detach(struct handle *parent, const struct handle *part)
{
   size_t kept = 0;

   vector_foreach(&parent->parts, known) {
      if (part && known->handle != part)
         parent->parts.items[kept++] = *known;
      else
         handles_release(known->handle);
   }
   parent->parts.count = kept;
   if (!kept)
      vector_free(&parent->parts);
}

/* A context takes its objects with it. A device does not, and their memory stays. */
static void
end_group(const struct handle *group)
{
   for (uint32_t id = group->id + 1; id <= handles_all.count; id++) {
      struct handle *member = handles_get(id);
      if (member->group != group || member->is_gone)
         continue;
      if (group->kind == HANDLE_DEVICE)
         member->has_outlived_group = true;
      else
         go(member);
   }
}

static void
go(struct handle *handle)
{
   if (handle->is_gone)
      return;

   handle->is_gone = true;
   handles_alive[handle->kind]--;
   handles_detach(handle, NULL);
   vector_free(&handle->blocks);
   if (handle->program)
      handles_release(atomic_exchange(&handle->program, NULL));
   if (handles_is_group(handle->kind) && !--handle->group->live_contexts)
      end_group(handle->group);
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
   handle->is_deleted = true;
   if (!handle->users)
      go(handle);
}
