/* Writes what both ms_print and massif-visualizer accept: every line in its place, snapshots
 * numbered from 0, one peak, and no '#', at which ms_print would drop the rest of a line. */
#include <inttypes.h>
#include <string.h>

#include "model/memory.h"
#include "report/emit/formats.h"
#include "report/tree.h"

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
time_of(const struct profile *profile, const struct snapshot *snapshot)
{
   if (profile->format == PROFILE_IRMEM)
      return (double)(2 * MAX(snapshot->allocated_bytes, snapshot->heap_bytes) -
                      snapshot->heap_bytes);
   return strcmp(profile->time_unit, "s") != 0 ? snapshot->time : snapshot->time * 1000;
}

static void
write_snapshot(const struct report *shown, const struct snapshot *snapshot, unsigned number,
               FILE *file)
{
   static const enum report_key keys[] = {KEY_TYPE, KEY_SITE};
   struct report *report = report_at(shown, shown, snapshot);
   bool whole = !report->focus;
   fprintf(file,
           "#-----------\nsnapshot=%u\n#-----------\ntime=%.0f\nmem_heap_B=%" PRIu64
           "\nmem_heap_extra_B=%" PRIu64 "\nmem_stacks_B=%" PRIu64 "\n",
           number, time_of(report->profile, snapshot), report->bytes,
           whole ? snapshot->overhead_bytes : 0, whole ? snapshot->stack_bytes : 0);

   bool is_peak = snapshot == shown->snapshot;
   fprintf(file, "heap_tree=%s\n", is_peak ? "peak" : snapshot->has_rows ? "detailed" : "empty");
   if (is_peak || snapshot->has_rows) {
      struct tree_shape shape = tree_shape_for(report, keys, ARRAY_SIZE(keys));
      write_node(tree_build(report, report, &shape), 0, shape.threshold, file);
   }
   talloc_free(report);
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

   if (report->options->snapshot || profile->snapshot_count < 2 || profile->is_xtree ||
       profile->file_count > 1) {
      write_snapshot(report, report->snapshot, 0, file);
      return;
   }
   for (uint32_t i = 0; i < profile->snapshot_count; i++)
      write_snapshot(report, &profile->snapshots[i], i, file);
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
   .write = write_massif,
   .signature = "^desc: irmem ",
   .refusal = refuse_massif,
   .is_export = true,
};
