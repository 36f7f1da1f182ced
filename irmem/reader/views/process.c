/* Where the memory of the whole process is. */
#include <string.h>

#include "reader/model/index.h"
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/views/views.h"

enum {
   BRIEF_PARTS = 4,
   LISTED_MAPPERS = 10,
};

/* A function, or a module without names, that has mapped memory. */
struct mapper {
   const char *name;
   struct memory_use use;
   uint64_t peak_bytes;
};

static int
order_mappers(const void *left, const void *right)
{
   const struct mapper *a = left, *b = right;
   int order = DESCENDING(a->use.resident_bytes, b->use.resident_bytes);
   order = order ? order : DESCENDING(a->peak_bytes, b->peak_bytes);
   return order ? order : strcmp(a->name, b->name);
}

/* The most resident first. */
static struct mapper *
list_mappers(const void *context, const struct report *report, uint32_t *count)
{
   const struct profile *profile = report->profile;
   const struct process *process = &profile->process;
   struct call_trace *trace = trace_create(context);
   struct index *ordinals = index_create(trace);
   struct mapper *mappers = NULL;

   *count = 0;
   for (uint32_t i = 0; i < process->mapped_count; i++) {
      const struct mapped_site *site = &process->mapped[i];
      trace_read(trace, profile, site->stack);
      const struct step *step = blame_step(report->blame, trace);
      if (!step || !(site->at_fullest.bytes || site->peak.bytes))
         continue;
      const bool is_named = *step_function(step);
      uint32_t *ordinal = index_at(ordinals, is_named ? (uintptr_t)step_function(step) : 0,
                                   is_named ? 0 : step->frame->module + 1);
      struct mapper *mapper = FIND_OR_APPEND(context, mappers, *count, ordinal);
      if (!mapper->name)
         mapper->name =
            is_named ? step_word(context, step) : nameless_label(context, profile, step, NULL);
      mapper->use.bytes += site->at_fullest.bytes;
      mapper->use.resident_bytes += site->at_fullest.resident_bytes;
      mapper->peak_bytes += site->peak.bytes;
   }
   talloc_free(trace);
   SORT(mappers, *count, order_mappers);
   return mappers;
}

static const char *
part_phrase(const void *context, const struct report *report, enum memory_part part)
{
   static const char *const phrases[MEMORY_PARTS] = {
      [MEMORY_MALLOC_OVERHEAD] = "malloc's overhead",
      [MEMORY_MALLOC_FREE] = "pages that malloc holds free",
      [MEMORY_MAPPED] = "memory that the program mapped",
      [MEMORY_STACKS] = "threads' stacks",
      [MEMORY_FILES] = "programs, libraries and other files",
      [MEMORY_DEVICES] = "devices' memory",
      [MEMORY_IRMEM] = "irmem's own",
      [MEMORY_UNEXPLAINED] = "unexplained, as from raw system calls",
   };
   uint32_t count = 0;
   const struct mapper *mappers =
      part == MEMORY_MAPPED ? list_mappers(context, report, &count) : NULL;

   return count
             ? FORMAT(context, "%s, most in %s (see --metric mapped)", phrases[part], mappers->name)
             : phrases[part];
}

/* irmem's own memory is left out of the question, since the user's figure may not have it. */
static const char *
beyond_heap_sentence(const void *context, const struct report *report)
{
   const struct process_moment *fullest = &report->profile->process.fullest;
   const struct memory_use *parts = fullest->parts;
   const uint64_t own = fullest->figures[PROCESS_RESIDENT] - parts[MEMORY_IRMEM].resident_bytes;
   enum memory_part largest = MEMORY_MALLOC_OVERHEAD;

   if (!fullest->has_parts || parts[MEMORY_HEAP].resident_bytes >= own / 2)
      return "";
   for (enum memory_part part = largest; part < MEMORY_PARTS; part++) {
      if (part != MEMORY_IRMEM && parts[part].resident_bytes > parts[largest].resident_bytes)
         largest = part;
   }
   return FORMAT(context, ". Most is not heap: %s is %s.",
                 words_size(context, parts[largest].resident_bytes),
                 part_phrase(context, report, largest));
}

const char *
process_sentence(const void *context, const struct report *report)
{
   const struct profile *profile = report->profile;
   const struct process *process = &profile->process;
   if (!process->peak_resident_bytes)
      return NULL;

   const char *sentence = FORMAT(context, "%s up to %s resident",
                                 profile->file_count > 1 ? "Processes, summed:" : "Process:",
                                 words_size(context, process->peak_resident_bytes));
   if (process->peak_virtual_bytes)
      sentence = FORMAT(context, "%s, %s of address space", sentence,
                        words_size(context, process->peak_virtual_bytes));
   return FORMAT(context, "%s%s", sentence, beyond_heap_sentence(context, report));
}

const char *
address_space_phrase(const void *context, const struct process_moment *moment)
{
   const uint64_t *figures = moment->figures;

   return FORMAT(context, "%s of the 4 GiB (%s) were in use, and the largest free range was %s",
                 words_size(context, figures[PROCESS_VIRTUAL]),
                 words_share(context, figures[PROCESS_VIRTUAL], UINT64_C(1) << 32),
                 words_size(context, figures[PROCESS_LARGEST_FREE_RANGE]));
}

static json_t *
append_part(json_t *records, const struct process_moment *moment, enum memory_part part)
{
   json_t *record = append_object(records);

   put_text(record, "part", memory_part_names[part]);
   put_number(record, "bytes", moment->parts[part].bytes);
   if (moment->has_parts)
      put_number(record, "resident_bytes", moment->parts[part].resident_bytes);
   return record;
}

void
put_process_moment(json_t *object, const struct process_moment *moment)
{
   json_t *parts = moment->figures[PROCESS_VIRTUAL] ? put_array(object, "memory") : NULL;

   for (enum process_figure i = 0; i < PROCESS_FIGURE_COUNT; i++)
      put_nonzero(object, process_keys[i], moment->figures[i]);
   for (enum memory_part part = 0; parts && part < MEMORY_PARTS; part++)
      append_part(parts, moment, part);
}

static void
add_mappers(struct document *document, struct table *table, struct table_row *row, json_t *record)
{
   uint32_t count;
   const struct mapper *mappers = list_mappers(table, document->report, &count);
   json_t *records = put_array(record, "by_function");

   for (uint32_t i = 0; i < count; i++) {
      json_t *own = append_object(records);
      put_text(own, "function", mappers[i].name);
      put_number(own, "bytes", mappers[i].use.bytes);
      put_number(own, "resident_bytes", mappers[i].use.resident_bytes);
      put_number(own, "peak_bytes", mappers[i].peak_bytes);
      if (row && !document->is_brief && mappers[i].use.bytes)
         table_add_row(table, row, own)->label = mappers[i].name;
   }
   if (row && count && document->is_brief)
      row->label = FORMAT(table, "mapped, %sby %s", count > 1 ? "most " : "", mappers->name);
   if (row)
      row->children.terminal_limit = LISTED_MAPPERS;
}

/* A 32-bit process runs out of address space, which can be fullest at another moment. */
static void
add_memory_table(struct document *document, const struct process *process)
{
   const bool can_run_out = process->pointer_bits == 32;
   const struct process_moment *moment =
      process->fullest.has_parts ? &process->fullest : &process->largest;
   const struct column columns[] = {
      {.type = COLUMN_NAME, "part"},
      {.type = COLUMN_BYTES, "resident_bytes", "resident"},
      {.type = COLUMN_SHARE, "resident_bytes", "share"},
      {.type = COLUMN_BYTES,
       can_run_out ? "largest_bytes" : "bytes",
       "address space",
       .min_width = can_run_out || !document->is_brief ? 0 : PAGE_WIDTH},
      {0},
   };
   struct table *table = document_table(document, "Process", NULL, columns);
   json_t *records = moment->has_parts ? put_array(document->json, "memory")
                                       : memory_own_json(table, json_array());

   table->whole = moment->figures[PROCESS_RESIDENT];
   table->heading = moment->has_parts
                       ? FORMAT(table, "The process at %s", words_size(table, table->whole))
                       : "The process at its largest";
   table->plain_numbers = false;
   table->page_only = document->is_brief && !moment->has_parts && !can_run_out;
   table->rows.terminal_limit = document_limit(document, BRIEF_PARTS);
   for (enum memory_part part = 0; part < MEMORY_PARTS; part++) {
      json_t *record = append_part(records, moment, part);
      const uint64_t largest_bytes = can_run_out ? process->largest.parts[part].bytes : 0;
      if (can_run_out)
         put_number(record, "largest_bytes", largest_bytes);

      struct table_row *row =
         moment->parts[part].bytes || largest_bytes || part == MEMORY_UNEXPLAINED
            ? table_add_row(table, NULL, record)
            : NULL;
      if (part == MEMORY_MAPPED && process->has_mapped)
         add_mappers(document, table, row, record);
      if (!row)
         continue;
      if (part == MEMORY_HEAP && moment->has_parts && !moment->knows_free)
         row->label = "heap, and all else in malloc";
      row->rank = MAX(moment->parts[part].resident_bytes, largest_bytes);
      row->pinned = part == MEMORY_UNEXPLAINED;
   }
   table_sort(&table->rows);
   if (can_run_out)
      notes_add(
         table, &table->notes, STYLE_PLAIN,
         FORMAT(table, "At its largest, %s.", address_space_phrase(table, &process->largest)));
}

static void
put_history(json_t *object, const struct process *process)
{
   json_t *records = put_array(object, "memory_over_time");

   for (uint32_t i = 0; i < process->history_count; i++) {
      json_t *record = append_object(records);
      put_number(record, "allocations", process->history[i].allocations);
      put_number(record, "milliseconds", process->history[i].milliseconds);
      json_t *bytes = put_array(record, "resident_bytes");
      for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
         json_array_append_new(
            bytes, json_integer((json_int_t)process->history[i].parts[part].resident_bytes));
   }
}

void
view_process(struct document *document)
{
   const struct process *process = &document->report->profile->process;
   if (!process->peak_resident_bytes && !process->last.figures[PROCESS_VIRTUAL])
      return;

   json_t *record = put_object(document->json, "process");
   put_nonzero(record, "peak_resident_bytes", process->peak_resident_bytes);
   put_nonzero(record, "peak_virtual_bytes", process->peak_virtual_bytes);
   if (process->last.figures[PROCESS_VIRTUAL]) {
      put_nonzero(record, "peak_irmem_bytes", process->peak_irmem_bytes);
      put_process_moment(put_object(record, "largest"), &process->largest);
      put_process_moment(put_object(record, "last"), &process->last);
   }
   if (process->fullest.has_parts)
      put_number(record, "resident_bytes", process->fullest.figures[PROCESS_RESIDENT]);
   if (process->fullest.has_parts || process->largest.figures[PROCESS_VIRTUAL])
      add_memory_table(document, process);
   if (process->history_count && !document->is_text)
      put_history(document->json, process);
}
