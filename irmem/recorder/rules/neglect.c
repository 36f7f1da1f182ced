#include "recorder/rules/neglect.h"

#include "recorder/stacks/modules.h"
#include "recorder/stacks/tables.h"
#include "shared/base/must.h"

enum {
   /* Two programs can differ in what irmem does not see, such as their attribute locations, and
    * some of a large set are alike by chance. So copies count only if there are this many of one,
    * or if they are nearly half of all, as when a whole set is loaded again. */
   MANY_COPIES = 8,
   FEWEST_COPIES = 2,
   TELLING_PERCENT = 45,
};

/* The live objects that have one group and the same sources. */
struct likeness {
   const struct handle *oldest, *newest;
   bool has_several_makers;
   unsigned spare;
};

struct likenesses {
   VECTOR(struct likeness) all;
   struct map ids;
};

uint32_t
neglect_stack_of(const struct handle *handle)
{
   const uint32_t wrappers = handle->site ? modules_find((uintptr_t)handle->call) : 0;
   uint32_t found = 0;

   for (uint32_t id = wrappers ? tables_site(handle->site)->stack : 0; id;
        id = tables_stack(id)->caller) {
      if (tables_stack(id)->frame && tables_frame(tables_stack(id)->frame)->module == wrappers)
         found = id;
   }
   return found;
}

/* NULL unless the object could be a copy of another. */
static struct likeness *
likeness_of(struct likenesses *likenesses, const struct handle *handle)
{
   const struct sources *sources = handle->sources;
   if (handle->is_gone || handle->is_deleted || handle->has_failed || !sources || !sources->count ||
       (handle->kind != HANDLE_SHADER && !handle->settings))
      return NULL;

   uint64_t key = hash_add(handle->settings, (uint64_t)handle->group->id << 8 | handle->kind);
   for (size_t i = 0; i < sources->count; i++) {
      if (!sources->items[i].hash)
         return NULL;
      key += hash_add(sources->items[i].hash, sources->items[i].stage);
   }
   uint32_t *id = must(map_at(&likenesses->ids, key));
   if (!*id) {
      *must(vector_push(&likenesses->all)) = (struct likeness){.oldest = handle, .newest = handle};
      *id = likenesses->all.count;
   }
   return &likenesses->all.items[*id - 1];
}

static bool
is_superseded(const struct handle *handle, const struct likeness *likeness)
{
   return handle != likeness->newest && handle->last_use < likeness->newest->id;
}

/* If other code makes again what a first load has made, the copies are that code's. */
static bool
is_spare(const struct handle *handle, const struct likeness *likeness)
{
   if (handle->kind == HANDLE_SHADER)
      return likeness->oldest != likeness->newest && !handle->users && handle->consumer &&
             handle->consumer->is_gone;
   if (!likeness->has_several_makers)
      return is_superseded(handle, likeness);
   return neglect_stack_of(handle) != neglect_stack_of(likeness->oldest) &&
          is_superseded(handle == likeness->newest ? likeness->oldest : handle, likeness);
}

static void
find_remade(struct neglects *neglects)
{
   struct likenesses likenesses = {0};
   unsigned alive[HANDLE_KINDS] = {0}, spare[HANDLE_KINDS] = {0};

   for (uint32_t id = neglects->first; id <= handles_all.count; id++) {
      const struct handle *handle = handles_get(id);
      struct likeness *likeness = likeness_of(&likenesses, handle);
      if (!likeness)
         continue;
      likeness->newest = handle;
      if (handle->kind != HANDLE_SHADER && handle != likeness->oldest)
         likeness->has_several_makers |=
            neglect_stack_of(handle) != neglect_stack_of(likeness->oldest);
      alive[handle->kind]++;
   }

   for (uint32_t id = neglects->first; id <= handles_all.count; id++) {
      struct likeness *likeness = likeness_of(&likenesses, handles_get(id));
      if (likeness && is_spare(handles_get(id), likeness)) {
         neglect_of(neglects, id)->reason = NEGLECT_REMADE;
         likeness->spare++;
         spare[handles_get(id)->kind]++;
      }
   }

   for (uint32_t id = neglects->first; id <= handles_all.count; id++) {
      const enum handle_kind kind = handles_get(id)->kind;
      if (neglect_of(neglects, id)->reason &&
          likeness_of(&likenesses, handles_get(id))->spare < MANY_COPIES &&
          (spare[kind] < FEWEST_COPIES || spare[kind] * 100 < alive[kind] * TELLING_PERCENT))
         neglect_of(neglects, id)->reason = NEGLECT_NONE;
   }
   vector_free(&likenesses.all);
   map_free(&likenesses.ids);
}

/* Until the end, the application may be about to delete or to use the object. */
static enum neglect_reason
reason_at_the_end(const struct handle *handle, bool is_last)
{
   const struct handle *group = handle->group;

   if (handle->is_gone || handle->is_deleted)
      return NEGLECT_NONE;
   if (handle != group && group->kind == HANDLE_DEVICE &&
       (group->is_ending || handle->has_outlived_group))
      return NEGLECT_OUTLIVED;
   if (!is_last && !group->is_ending)
      return NEGLECT_NONE;
   if (handle->kind == HANDLE_CONTEXT && !handle->last_use)
      return NEGLECT_NEVER_CURRENT;
   return handle->has_failed ? NEGLECT_FAILED : NEGLECT_NONE;
}

void
neglect_find(struct neglects *neglects, uint32_t first, bool is_last)
{
   *neglects = (struct neglects){.first = first};
   must(vector_reserve(&neglects->all, (size_t)handles_all.count + 1 - first));
   find_remade(neglects);

   for (uint32_t id = first; id <= handles_all.count; id++) {
      struct neglect *neglect = neglect_of(neglects, id);
      const enum neglect_reason reason = reason_at_the_end(handles_get(id), is_last);
      neglect->reason = reason ? reason : neglect->reason;
      neglect->charged_to = neglect->reason ? id : 0;
   }

   for (uint32_t id = first; id <= handles_all.count; id++) {
      const struct handle *shader = handles_get(id), *program = shader->consumer;
      if (program && program->id >= first && !shader->is_gone && shader->users <= 1 &&
          !neglect_of(neglects, id)->reason && neglect_of(neglects, program->id)->reason)
         neglect_of(neglects, id)->charged_to = program->id;
   }
}

bool
neglect_is_any_new(uint32_t first, bool only_in_ending_groups)
{
   struct neglects neglects;
   bool is_any = false;

   neglect_find(&neglects, first, false);
   for (uint32_t id = first; id <= handles_all.count; id++)
      is_any |= neglect_of(&neglects, id)->reason && !handles_get(id)->is_counted_forgotten &&
                (!only_in_ending_groups || handles_get(id)->group->is_ending);
   vector_free(&neglects.all);
   return is_any;
}
