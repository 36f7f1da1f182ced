/* Allocations that failed. They lead the report, since they are probably why it is being read. */
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/views/views.h"

enum {
   BRIEF_FAILURES = 3,
   BRIEF_DEPTH = 8
};

static void
put_stack(json_t *record, struct table *table, const struct profile *profile, uint32_t id)
{
   json_t *stack = put_array(record, "stack");
   struct call_trace *trace = trace_create(table);

   trace_read(trace, profile, id);
   for (uint32_t i = trace->first; i < trace->count; i++) {
      const struct listed_frame frame = append_frame(table, stack, profile, &trace->steps[i]);
      struct table_row *row = table_add_row(table, NULL, frame.record);
      row->location = frame.source;
   }
   talloc_free(trace);
}

static const char *
what_was_left(const void *context, const struct process *process,
              const struct process_moment *moment)
{
   const uint64_t *figures = moment->figures;
   enum memory_part largest = MEMORY_HEAP;
   if (!figures[PROCESS_VIRTUAL])
      return "";

   for (enum memory_part part = 0; moment->has_parts && part < MEMORY_PARTS; part++)
      largest = moment->parts[part].bytes > moment->parts[largest].bytes ? part : largest;
   const char *beyond_heap =
      largest == MEMORY_HEAP
         ? ""
         : FORMAT(context, " The largest part was '%s', with %s.", memory_part_names[largest],
                  words_size(context, moment->parts[largest].bytes));
   if (!figures[PROCESS_LARGEST_FREE_RANGE] && process->pointer_bits != 32)
      return FORMAT(context, " The heap was %s, and the process had %s of address space.%s",
                    words_size(context, figures[PROCESS_HEAP]),
                    words_size(context, figures[PROCESS_VIRTUAL]), beyond_heap);
   return FORMAT(context, " The heap was %s; %s.%s", words_size(context, figures[PROCESS_HEAP]),
                 address_space_phrase(context, moment), beyond_heap);
}

void
view_failed_allocations(struct document *document)
{
   static const struct column columns[] = {{.type = COLUMN_CODE, "function"}, {0}};
   const struct profile *profile = document->report->profile;
   const struct process *process = &profile->process;
   json_t *records =
      process->failure_count ? put_array(document->json, "failed_allocations") : NULL;

   for (uint32_t i = 0; i < process->failure_count; i++) {
      const struct failed_allocation *failure = &process->failures[i];
      /* The last is the likeliest to have been fatal. */
      const bool is_shown =
         !document->is_brief || i + 1 < BRIEF_FAILURES || i + 1 == process->failure_count;
      json_t *record = append_object(records);
      put_number(record, "bytes", failure->bytes);
      put_number(record, "allocations", failure->allocations);
      put_flag(record, "mapping", failure->is_mapping);
      put_process_moment(put_object(record, "process"), &failure->process);

      if (is_shown)
         document_say(document, STYLE_RED, "%s of %s failed, after %s.%s",
                      failure->is_mapping ? "A mapping" : "An allocation",
                      words_size(document, failure->bytes),
                      words_count(document, failure->allocations,
                                  failure->is_mapping ? "allocation" : "other"),
                      what_was_left(document, process, &failure->process));
      struct table *table =
         document_table(document, is_shown ? "Failed allocation" : NULL, "It was made in", columns);
      table->no_sums = true;
      table->rows.terminal_limit = document_limit(document, BRIEF_DEPTH);
      put_stack(record, table, profile, failure->stack);
   }
   if (document->is_brief && process->failure_count > BRIEF_FAILURES)
      document_say(document, STYLE_RED, "Allocations failed in %s too, which --all shows.",
                   words_count(document, process->failure_count - BRIEF_FAILURES, "other place"));
}
