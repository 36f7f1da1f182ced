/* A small chart of the heap over time. */
#include "model/memory.h"
#include "report/emit/text.h"
#include "report/words.h"

#define CHART_HEIGHT 5
#define CHART_WIDTH 60

struct bar {
   uint64_t bytes;
   char mark; /* 0 if no snapshot falls in it */
};

static void
fill_bars(const struct report *report, struct bar *bars, unsigned width, double end)
{
   const struct profile *profile = report->profile;
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      const struct snapshot *snapshot = &profile->snapshots[i];
      struct bar *bar = &bars[(unsigned)(MAX(snapshot->time, 0) / end * (width - 1))];
      bar->bytes = MAX(bar->bytes, snapshot->heap_bytes);
      if (bar->mark != '#')
         bar->mark = snapshot == report->snapshot ? '#' : ':';
   }

   /* Between snapshots nothing is known, and a straight line is the least to assume. */
   for (unsigned left = 0, right = 1; right < width; right++) {
      if (!bars[right].mark)
         continue;
      for (unsigned x = left + 1; x < right; x++) {
         double part = (double)(x - left) / (right - left);
         bars[x].bytes =
            (uint64_t)((double)bars[left].bytes * (1 - part) + (double)bars[right].bytes * part);
      }
      left = right;
   }
}

static const char *
time_text(const void *context, const struct profile *profile, double time)
{
   const char *unit = words_time_unit(profile->time_unit);
   return FORMAT(context, "%s%s%s",
                 time < 100 || time > 1e19 ? FORMAT(context, "%g", time)
                                           : words_number(context, (uint64_t)time),
                 *unit ? " " : "", unit);
}

void
text_write_chart(struct terminal *terminal, const struct report *report)
{
   const struct profile *profile = report->profile;
   double end = 0;
   uint64_t top = 0;
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      end = MAX(end, profile->snapshots[i].time);
      top = MAX(top, profile->snapshots[i].heap_bytes);
   }
   if (profile->snapshot_count < 2 || profile->is_xtree || profile->file_count > 1 || end <= 0 ||
       !top)
      return;

   struct bar bars[CHART_WIDTH] = {0};
   unsigned width = MIN(CHART_WIDTH, terminal->width - 12);
   fill_bars(report, bars, width, end);

   fputc('\n', terminal->file);
   terminal_wrap(terminal, STYLE_BOLD, 0, 0, "Heap over time (: is a snapshot, # the one shown)");
   for (unsigned level = CHART_HEIGHT; level > 0; level--) {
      char line[CHART_WIDTH] = {0};
      int length = 0;
      for (unsigned x = 0; x < width; x++) {
         double height = (double)bars[x].bytes / (double)top * CHART_HEIGHT;
         bool filled = height >= level - 0.5 || (level == 1 && bars[x].mark);
         line[x] = (char)(!filled ? ' ' : bars[x].mark ? bars[x].mark : '.');
         length = filled ? (int)x + 1 : length;
      }
      fprintf(terminal->file, "%9s |%.*s\n", level == CHART_HEIGHT ? words_size(terminal, top) : "",
              length, line);
   }
   fprintf(terminal->file, "%9s  0%*s\n", "", (int)width - 1, time_text(terminal, profile, end));
}
