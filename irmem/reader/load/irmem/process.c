/* The records of an irmem profile that are about the whole process. */
#include <string.h>

#include "reader/load/irmem/reader.h"
#include "reader/model/memory.h"

static uint64_t
cell(struct reader *reader, const json_t *row, size_t column)
{
   return record_number(&reader->record, json_array_get(row, column), "process");
}

static uint64_t
take(uint64_t *left, uint64_t wanted)
{
   const uint64_t taken = MIN(*left, wanted);
   *left -= taken;
   return taken;
}

static void
settle_unexplained(struct process_moment *moment)
{
   struct memory_use *left = &moment->parts[MEMORY_UNEXPLAINED];

   *left = (struct memory_use){moment->figures[PROCESS_VIRTUAL], moment->figures[PROCESS_RESIDENT]};
   for (struct memory_use *part = moment->parts; part < left; part++)
      *part = (struct memory_use){take(&left->bytes, part->bytes),
                                  take(&left->resident_bytes, part->resident_bytes)};
}

static struct process_moment
read_moment(struct reader *reader, const json_t *holder, const char *key)
{
   static const struct {
      enum memory_part part;
      enum process_figure figure;
   } coarse[] = {
      {MEMORY_HEAP, PROCESS_HEAP},     {MEMORY_MALLOC_FREE, PROCESS_MALLOC_FREE},
      {MEMORY_STACKS, PROCESS_STACKS}, {MEMORY_FILES, PROCESS_LIBRARIES},
      {MEMORY_IRMEM, PROCESS_IRMEM},
   };
   const json_t *object = json_object_get(holder, key);
   const json_t *parts = reader_array(reader, object, "parts");
   struct process_moment moment = {
      .allocations = reader_number(reader, object, "allocations"),
      .has_parts = json_array_size(parts),
      .knows_free = json_object_get(object, process_keys[PROCESS_MALLOC_FREE]),
      .knows_trim = json_object_get(object, "trimmable_bytes"),
      .trimmable_bytes = reader_number(reader, object, "trimmable_bytes"),
      .arena_top_bytes = reader_number(reader, object, "arena_top_bytes"),
   };

   for (enum process_figure i = 0; i < PROCESS_FIGURE_COUNT; i++)
      moment.figures[i] = reader_number(reader, object, process_keys[i]);
   for (enum memory_part part = 0; part < MEMORY_UNEXPLAINED; part++)
      moment.parts[part] = (struct memory_use){cell(reader, json_array_get(parts, part), 0),
                                               cell(reader, json_array_get(parts, part), 1)};
   for (size_t i = 0; !moment.has_parts && i < ARRAY_SIZE(coarse); i++)
      moment.parts[coarse[i].part].bytes = moment.figures[coarse[i].figure];
   settle_unexplained(&moment);
   return moment;
}

static void
read_history(struct reader *reader, struct process *process, const json_t *rows)
{
   size_t i;
   json_t *row;
   json_array_foreach(rows, i, row) {
      struct process_moment moment = {.allocations = cell(reader, row, 0),
                                      .milliseconds = cell(reader, row, 1),
                                      .figures[PROCESS_RESIDENT] = cell(reader, row, 2)};
      for (enum memory_part part = 0; part < MEMORY_UNEXPLAINED; part++)
         moment.parts[part].resident_bytes = cell(reader, row, 3 + part);
      settle_unexplained(&moment);
      *APPEND(reader->profile, process->history, process->history_count) = moment;
   }
}

static void
read_sites_of_process(struct reader *reader, struct process *process, const json_t *object)
{
   const json_t *mapped = reader_array(reader, object, "mapped");
   const json_t *pins = reader_array(reader, object, "pins");
   size_t i;
   json_t *row;

   json_array_foreach(mapped, i, row) {
      const struct site_definition site = reader_site(reader, cell(reader, row, 0));
      *APPEND(reader->profile, process->mapped, process->mapped_count) =
         (struct mapped_site){site.stack,
                              site.region,
                              site.thread,
                              {cell(reader, row, 1), cell(reader, row, 2)},
                              {cell(reader, row, 3), cell(reader, row, 4)},
                              {cell(reader, row, 5), cell(reader, row, 6)}};
   }
   json_array_foreach(pins, i, row) {
      *APPEND(reader->profile, process->pins, process->pin_count) =
         (struct pinning_site){reader_site(reader, cell(reader, row, 0)).stack,
                               cell(reader, row, 1), cell(reader, row, 2)};
   }
}

void
read_process(struct reader *reader, const json_t *object)
{
   struct process *process = &reader->profile->process;

   process->peak_resident_bytes = reader_number(reader, object, "peak_resident_bytes");
   process->peak_virtual_bytes = reader_number(reader, object, "peak_virtual_bytes");
   process->peak_irmem_bytes = reader_number(reader, object, "peak_irmem_bytes");
   process->skipped_snapshots = reader_number(reader, object, "skipped_snapshots");
   process->unseen_heap_bytes = reader_number(reader, object, "unseen_heap_bytes");
   process->largest = read_moment(reader, object, "largest");
   process->fullest = read_moment(reader, object, "fullest");
   process->loosest = read_moment(reader, object, "loosest");
   process->last = read_moment(reader, object, "last");
   process->has_mapped =
      json_object_get(object, "mapped") && !strcmp(reader->profile->scope, "heap");
   process->history_count = process->mapped_count = process->pin_count = 0;
   read_history(reader, process, reader_array(reader, object, "history"));
   read_sites_of_process(reader, process, object);
}

void
read_failed_allocation(struct reader *reader, const json_t *object)
{
   struct process *process = &reader->profile->process;
   /* A program can ask for more than any size that a profile has. */
   const json_int_t bytes = json_integer_value(json_object_get(object, "bytes"));

   *APPEND(reader->profile, process->failures, process->failure_count) = (struct failed_allocation){
      .bytes = bytes > 0 ? (uint64_t)bytes : reader_number(reader, object, "bytes"),
      .allocations = reader_number(reader, object, "allocations"),
      .stack = reader_stack(reader, reader_number(reader, object, "stack")),
      .is_mapping = json_is_true(json_object_get(object, "mapping")),
      .process = read_moment(reader, object, "process"),
   };
   read_run_so_far(reader, object);
}
