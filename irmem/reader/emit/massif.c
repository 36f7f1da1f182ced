/* Writes what both ms_print and massif-visualizer accept: every line in its place, snapshots
 * numbered from 0, one peak, and no '#', at which ms_print would drop the rest of a line. */
#include <inttypes.h>
#include <string.h>

#include "reader/emit/formats.h"
#include "reader/model/memory.h"
#include "reader/views/tree.h"

static void
write_text(const char *text, FILE *file)
{
   for (; *text; text++)
      fputc(*text == '#' ? '_' : *text, file);
}

static void
write_label(const struct tree_node *node, double threshold, FILE *file)
{
   if (node->key == KEY_COUNT) {
      fputs("(heap allocation functions) malloc/new/new[], --alloc-fns, etc.", file);
   } else if (node->remainder) {
      fprintf(file, "in %u %s below massif's threshold (%.2f%%)", node->folded,
              node->folded == 1 ? "place," : "places, all", threshold);
   } else {
      fprintf(file, "0x%" PRIX64 ": ", node->address);
      write_text(node->label, file);
      fputs(node->inferred ? " [inferred] (" : " (", file);
      if (node->key != KEY_SITE) {
         fprintf(file, "in %s", report_key_names[node->key]);
      } else if (node->place && node->place->line) {
         write_text(node->place->file, file);
         fprintf(file, ":%u", node->place->line);
      } else {
         write_text(node->location ? node->location : "in ???", file);
      }
      fputc(')', file);
   }
}

static void
write_node(const struct tree_node *node, int depth, double threshold, FILE *file)
{
   fprintf(file, "%*sn%u: %" PRIu64 " ", depth, "", node->child_count, node->bytes);
   write_label(node, threshold, file);
   fputc('\n', file);
   for (uint32_t i = 0; i < node->child_count; i++)
      write_node(node->children[i], depth + 1, threshold, file);
}

/* ms_print knows three units. Its "B" is bytes allocated plus bytes freed. */
static const char *
time_unit(const struct profile *profile)
{
   if (profile->format == PROFILE_IRMEM || !strcmp(profile->time_unit, "B"))
      return "B";
   return strcmp(profile->time_unit, "i") != 0 ? "ms" : "i";
}

static double
bytes_moved(uint64_t allocated_bytes, uint64_t heap_bytes)
{
   return (double)(2 * MAX(allocated_bytes, heap_bytes) - heap_bytes);
}

static double
time_of(const struct profile *profile, const struct snapshot *snapshot)
{
   if (profile->format == PROFILE_IRMEM)
      return bytes_moved(snapshot->allocated_bytes, snapshot->heap_bytes);
   return strcmp(profile->time_unit, "s") != 0 ? snapshot->time : snapshot->time * 1000;
}

static void
write_figures(unsigned number, double time, uint64_t heap, uint64_t extra, uint64_t stacks,
              const char *tree, FILE *file)
{
   fprintf(file,
           "#-----------\nsnapshot=%u\n#-----------\ntime=%.0f\nmem_heap_B=%" PRIu64
           "\nmem_heap_extra_B=%" PRIu64 "\nmem_stacks_B=%" PRIu64 "\nheap_tree=%s\n",
           number, time, heap, extra, stacks, tree);
}

static bool
is_one_snapshot(const struct report *report)
{
   const struct profile *profile = report->profile;
   return report->options->snapshot || profile->snapshot_count < 2 || profile->is_xtree ||
          profile->file_count > 1 || report->snapshot->metric != METRIC_LIVE ||
          report->snapshot->of_compiles;
}

/* The ledger's peak if the export has it, and otherwise the snapshot shown. */
static const struct snapshot *
marked_snapshot(const struct report *report)
{
   const struct snapshot *peak = profile_ledger(report->profile, "peak");
   return peak && !is_one_snapshot(report) ? peak : report->snapshot;
}

static void
write_snapshot(const struct report *shown, const struct snapshot *snapshot, unsigned number,
               double time, FILE *file)
{
   static const enum report_key keys[] = {KEY_TYPE, KEY_SITE};
   struct report *report = report_at(shown, shown, snapshot);
   bool whole = !report->focus, is_peak = snapshot == marked_snapshot(shown);
   write_figures(number, time, report->bytes, whole ? snapshot->overhead_bytes : 0,
                 whole ? snapshot->stack_bytes : 0,
                 is_peak              ? "peak"
                 : snapshot->has_rows ? "detailed"
                                      : "empty",
                 file);
   if (is_peak || snapshot->has_rows) {
      struct tree_shape shape = tree_shape_for(report, keys, ARRAY_SIZE(keys));
      write_node(tree_build(report, report, &shape), 0, shape.threshold, file);
   }
   talloc_free(report);
}

static int
order_bands(const void *left, const void *right)
{
   return DESCENDING((*(struct tree_node *const *)left)->bytes,
                     (*(struct tree_node *const *)right)->bytes);
}

/* A point has types and no stacks, so it has a tree only where types are the first level. */
static void
write_point(const struct report *report, const struct timeline_point *point, unsigned number,
            double time, FILE *file)
{
   const struct timeline *timeline = &report->profile->timeline;
   bool has_tree = !report->options->key_count || report->options->keys[0] == KEY_TYPE;
   write_figures(number, time, point->heap_bytes, 0, 0, has_tree ? "detailed" : "empty", file);
   if (!has_tree)
      return;

   struct tree_node *root = NEW(report, struct tree_node);
   *root = (struct tree_node){.key = KEY_COUNT, .bytes = point->heap_bytes};
   uint64_t left = point->heap_bytes;
   for (uint32_t i = 0; i <= timeline->type_count; i++) {
      bool is_rest = i == timeline->type_count;
      struct tree_node *band = NEW(root, struct tree_node);
      *band = (struct tree_node){
         .label = is_rest ? "other types" : report->profile->types[timeline->types[i]].name,
         .key = KEY_TYPE,
         .bytes = is_rest ? left : point->type_bytes[i],
      };
      left -= band->bytes;
      if (band->bytes)
         *APPEND(root, root->children, root->child_count) = band;
   }
   SORT(root->children, root->child_count, order_bands);
   write_node(root, 0, 0, file);
   talloc_free(root);
}

/* The snapshots, with the timeline's points between them. ms_print needs time to go forwards, which
 * a point that other threads raced with may not do. A point has no stacks for a focus to match. */
static void
write_run(const struct report *report, FILE *file)
{
   const struct profile *profile = report->profile;
   const struct timeline *timeline = &profile->timeline;
   uint32_t next = report->focus ? timeline->point_count : 0;
   unsigned number = 0;
   double now = 0;
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      const struct snapshot *snapshot = &profile->snapshots[i];
      for (; next < timeline->point_count &&
             (double)timeline->points[next].allocations < snapshot->time;
           next++) {
         const struct timeline_point *point = &timeline->points[next];
         now = MAX(now, bytes_moved(point->allocated_bytes, point->heap_bytes));
         write_point(report, point, number++, now, file);
      }
      now =
         timeline->point_count ? MAX(now, time_of(profile, snapshot)) : time_of(profile, snapshot);
      write_snapshot(report, snapshot, number++, now, file);
   }
}

/* Every snapshot, unless the options name one. Types are the first level, unless --by is given. */
static void
write_massif(const struct report *report, FILE *file)
{
   const struct profile *profile = report->profile;
   fprintf(file, "desc: irmem %s, scope ", IRMEM_VERSION);
   write_text(profile->scope, file);
   fprintf(file, "%s\ncmd: ", profile->incomplete ? ", incomplete" : "");
   write_text(profile->command ? profile->command : "(unknown)", file);
   fprintf(file, "\ntime_unit: %s\n", time_unit(profile));

   if (is_one_snapshot(report)) {
      write_snapshot(report, report->snapshot, 0, time_of(profile, report->snapshot), file);
      return;
   }
   write_run(report, file);
}

static const char *
refuse_massif(bool is_diff)
{
   return is_diff ? "a Massif file cannot hold a difference; choose another --format with --diff"
                  : NULL;
}

const struct format massif_format = {
   .name = "massif",
   .summary = "snapshots for ms_print and massif-visualizer",
   .file_names = "@(massif.out*|*.massif)",
   .write = write_massif,
   .signature = "^desc: irmem ",
   .refusal = refuse_massif,
   .is_export = true,
};
