/* A small chart of the heap over time. */
#include <string.h>

#include "model/memory.h"
#include "report/text/sections.h"
#include "report/words.h"

#define CHART_HEIGHT 5
#define CHART_WIDTH 60

struct column {
   uint64_t bytes;
   char mark; /* 0 if no snapshot falls in it */
};

static void
fill_columns(const struct report *report, struct column *columns, unsigned width, double end)
{
   const struct profile *profile = report->profile;
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      const struct snapshot *snapshot = &profile->snapshots[i];
      struct column *column = &columns[(unsigned)(MAX(snapshot->time, 0) / end * (width - 1))];
      column->bytes = MAX(column->bytes, snapshot->heap_bytes);
      if (column->mark != '#')
         column->mark = snapshot == report->snapshot ? '#' : ':';
   }

   /* Between snapshots nothing is known, and a straight line is the least to assume. */
   for (unsigned left = 0, right = 1; right < width; right++) {
      if (!columns[right].mark)
         continue;
      for (unsigned x = left + 1; x < right; x++) {
         double part = (double)(x - left) / (right - left);
         columns[x].bytes = (uint64_t)((double)columns[left].bytes * (1 - part) +
                                       (double)columns[right].bytes * part);
      }
      left = right;
   }
}

static const char *
time_text(const void *context, const struct profile *profile, double time)
{
   const char *unit = !strcmp(profile->time_unit, "i")   ? "instructions"
                      : !strcmp(profile->time_unit, "B") ? "bytes allocated and freed"
                                                         : profile->time_unit;
   return FORMAT(context, "%s%s%s",
                 time < 100 || time > 1e19 ? FORMAT(context, "%g", time)
                                           : words_number(context, (uint64_t)time),
                 *unit ? " " : "", unit);
}

void
write_timeline(struct page *page, const struct report *report)
{
   const struct profile *profile = report->profile;
   double end = 0;
   uint64_t top = 0;
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      end = MAX(end, profile->snapshots[i].time);
      top = MAX(top, profile->snapshots[i].heap_bytes);
   }
   if (profile->snapshot_count < 2 || profile->is_metrics || profile->file_count > 1 || end <= 0 ||
       !top)
      return;

   struct column columns[CHART_WIDTH] = {0};
   unsigned width = MIN(CHART_WIDTH, page->width - 12);
   fill_columns(report, columns, width, end);

   page_gap(page);
   page_say(page, STYLE_BOLD, "Heap over time (: is a snapshot, # the one shown)");
   for (unsigned level = CHART_HEIGHT; level > 0; level--) {
      char line[CHART_WIDTH] = {0};
      int length = 0;
      for (unsigned x = 0; x < width; x++) {
         double height = (double)columns[x].bytes / (double)top * CHART_HEIGHT;
         bool filled = height >= level - 0.5 || (level == 1 && columns[x].mark);
         line[x] = (char)(!filled ? ' ' : columns[x].mark ? columns[x].mark : '.');
         length = filled ? (int)x + 1 : length;
      }
      fprintf(page->file, "%9s |%.*s\n", level == CHART_HEIGHT ? words_size(page, top) : "", length,
              line);
   }
   fprintf(page->file, "%9s  0%*s\n", "", (int)width - 1, time_text(page, profile, end));
}
