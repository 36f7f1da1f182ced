/* One line for each path through the tree: its labels joined by ';', and the bytes that end there.
 * In a diff, a line has the bytes before and after. */
#include <inttypes.h>

#include "reader/emit/formats.h"
#include "reader/model/memory.h"
#include "reader/model/names.h"
#include "reader/views/tree.h"

struct folded_writer {
   FILE *file;
   bool is_diff;
   const char *path[PROFILE_MAX_DEPTH + 1];
};

static const char *
folded_label(const void *context, const struct tree_node *node)
{
   char *label = node->key == KEY_SITE && !node->remainder
                    ? FORMAT(context, "%s", name_shorten(context, node->label))
                    : FORMAT(context, "[%s%s]", node->label, node->inferred ? ", inferred" : "");
   for (char *at = label; *at; at++) {
      if (*at == ';')
         *at = ':';
   }
   return label;
}

static void
write_node(struct folded_writer *writer, const struct tree_node *node, unsigned depth)
{
   uint64_t bytes = node->bytes, base_bytes = node->base_bytes;
   for (uint32_t i = 0; i < node->child_count; i++) {
      const struct tree_node *child = node->children[i];
      writer->path[depth] = folded_label(child, child);
      write_node(writer, child, depth + 1);
      bytes -= child->bytes;
      base_bytes -= child->base_bytes;
   }
   if (!bytes && !base_bytes)
      return;

   fputs(depth ? writer->path[0] : "[no stack]", writer->file);
   for (unsigned i = 1; i < depth; i++) {
      fputc(';', writer->file);
      fputs(writer->path[i], writer->file);
   }
   if (writer->is_diff)
      fprintf(writer->file, " %" PRIu64, base_bytes);
   fprintf(writer->file, " %" PRIu64 "\n", bytes);
}

static void
write_folded(const struct report *report, FILE *file)
{
   static const enum report_key keys[] = {KEY_SITE, KEY_TYPE};
   struct tree_shape shape = tree_shape_for(report, keys, ARRAY_SIZE(keys));
   shape.callers_first = shape.by_name = true;
   if (!report->options->threshold_given)
      shape.threshold = 0;

   struct folded_writer *writer = NEW(NULL, struct folded_writer);
   writer->file = file;
   writer->is_diff = report->base;
   write_node(writer, tree_build(writer, report, &shape), 0);
   talloc_free(writer);
}

const struct format folded_format = {
   .name = "folded",
   .summary = "stacks for flamegraph.pl and speedscope",
   .file_names = "*.folded",
   .write = write_folded,
   .signature = "^([^\n]*[^ \n] [0-9]+\n)+[^\n]*$",
   .is_export = true,
};
