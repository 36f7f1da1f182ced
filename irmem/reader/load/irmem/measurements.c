/* The records of an irmem profile that hold figures: snapshots, findings and totals. */
#include <inttypes.h>
#include <string.h>

#include "reader/load/irmem/reader.h"
#include "reader/model/memory.h"

static const char **
read_texts(struct reader *reader, const json_t *object, const char *key, uint32_t *count)
{
   const json_t *array = reader_array(reader, object, key);
   *count = (uint32_t)json_array_size(array);
   const char **texts = NEW_ARRAY(reader->profile, const char *, *count);
   for (uint32_t i = 0; i < *count; i++)
      texts[i] = reader_name(reader, json_array_get(array, i), key);
   return texts;
}

static void
read_groups(struct reader *reader, struct finding *finding, const json_t *groups)
{
   size_t i;
   json_t *object;
   json_array_foreach(groups, i, object) {
      struct finding_group group = {
         .type = reader_id(reader, ID_TYPE, reader_number(reader, object, "type")),
         .stack = reader_site(reader, reader_number(reader, object, "site")).stack,
         .name = reader_text(reader, object, "name"),
         .count = reader_number(reader, object, "count"),
         .bytes = reader_number(reader, object, "bytes"),
         .resident_bytes = reader_number(reader, object, "resident_bytes"),
         .holder = reader_id(reader, ID_HOLDER, reader_number(reader, object, "holder")),
         .made_by = reader_stack(reader, reader_number(reader, object, "made_by")),
      };
      const json_t *through = reader_array(reader, object, "through");
      for (size_t step = 0; step < HOLDING_PATH_LIMIT; step++) {
         const uint64_t site =
            record_number(&reader->record, json_array_get(through, step), "through");
         group.through[step] = reader_site(reader, site).stack;
      }
      group.stack = group.stack ? group.stack : group.made_by;
      group.path = read_texts(reader, object, "path", &group.path_length);
      *APPEND(reader->profile, finding->groups, finding->group_count) = group;
   }
}

static struct findings
read_findings(struct reader *reader, const json_t *holder)
{
   struct findings findings = {0};
   const json_t *array = reader_array(reader, holder, "findings");
   size_t i;
   json_t *object;
   json_array_foreach(array, i, object) {
      const char *rule = reader_name_at(reader, object, "rule");
      const char *status = reader_name_at(reader, object, "status");
      struct finding *finding = findings_add(reader->profile, &findings, rule);
      *finding = (struct finding){
         .rule = rule,
         .status = !strcmp(status, "found")   ? FINDING_FOUND
                   : !strcmp(status, "clean") ? FINDING_CLEAN
                                              : FINDING_UNCHECKED,
         .reason = reader_text(reader, object, "reason"),
         .count = reader_number(reader, object, "count"),
         .bytes = reader_number(reader, object, "bytes"),
         .resident_bytes = reader_number(reader, object, "resident_bytes"),
         .used_bytes = reader_number(reader, object, "used_bytes"),
         .units = reader_number(reader, object, "shaders"),
         .partial = json_is_true(json_object_get(object, "partial")),
         .cycle = reader_text(reader, object, "cycle"),
         .cycles = reader_number(reader, object, "cycles"),
      };
      read_groups(reader, finding, reader_array(reader, object, "groups"));
   }
   return findings;
}

static void
read_rows(struct reader *reader, struct snapshot *snapshot)
{
   const unsigned columns = json_object_get(reader->record.object, "holdings") ? 8 : 7;
   uint64_t cells[8] = {0}, sum = 0;
   while (sum <= RECORD_MAX_NUMBER &&
          record_next_row(&reader->record, &reader->record.rows, cells, columns)) {
      struct site_definition site =
         reader_site(reader, record_id(&reader->record, &reader->record.rows, cells[1]));
      struct row row = {
         .type = reader_id(reader, ID_TYPE, cells[0]),
         .stack = site.stack,
         .region = site.region,
         .thread = site.thread,
         .owner = reader_id(reader, ID_OWNER, cells[2]),
         .unit = cells[3] == UINT64_MAX ? UNIT_OTHERS : reader_id(reader, ID_UNIT, cells[3]),
         .holder = reader_id(reader, ID_HOLDER, cells[7]),
         .count = record_amount(&reader->record, cells[4]),
         .bytes = record_amount(&reader->record, cells[5]),
         .name_bytes = record_amount(&reader->record, cells[6]),
      };
      profile_add_row(reader->profile, snapshot, &row);
      sum += row.bytes + row.name_bytes;
   }
   snapshot->has_rows = true;
   if (sum != snapshot->heap_bytes)
      record_fail(&reader->record,
                  "the rows of snapshot %" PRIu64 " add up to %" PRIu64
                  " bytes, not to its %" PRIu64,
                  snapshot->index, sum, snapshot->heap_bytes);
}

void
read_run_so_far(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   profile->allocations = MAX(profile->allocations, reader_number(reader, object, "allocations"));
   profile->allocated_bytes =
      MAX(profile->allocated_bytes, reader_number(reader, object, "allocated_bytes"));
   profile->peak_heap_bytes =
      MAX(profile->peak_heap_bytes, reader_number(reader, object, "peak_heap_bytes"));
   if (reader_text(reader, object, "hidden"))
      profile->bypassed = reader_text(reader, object, "hidden");
}

void
read_compiler(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   struct record *record = &reader->record;
   const char *compiler = reader_text(reader, object, "compiler");
   if (compiler) {
      profile->compiler = compiler;
      profile->compiler_commit = reader_text(reader, object, "compiler_commit");
   }

   const json_t *frames = reader_array(reader, object, "allocator_frames");
   for (size_t i = 0; i < json_array_size(frames); i++) {
      uint64_t id = record_number(record, json_array_get(frames, i), "allocator_frames");
      profile->frames[reader_frame(reader, id)].allocator = id != 0;
   }
}

void
read_snapshot(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   struct record *record = &reader->record;
   uint64_t index = record_number(record, record_require(record, object, "index"), "index");
   uint64_t heap =
      record_number(record, record_require(record, object, "heap_bytes"), "heap_bytes");

   struct snapshot *snapshot = profile_add_snapshot(profile, index, heap);
   snapshot->reason = reader_name_at(reader, object, "reason");
   snapshot->label = reader_text(reader, object, "label");
   snapshot->time = (double)reader_number(reader, object, "allocations");
   snapshot->allocated_bytes = reader_number(reader, object, "allocated_bytes");
   snapshot->in_flight = json_is_false(json_object_get(object, "at_rest"));
   snapshot->shared_stacks = json_is_true(json_object_get(object, "shared_stacks"));
   snapshot->overhead_bytes = reader_number(reader, object, "overhead_bytes");
   snapshot->blocks = reader_number(reader, object, "blocks");
   snapshot->resident_bytes = reader_number(reader, object, "resident_bytes");
   snapshot->has_resident = json_object_get(object, "resident_bytes");
   snapshot->live_shaders = reader_number(reader, object, "shaders");
   snapshot->live_programs = reader_number(reader, object, "programs");
   snapshot->ralloc_bytes = reader_number(reader, object, "ralloc_bytes");
   snapshot->ralloc_untyped_bytes = reader_number(reader, object, "ralloc_untyped_bytes");
   snapshot->ralloc_overhead_bytes = reader_number(reader, object, "ralloc_overhead_bytes");
   snapshot->notes = read_texts(reader, object, "notes", &snapshot->note_count);
   snapshot->findings = read_findings(reader, object);
   read_groups(reader, &snapshot->holdings, reader_array(reader, object, "holdings"));
   read_rows(reader, snapshot);
   read_run_so_far(reader, object);

   if (snapshot->ralloc_untyped_bytes + snapshot->ralloc_overhead_bytes > snapshot->ralloc_bytes)
      record_fail(record, "the parts of `ralloc_bytes` are larger than the whole");
   read_compiler(reader, object);
}

void
read_run_findings(struct reader *reader, const json_t *object)
{
   reader->profile->judged_units = reader_number(reader, object, "shaders");
   reader->profile->run_findings = read_findings(reader, object);
   reader->profile->units_uncounted = json_is_true(json_object_get(object, "uncounted"));
   reader->profile->not_understood = reader_text(reader, object, "not_understood");
   read_kept_types(reader, object);
   const json_t *made = json_object_get(object, "made");
   reader->profile->used_api = made;
   for (enum made_count i = 0; i < MADE_COUNT; i++)
      reader->profile->made[i] = reader_number(reader, made, made_counts[i].key);
}

enum {
   MOST_RARE_FRAMES = 8
};

/* Reads the next row of totals, and gives its first cell. The caller fills in where it was. */
static struct site_total *
next_total(struct reader *reader, struct record_table *table, uint64_t *id)
{
   struct profile *profile = reader->profile;
   struct record *record = &reader->record;
   uint64_t cells[5] = {0};
   if (!record_next_cells(record, table, cells, 3, reader->version > 1 ? 5 : 3))
      return NULL;

   struct site_total *total = APPEND(profile, profile->totals, profile->total_count);
   *total = (struct site_total){
      .allocations = record_amount(record, cells[1]),
      .bytes = record_amount(record, cells[2]),
      .temporary = record_amount(record, cells[3]),
      .small_steps = record_amount(record, cells[4]),
   };
   profile->has_temporaries = reader->version > 1;
   *id = record_id(record, table, cells[0]);
   return total;
}

static void
read_site_totals(struct reader *reader, struct record_table *table, bool carved)
{
   uint64_t id;
   for (struct site_total *total; (total = next_total(reader, table, &id));) {
      const struct site_definition site = reader_site(reader, id);
      total->stack = site.stack;
      total->region = site.region;
      total->thread = site.thread;
      total->carved = carved;
   }
}

void
read_rare_totals(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   const json_t *frames = reader_array(reader, object, "frames");
   const uint32_t region = reader_id(reader, ID_REGION, reader_number(reader, object, "region"));
   const uint32_t thread = reader_id(reader, ID_THREAD, reader_number(reader, object, "thread"));

   const bool has_gap = json_is_true(json_object_get(object, "gap"));
   if (json_array_size(frames) > MOST_RARE_FRAMES)
      record_fail(&reader->record, "`frames` has more than %d", MOST_RARE_FRAMES);

   uint64_t id;
   for (struct site_total *total; (total = next_total(reader, &reader->record.rows, &id));) {
      total->stack = reader_stack(reader, id);
      if (has_gap)
         total->stack = profile_add_callee(profile, total->stack, FRAME_GAP);
      for (size_t i = json_array_size(frames); i--;) {
         const uint64_t frame = record_number(&reader->record, json_array_get(frames, i), "frames");
         total->stack = profile_add_callee(profile, total->stack,
                                           frame ? reader_frame(reader, frame) : FRAME_GAP);
      }
      profile->rare_allocations += has_gap ? total->allocations : 0;
      total->region = region;
      total->thread = thread;
   }
}

static uint64_t
cell(struct reader *reader, const json_t *row, size_t column, const char *what)
{
   return record_number(&reader->record, json_array_get(row, column), what);
}

static void
read_region_totals(struct reader *reader, const json_t *rows)
{
   size_t i;
   json_t *row;
   json_array_foreach(rows, i, row) {
      uint32_t id = reader_id(reader, ID_REGION, cell(reader, row, 0, "region"));
      struct region *region = &reader->profile->regions[id];
      region->calls = cell(reader, row, 1, "calls");
      region->allocations = cell(reader, row, 2, "allocations");
      region->bytes = cell(reader, row, 3, "bytes");
      region->kept_bytes = record_signed(&reader->record, json_array_get(row, 4), "kept_bytes");
      region->peak_bytes = cell(reader, row, 5, "peak_bytes");
   }
}

static void
read_counters(struct reader *reader, const json_t *rows)
{
   struct profile *profile = reader->profile;
   size_t i;
   json_t *row;
   json_array_foreach(rows, i, row) {
      /* A program may count anything, so a sum has no limit. */
      if (!json_is_integer(json_array_get(row, 5)))
         record_fail(&reader->record, "`sum` is not a whole number");
      *APPEND(profile, profile->counters, profile->counter_count) = (struct counter){
         .name = reader_name(reader, json_array_get(row, 0), "name"),
         .region = reader_id(reader, ID_REGION, cell(reader, row, 1, "region")),
         .file = reader_name(reader, json_array_get(row, 2), "file"),
         .line = (uint32_t)cell(reader, row, 3, "line"),
         .calls = cell(reader, row, 4, "calls"),
         .sum = json_integer_value(json_array_get(row, 5)),
      };
   }
}

/* Where any row has a function's peak, a frame without a row has none. */
static void
read_calls(struct reader *reader)
{
   struct profile *profile = reader->profile;
   struct record *record = &reader->record;
   bool has_functions = false;
   uint64_t cells[3];
   for (unsigned count; (count = record_next_cells(record, &record->calls, cells, 2, 3));) {
      struct frame *frame = &profile->frames[reader_frame(reader, cells[0])];
      frame->call_peak = record_amount(record, cells[1]);
      frame->function_peak =
         count == 3 && cells[2] != UINT64_MAX ? record_amount(record, cells[2]) : UINT64_MAX;
      has_functions |= count == 3;
   }
   for (uint32_t i = 0; !has_functions && i < profile->frame_count; i++)
      profile->frames[i].function_peak = UINT64_MAX;
}

void
read_totals(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   struct record *record = &reader->record;
   profile->total_count = profile->counter_count = 0;
   profile->rare_allocations = 0;

   read_site_totals(reader, &record->sites, false);
   read_site_totals(reader, &record->carved, true);
   read_calls(reader);
   read_region_totals(reader, reader_array(reader, object, "regions"));
   read_counters(reader, reader_array(reader, object, "counters"));
}
