/* The rest of the process, beside its heap. */
#include "reader/model/words.h"
#include "reader/views/views.h"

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

const char *
address_space_phrase(const void *context, const uint64_t *figures)
{
   return FORMAT(context, "%s of the 4 GiB (%s) were in use, and the largest free range was %s",
                 words_size(context, figures[PROCESS_VIRTUAL]),
                 words_share(context, figures[PROCESS_VIRTUAL], UINT64_C(1) << 32),
                 words_size(context, figures[PROCESS_LARGEST_FREE_RANGE]));
}

void
put_process_sample(json_t *object, const uint64_t *figures)
{
   for (enum process_figure i = 0; i < PROCESS_FIGURE_COUNT; i++)
      put_nonzero(object, process_figures[i].key, figures[i]);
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

   put_nonzero(record, "peak_irmem_bytes", process->peak_irmem_bytes);
   put_process_sample(put_object(record, "largest"), process->largest);
   put_process_sample(put_object(record, "last"), process->last);

   const bool can_run_out = process->pointer_bits == 32;
   const char *title = can_run_out ? "Address space" : "Process";
   struct table *table = document_table(document, title, title, columns);
   table->plain_numbers = false;
   table->page_only = document->is_brief && !can_run_out;
   if (can_run_out)
      notes_add(table, &table->notes, STYLE_PLAIN,
                FORMAT(table, "At its largest, %s. irmem never had more than %s before the exit.",
                       address_space_phrase(table, process->largest),
                       words_size(table, process->peak_irmem_bytes)));
   for (enum process_figure i = 0; i < PROCESS_FIGURE_COUNT; i++) {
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
