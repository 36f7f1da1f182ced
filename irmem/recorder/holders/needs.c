#include "recorder/holders/needs.h"

#include "recorder/api/spans.h"
#include "recorder/api/uses.h"
#include "recorder/stacks/tables.h"
#include "shared/base/must.h"

enum {
   /* Code that has replaced objects in this many frames makes a habit of it. Fewer can be a splash
    * screen or a change of level. */
   FRAMES_OF_A_HABIT = 3,
   /* Copies and unused objects are worth a finding if they are one in this many of their kind. */
   SHARE_WORTH_A_FINDING = 10,
};

/* Live objects that are equal, or that the same code has made. */
struct kin {
   const struct handle *newest, *keeper;
   unsigned count, longest_pause;
   unsigned replacing_frames, last_replacing_frame;
   unsigned new_frames, earliest_new_frame; /* of the frames in which one was first used */
};

struct kin_table {
   VECTOR(struct kin) all;
   struct map ids;
};

enum object_kind
needs_kind_of(const struct handle *handle)
{
   static const enum object_kind kinds[HANDLE_KINDS] = {
      [HANDLE_CONTEXT] = KIND_CONTEXT,   [HANDLE_DEVICE] = KIND_DEVICE,
      [HANDLE_SHADER] = KIND_SHADER,     [HANDLE_PROGRAM] = KIND_PROGRAM,
      [HANDLE_PIPELINE] = KIND_PIPELINE, [HANDLE_SHADER_OBJECT] = KIND_SHADER_OBJECT};

   if (handle->kind == HANDLE_SHADER && handle->group->kind == HANDLE_DEVICE)
      return KIND_MODULE;
   return handle->is_library ? KIND_LIBRARY : kinds[handle->kind];
}

static struct kin *
kin_of(struct kin_table *table, const struct handle *handle, uint64_t key)
{
   uint32_t *id =
      must(map_at(&table->ids, hash_add(key, (uint64_t)handle->group->id << 8 | handle->kind)));

   if (!*id) {
      *must(vector_push(&table->all)) = (struct kin){.newest = handle, .keeper = handle};
      *id = table->all.count;
   }
   return &table->all.items[*id - 1];
}

static void
free_table(struct kin_table *table)
{
   vector_free(&table->all);
   map_free(&table->ids);
}

/* NULL unless all that the object is made from is known. */
static struct kin *
equals_of(struct kin_table *table, const struct handle *handle)
{
   const struct sources *sources = handle->sources;
   uint64_t key = handle->settings;

   if (handle->is_gone || handle->is_deleted || handle->has_failed || !sources || !sources->count ||
       (handle->kind != HANDLE_SHADER && !handle->settings))
      return NULL;
   for (size_t i = 0; i < sources->count; i++) {
      if (!sources->items[i].hash)
         return NULL;
      key += hash_add(sources->items[i].hash, sources->items[i].stage);
   }
   return kin_of(table, handle, key);
}

/* A program has uniforms of its own, so a copy that is still used can be needed. A shader that
 * waits for a link, or serves a live program, is retained-ir's matter. */
static bool
is_spare_copy(const struct handle *handle, const struct kin *equals)
{
   if (handle->kind == HANDLE_SHADER)
      return equals->newest != equals->keeper && !handle->users && handle->consumer &&
             handle->consumer->is_gone;
   return handle != equals->keeper &&
          (handle->kind != HANDLE_PROGRAM || handle->last_use < equals->newest->id);
}

static void
find_copies(struct needs *needs)
{
   struct kin_table table = {0};

   for (uint32_t id = needs->first; id <= handles_all.count; id++) {
      const struct handle *handle = handles_get(id);
      struct kin *equals = equals_of(&table, handle);
      if (!equals)
         continue;
      equals->newest = handle;
      equals->count++;
      if (handle->last_use > equals->keeper->last_use)
         equals->keeper = handle;
   }
   for (uint32_t id = needs->first; id <= handles_all.count; id++) {
      const struct kin *equals = equals_of(&table, handles_get(id));
      if (equals && is_spare_copy(handles_get(id), equals))
         *needs_of(needs, id) = (struct object_need){
            .need = NEED_COPY,
            .is_forgotten = true,
            .may_be_replacing = equals->count == 2 || handles_get(id)->kind == HANDLE_SHADER,
            .made_by = needs_of(needs, id)->made_by};
   }
   free_table(&table);
}

/* The objects that the same code has made and that have been used, or NULL. */
static struct kin *
siblings_of(struct kin_table *table, const struct needs *needs, const struct handle *handle)
{
   const uint32_t made_by = needs_of(needs, handle->id)->made_by;

   return made_by && handle->last_use && handles_is_parent(handle->kind)
             ? kin_of(table, handle, made_by)
             : NULL;
}

/* An object ends a pause when it is used again. It does so too when it is deleted while the code
 * goes on making more, as by a queue that waits for the frames in flight. */
static unsigned
longest_pause_of(const struct handle *handle, const struct kin *siblings)
{
   const bool was_cleaned_up =
      handle->deleted_at >= handle->last_use && handle->deleted_at < siblings->newest->id;
   const unsigned wait = was_cleaned_up ? handle->deleted_at - handle->last_use : 0;

   return wait > handle->longest_pause ? wait : handle->longest_pause;
}

/* The same code has made more since the object's last use, and it has been idle for twice as long
 * as any of that code's objects that came back. A program that was only made current, as to set its
 * uniforms, is loaded for later. */
static bool
is_replaced(const struct handle *handle, const struct kin *siblings)
{
   return handle->was_drawn_with && handle->last_frame + 1 < spans_counts.frames &&
          siblings->newest->id > handle->last_use + 2 * (uint64_t)siblings->longest_pause;
}

/* A loading screen draws once with each program, so that the driver compiles it then. That differs
 * from replacing a program in every frame only in that it ends, while the frames go on. */
static bool
is_warmed_up(const struct handle *handle, const struct kin *siblings)
{
   const unsigned latest = siblings->newest->first_frame;
   /* A draw takes no lock, so the object's first use can have come after they were counted. */
   const unsigned count = siblings->new_frames ? siblings->new_frames : 1;
   const size_t usual_gap = (latest - siblings->earliest_new_frame) / count + 1;

   return handle->first_frame == handle->last_frame && spans_counts.frames > latest + 2 * usual_gap;
}

/* For each of the siblings, from the newest to the oldest. */
static void
add_sibling(struct kin *siblings, const struct handle *handle)
{
   if (longest_pause_of(handle, siblings) > siblings->longest_pause)
      siblings->longest_pause = longest_pause_of(handle, siblings);
   if (!siblings->new_frames || handle->first_frame < siblings->earliest_new_frame) {
      siblings->new_frames++;
      siblings->earliest_new_frame = handle->first_frame;
   }
}

static void
find_replaced(struct needs *needs)
{
   struct kin_table table = {0};
   struct kin *siblings;

   for (uint32_t id = handles_all.count; id >= needs->first; id--) {
      siblings = siblings_of(&table, needs, handles_get(id));
      if (siblings)
         add_sibling(siblings, handles_get(id));
   }
   for (uint32_t id = needs->first; id <= handles_all.count; id++) {
      const struct handle *handle = handles_get(id);
      siblings = siblings_of(&table, needs, handle);
      needs_of(needs, id)->is_warmed_up = siblings && is_warmed_up(handle, siblings);
      if (!siblings || needs_of(needs, id)->need != NEED_USED ||
          needs_of(needs, id)->is_warmed_up || !is_replaced(handle, siblings))
         continue;
      needs_of(needs, id)->need = NEED_NO_LONGER_USED;
      if (!siblings->replacing_frames || handle->last_frame > siblings->last_replacing_frame) {
         siblings->replacing_frames++;
         siblings->last_replacing_frame = handle->last_frame;
      }
   }
   for (uint32_t id = needs->first; id <= handles_all.count; id++) {
      if (needs_of(needs, id)->need == NEED_NO_LONGER_USED)
         needs_of(needs, id)->is_forgotten =
            siblings_of(&table, needs, handles_get(id))->replacing_frames >= FRAMES_OF_A_HABIT;
   }
   free_table(&table);
}

static void
spare_small_shares(struct needs *needs)
{
   unsigned alive[OBJECT_KINDS] = {0}, forgotten[OBJECT_KINDS] = {0};

   for (uint32_t id = needs->first; id <= handles_all.count; id++) {
      const struct handle *handle = handles_get(id);
      alive[needs_kind_of(handle)] += !handle->is_gone && !handle->is_deleted;
      forgotten[needs_kind_of(handle)] += needs_of(needs, id)->is_forgotten;
   }
   for (uint32_t id = needs->first; id <= handles_all.count; id++) {
      const enum object_kind kind = needs_kind_of(handles_get(id));
      needs_of(needs, id)->is_forgotten &= forgotten[kind] * SHARE_WORTH_A_FINDING >= alive[kind];
   }
}

static enum need
need_by_use(const struct handle *handle)
{
   if (handle->is_gone || !handles_is_parent(handle->kind) || handle->is_library)
      return NEED_UNKNOWN;
   return handle->is_deleted ? NEED_DELETED : handle->last_use ? NEED_USED : NEED_NEVER_USED;
}

/* Until the end, the application may be about to delete or to use the object. */
static enum need
need_at_the_end(const struct handle *handle, bool is_last)
{
   const struct handle *group = handle->group;

   if (handle->is_gone || handle->is_deleted)
      return NEED_UNKNOWN;
   if (handle != group && group->kind == HANDLE_DEVICE &&
       (group->is_ending || handle->has_outlived_group))
      return NEED_OUTLIVED;
   if (!is_last && !group->is_ending)
      return NEED_UNKNOWN;
   if (handle->kind == HANDLE_CONTEXT && !handle->last_use)
      return NEED_NEVER_CURRENT;
   return handle->has_failed ? NEED_FAILED : NEED_UNKNOWN;
}

void
needs_find(struct needs *needs, uint32_t first, bool is_last)
{
   *needs = (struct needs){.first = first};
   must(vector_reserve(&needs->all, (size_t)handles_all.count + 1 - first));
   uses_catch_up();

   for (uint32_t id = first; id <= handles_all.count; id++) {
      const struct handle *handle = handles_get(id);
      const struct handle *maker = handle->first_in_call ? handle->first_in_call : handle;
      needs_of(needs, id)->need = need_by_use(handle);
      if (!handle->is_gone || handle->last_use)
         needs_of(needs, id)->made_by = tables_api_call_of(maker->site);
   }
   find_copies(needs);
   find_replaced(needs);
   spare_small_shares(needs);

   for (uint32_t id = first; id <= handles_all.count; id++) {
      const enum need need = need_at_the_end(handles_get(id), is_last);
      if (need)
         *needs_of(needs, id) = (struct object_need){
            .need = need, .is_forgotten = true, .made_by = needs_of(needs, id)->made_by};
   }
}
