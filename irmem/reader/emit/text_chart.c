/* A small chart of the heap over time. */
#include "reader/emit/text.h"
#include "reader/model/memory.h"
#include "reader/model/words.h"

#define CHART_HEIGHT 5
#define CHART_WIDTH 60

struct bar {
   uint64_t bytes;
   uint64_t low; /* the least that the heap held in it, if the ledger sampled it */
   char mark;    /* 0 if no snapshot falls in it */
};

/* A point's highs and lows lie somewhere after the point before, so they go into every bar there.
 */
static void
fill_from_timeline(const struct timeline *timeline, struct bar *bars, unsigned width, double end)
{
   for (unsigned x = 0; x < width; x++)
      bars[x].low = UINT64_MAX;
   unsigned from = 0;
   for (uint32_t i = 0; i < timeline->point_count; i++) {
      const struct timeline_point *point = &timeline->points[i];
      unsigned to = (unsigned)((double)point->allocations / end * (width - 1));
      for (unsigned x = MIN(from, to); x <= to; x++) {
         bars[x].bytes = MAX(bars[x].bytes, point->high);
         bars[x].low = MIN(bars[x].low, point->low);
      }
      from = to + 1;
   }
}

static void
fill_bars(const struct report *report, struct bar *bars, unsigned width, double end)
{
   const struct profile *profile = report->profile;
   bool is_sampled = profile->timeline.point_count;
   if (is_sampled)
      fill_from_timeline(&profile->timeline, bars, width, end);
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      const struct snapshot *snapshot = &profile->snapshots[i];
      struct bar *bar = &bars[(unsigned)(MAX(snapshot->time, 0) / end * (width - 1))];
      bar->bytes = MAX(bar->bytes, snapshot->heap_bytes);
      if (bar->mark != '#' && (!is_sampled || snapshot == report->snapshot))
         bar->mark = snapshot == report->snapshot ? '#' : ':';
   }
   if (is_sampled)
      return;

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
   const struct timeline *timeline = &profile->timeline;
   for (uint32_t i = 0; i < timeline->point_count; i++) {
      end = MAX(end, (double)timeline->points[i].allocations);
      top = MAX(top, timeline->points[i].high);
   }
   if (profile->snapshot_count + timeline->point_count < 2 || profile->is_xtree ||
       profile->file_count > 1 || end <= 0 || !top)
      return;

   struct bar bars[CHART_WIDTH] = {0};
   unsigned width = MIN(CHART_WIDTH, terminal->width - 12);
   fill_bars(report, bars, width, end);

   fputc('\n', terminal->file);
   terminal_wrap(terminal, STYLE_BOLD, 0, 0,
                 timeline->point_count
                    ? "Heap over time (: is always in use, . at times, # the moment shown)"
                    : "Heap over time (: is a snapshot, # the one shown)");
   for (unsigned level = CHART_HEIGHT; level > 0; level--) {
      char line[CHART_WIDTH] = {0};
      int length = 0;
      for (unsigned x = 0; x < width; x++) {
         double height = (double)bars[x].bytes / (double)top * CHART_HEIGHT;
         bool filled = height >= level - 0.5 || (level == 1 && bars[x].mark);
         bool always = (double)bars[x].low / (double)top * CHART_HEIGHT >= level - 0.5;
         line[x] = (char)(!filled ? ' ' : bars[x].mark ? bars[x].mark : always ? ':' : '.');
         length = filled ? (int)x + 1 : length;
      }
      fprintf(terminal->file, "%9s |%.*s\n", level == CHART_HEIGHT ? words_size(terminal, top) : "",
              length, line);
   }
   fprintf(terminal->file, "%9s  0%*s\n", "", (int)width - 1, time_text(terminal, profile, end));
}
