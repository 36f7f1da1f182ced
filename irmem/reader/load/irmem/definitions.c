/* The records of an irmem profile that give an id its meaning. */
#include <inttypes.h>
#include <string.h>

#include "reader/load/irmem/reader.h"
#include "reader/model/index.h"
#include "reader/model/memory.h"

enum {
   MOST_SPARSE_IDS = 1 << 26,
   MOST_ROW_FRAMES = 64,
};

static const char *
text_or_empty(struct reader *reader, const json_t *object, const char *key)
{
   const char *text = reader_text(reader, object, key);
   return text ? text : profile_text(reader->profile, "");
}

/* The recorder may write a definition again, but never a different one. */
static void
check_repeated(struct reader *reader, bool is_equal)
{
   if (!is_equal)
      record_fail(&reader->record, "an id is defined again, as something else");
}

static void
define(struct reader *reader, enum id_kind kind, const json_t *object, uint32_t model_id)
{
   uint32_t *slot = reader_slot(reader, kind, object);
   check_repeated(reader, !*slot || *slot == model_id + 1);
   *slot = model_id + 1;
}

/* The id of a record's first row, which is at most `next`, the first one that is not defined. */
static uint64_t
first_id(struct reader *reader, const json_t *object, uint32_t next)
{
   uint64_t first = reader_number(reader, object, "first");
   if (!first || first > next)
      record_fail(&reader->record, "ids continue at %" PRIu64 " and not at %u: a line is lost",
                  first, next);
   return first;
}

void
read_module(struct reader *reader, const json_t *object)
{
   define(reader, ID_MODULE, object,
          profile_add_module(reader->profile, reader_name_at(reader, object, "path"),
                             text_or_empty(reader, object, "build_id")));
}

void
read_frames(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   uint64_t row[2],
      id = first_id(reader, object, profile->frame_count - FRAME_ID_SHIFT) + FRAME_ID_SHIFT;
   for (; record_next_row(&reader->record, &reader->record.rows, row, 2); id++) {
      uint32_t module = reader_id(reader, ID_MODULE, row[0]);
      if (id < profile->frame_count)
         check_repeated(reader, profile->frames[id].module == module &&
                                   profile->frames[id].offset == row[1]);
      else
         profile_add_frame(profile, module, row[1]);
   }
}

/* Grows an array with zeroes until it has that index. */
static void *
make_room(struct reader *reader, void *array, uint32_t *count, uint64_t index, size_t item_size)
{
   const size_t old_size = *count * item_size, size = (index + 1) * item_size;

   if (size > talloc_get_size(array))
      array = memory_check(talloc_realloc_size(
         reader, array, MIN(2 * size, (MOST_SPARSE_IDS + MOST_ROW_FRAMES) * item_size)));
   memset((char *)array + old_size, 0, size - old_size);
   *count = (uint32_t)index + 1;
   return array;
}

/* Stacks and sites can have gaps since version 2. */
static uint64_t
first_of_sparse(struct reader *reader, const json_t *object, uint32_t next)
{
   return first_id(reader, object, reader->version > 1 ? MOST_SPARSE_IDS : MAX(next, 1));
}

/* Reads the next row that defines ids, from `*id` on. A bare number skips that many. */
static unsigned
next_sparse_row(struct reader *reader, uint64_t *id, uint64_t *row, unsigned needed,
                unsigned columns)
{
   struct record *record = &reader->record;

   for (uint64_t skipped; record_next_number(record, &record->rows, &skipped);)
      *id += MIN(skipped, MOST_SPARSE_IDS);
   const unsigned count =
      record_next_cells(record, &record->rows, row, needed, reader->version > 1 ? columns : 2);
   return count && *id >= MOST_SPARSE_IDS
             ? record_fail(record, "an id is above %d", MOST_SPARSE_IDS)
             : count;
}

static uint32_t
define_stack(struct reader *reader, uint64_t id, uint32_t caller, uint64_t frame_id)
{
   struct profile *profile = reader->profile;
   const uint32_t frame = frame_id              ? reader_frame(reader, frame_id)
                          : caller              ? FRAME_GAP
                          : reader->version > 1 ? FRAME_NOT_UNWOUND
                                                : FRAME_PAST_LIMIT;
   if (id >= reader->stack_count)
      reader->stacks =
         make_room(reader, reader->stacks, &reader->stack_count, id, sizeof(uint32_t));

   uint32_t *stack = &reader->stacks[id];
   if (*stack)
      check_repeated(reader, profile->stacks[*stack].base == caller &&
                                profile->stacks[*stack].frame == frame);
   else if (!(*stack = profile_add_callee(profile, caller, frame)))
      record_fail(&reader->record, "a stack has more than %d frames", PROFILE_MAX_DEPTH);
   return *stack;
}

struct frame_path {
   uint64_t frames[MOST_ROW_FRAMES];
   unsigned count;
};

/* A negative last cell stands for that many frames from the end of the path before. */
static void
follow_path(struct record *record, struct frame_path *path, const uint64_t *cells, unsigned count)
{
   const uint64_t shared =
      record->is_relative && (int64_t)cells[count - 1] < 0 ? -cells[--count] : 0;

   if (shared > path->count || count + shared > MOST_ROW_FRAMES) {
      path->count = record_fail(record, "a stack ends in frames that the one before does not have");
      return;
   }
   memmove(path->frames + count, path->frames + path->count - shared, shared * sizeof(*cells));
   memcpy(path->frames, cells, count * sizeof(*cells));
   path->count = count + (unsigned)shared;
}

void
read_stacks(struct reader *reader, const json_t *object)
{
   uint64_t row[1 + MOST_ROW_FRAMES], id = first_of_sparse(reader, object, reader->stack_count);
   struct frame_path path = {0};
   for (unsigned count; (count = next_sparse_row(reader, &id, row, 2, ARRAY_SIZE(row)));) {
      uint32_t stack = reader_stack(reader, reader->record.is_relative ? id - row[0] : row[0]);
      follow_path(&reader->record, &path, row + 1, count - 1);
      for (unsigned i = 0; i < path.count; i++)
         stack = define_stack(reader, id++, stack, path.frames[i]);
   }
}

void
read_region(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   struct region region = {
      .parent = reader_id(reader, ID_REGION, reader_number(reader, object, "parent")),
      .name = text_or_empty(reader, object, "name"),
      .file = text_or_empty(reader, object, "file"),
      .line = (uint32_t)reader_number(reader, object, "line"),
   };
   region.depth = profile->regions[region.parent].depth + 1;
   if (region.depth > PROFILE_MAX_DEPTH)
      record_fail(&reader->record, "regions nest more than %d deep", PROFILE_MAX_DEPTH);

   uint32_t *slot = reader_slot(reader, ID_REGION, object);
   if (!*slot)
      *FIND_OR_APPEND(profile, profile->regions, profile->region_count, slot) = region;
   const struct region *known = &profile->regions[*slot - 1];
   check_repeated(reader, known->parent == region.parent && known->name == region.name &&
                             known->file == region.file && known->line == region.line);
}

void
read_thread(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   const char *name = text_or_empty(reader, object, "name");
   uint32_t *slot = reader_slot(reader, ID_THREAD, object);
   *FIND_OR_APPEND(profile, profile->threads, profile->thread_count, slot) = name;
}

void
read_sites(struct reader *reader, const json_t *object)
{
   uint64_t row[3] = {0}, id = first_of_sparse(reader, object, reader->site_count);
   struct record *record = &reader->record;
   struct site_definition site = {.is_defined = true};
   for (unsigned count;
        (count = next_sparse_row(reader, &id, row, record->is_relative ? 1 : 2, ARRAY_SIZE(row)));
        id++) {
      site.stack = reader_stack(reader, record_id(record, &record->rows, row[0]));
      if (count > 1) {
         site.region = reader_id(reader, ID_REGION, row[1]);
         site.thread = reader_id(reader, ID_THREAD, row[2]);
      }
      if (id >= reader->site_count)
         reader->sites = make_room(reader, reader->sites, &reader->site_count, id, sizeof(site));

      const struct site_definition *old = &reader->sites[id];
      check_repeated(reader,
                     !old->is_defined || (old->stack == site.stack && old->region == site.region &&
                                          old->thread == site.thread));
      reader->sites[id] = site;
   }
}

void
read_type(struct reader *reader, const json_t *object)
{
   const char *kind_name = reader_name_at(reader, object, "kind");
   enum type_kind kind = !strcmp(kind_name, "untyped")    ? TYPE_UNTYPED
                         : !strcmp(kind_name, "overhead") ? TYPE_OVERHEAD
                                                          : TYPE_OBJECT;
   define(reader, ID_TYPE, object,
          profile_add_type(reader->profile, reader_name_at(reader, object, "name"), kind, false));
}

void
read_holder(struct reader *reader, const json_t *object)
{
   const char *kind = reader_name_at(reader, object, "kind");
   struct holder holder = {reader_name_at(reader, object, "name"), HOLDER_CLASSES - 1,
                           reader_id(reader, ID_MODULE, reader_number(reader, object, "module"))};

   while (holder.class != HELD_BY_UNKNOWN && strcmp(holder_class_name(holder.class), kind) != 0)
      holder.class --;
   define(reader, ID_HOLDER, object, profile_add_holder(reader->profile, holder));
}

void
read_owner(struct reader *reader, const json_t *object)
{
   define(reader, ID_OWNER, object,
          profile_add_owner(reader->profile, reader_name_at(reader, object, "name")));
}

static void
read_places(struct reader *reader, uint32_t frame, const json_t *places)
{
   struct record *record = &reader->record;
   profile_clear_places(reader->profile, frame);

   size_t i;
   json_t *place;
   json_array_foreach(places, i, place) {
      const char *function = record_string(record, json_array_get(place, 0), "function");
      const char *file = record_string(record, json_array_get(place, 1), "file");
      uint64_t line = record_number(record, json_array_get(place, 2), "line");
      uint64_t column = record_number(record, json_array_get(place, 3), "column");
      profile_add_place(reader->profile, frame, function, file, (uint32_t)line, (uint32_t)column);
   }
}

void
read_symbols(struct reader *reader, const json_t *object)
{
   (void)object;
   struct record *record = &reader->record;
   json_t *rows = record_table_json(record, &record->rows), *row;
   size_t i;
   json_array_foreach(rows, i, row) {
      uint32_t frame = reader_frame(reader, record_number(record, json_array_get(row, 0), "frame"));
      if (frame)
         read_places(reader, frame, record_array(record, json_array_get(row, 1), "places"));
   }
   json_decref(rows);
   reader->profile->has_symbols = true;
}
