/* Which compiles made the run's peak, and what the usual compile takes where that is much. */
#include <inttypes.h>

#include "reader/model/compiles.h"
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/rules/run_rules.h"
#include "reader/verdict/origin.h"
#include "reader/views/views.h"

#define NAMED_THREADS 4
#define LEAST_PERCENT 2 /* of the peak, for an overlap to be worth a sentence */

static int
order_by_share(const void *left, const void *right)
{
   const struct compile *a = *(const struct compile *const *)left;
   const struct compile *b = *(const struct compile *const *)right;
   const int order = DESCENDING(a->bytes_at_run_peak, b->bytes_at_run_peak);
   return order ? order : DESCENDING(b->index, a->index);
}

const struct compile **
compiles_at_run_peak(const void *context, const struct profile *profile)
{
   const struct compile **list =
      NEW_ARRAY(context, const struct compile *, profile->compile_count + 1);
   uint32_t count = 0;
   for (uint32_t i = 0; profile->file_count < 2 && i < profile->compile_count; i++) {
      if (profile->compiles[i].bytes_at_run_peak)
         list[count++] = &profile->compiles[i];
   }
   SORT(list, count, order_by_share);
   return list;
}

/* The highest of them reaches its own peak last, on top of what the others keep. */
static uint64_t
peak_one_at_a_time(const struct compile **compiles, uint64_t peak)
{
   uint64_t together = 0, kept = 0, highest = 0;
   for (; *compiles; compiles++) {
      const uint64_t keeps = MIN((*compiles)->kept_bytes, (*compiles)->bytes_at_run_peak);
      together += (*compiles)->bytes_at_run_peak;
      kept += keeps;
      highest = MAX(highest, MAX((*compiles)->peak_bytes, keeps) - keeps);
   }
   return MIN(peak - MIN(together, peak) + kept + highest, peak);
}

void
say_overlapping_compiles(struct document *document)
{
   const struct profile *profile = document->report->profile;
   const struct compile **compiles = compiles_at_run_peak(document, profile);
   const uint64_t peak = profile->peak_heap_bytes;
   if (!compiles[0] || !compiles[1])
      return;

   const char *threads = NULL;
   uint32_t count = 0;
   for (; compiles[count]; count++) {
      if (count < NAMED_THREADS)
         threads = words_join(document, threads, ", ",
                              thread_label(document, profile, compiles[count]->thread, false));
   }
   const uint64_t alone = peak_one_at_a_time(compiles, peak);
   json_t *record = put_object(document->json, "overlap_at_peak");
   put_number(record, "compiles", count);
   put_number(record, "one_at_a_time_bytes", alone);
   if ((peak - alone) * 100 >= peak * LEAST_PERCENT)
      document_say(document, STYLE_YELLOW,
                   "%u compiles overlap at the peak, on %s%s. One at a time, they would take the "
                   "heap to about %s.",
                   count, threads, count > NAMED_THREADS ? " and others" : "",
                   words_size(document, alone));
}

void
say_usual_compile(struct document *document)
{
   const struct report *report = document->report;
   const struct finding_group usual = blow_up_find_usual(report->profile);
   if (!usual.compile)
      return;

   struct call_trace *trace = trace_create(document);
   trace_read(trace, report->profile, usual.stack);
   const char *holder = origin_phrase(document, report->blame, trace, 1, false);
   json_t *record = put_object(document->json, "usual_compile");
   put_text(record, "call", usual.compile->call);
   put_flag(record, "job", usual.compile->is_job);
   put_number(record, "peak_bytes", usual.bytes);
   put_text(record, "holder", holder);
   document_say(document, STYLE_PLAIN,
                "The usual %s%s peaks at %s. In compile %" PRIu64 ", %s is from %s.",
                usual.compile->is_job ? "job of " : "", usual.compile->call,
                words_size(document, usual.bytes), usual.compile->index,
                words_share(document, usual.blamed_bytes, usual.compile->peak_bytes), holder);
}
