/* The rest of the process, beside its heap. */
#include "report/views/views.h"
#include "report/words.h"

const char *
process_sentence(const void *context, const struct profile *profile)
{
   const struct process *process = &profile->process;
   if (!process->peak_resident_bytes)
      return NULL;
   const char *sentence = FORMAT(context, "%s up to %s resident",
                                 profile->file_count > 1 ? "Processes, summed:" : "Process:",
                                 words_size(context, process->peak_resident_bytes));
   if (process->peak_virtual_bytes)
      sentence = FORMAT(context, "%s, %s mapped", sentence,
                        words_size(context, process->peak_virtual_bytes));
   if (process->last[PROCESS_MALLOC_FREE])
      sentence = FORMAT(context, "%s; malloc ends with %s in use, %s free", sentence,
                        words_size(context, process->last[PROCESS_HEAP]),
                        words_size(context, process->last[PROCESS_MALLOC_FREE]));
   return sentence;
}

void
view_process(struct document *document)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, "figure"},
      {.type = COLUMN_BYTES, "largest", "at its largest"},
      {.type = COLUMN_BYTES, "last", "at the end"},
      {0},
   };
   const struct process *process = &document->report->profile->process;
   if (!process->peak_resident_bytes && !process->last[PROCESS_VIRTUAL])
      return;

   json_t *record = put_object(document->json, "process");
   put_nonzero(record, "peak_resident_bytes", process->peak_resident_bytes);
   put_nonzero(record, "peak_virtual_bytes", process->peak_virtual_bytes);
   if (!process->last[PROCESS_VIRTUAL])
      return;

   json_t *largest = put_object(record, "largest"), *last = put_object(record, "last");
   struct table *table = document_table(document, "Process", "Process", columns);
   table->plain_numbers = false;
   /* A 32-bit process can run out of address space, and only it has this figure. */
   table->page_only = document->is_brief && !process->last[PROCESS_LARGEST_FREE_RANGE];
   for (enum process_figure i = 0; i < PROCESS_FIGURE_COUNT; i++) {
      put_nonzero(largest, process_figures[i].key, process->largest[i]);
      put_nonzero(last, process_figures[i].key, process->last[i]);
      json_t *figures = memory_own_json(table, json_object());
      put_nonzero(figures, "largest", process->largest[i]);
      put_nonzero(figures, "last", process->last[i]);
      if (!json_object_size(figures))
         continue;
      struct table_row *row = table_add_row(table, NULL, figures);
      row->label = process_figures[i].label;
      row->style = i < PROCESS_VIRTUAL ? STYLE_PLAIN : STYLE_BOLD;
   }
}
