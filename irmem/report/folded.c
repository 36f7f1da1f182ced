/* One line for each path through the tree: its labels joined by ';', and the bytes that end there.
 */
#include <inttypes.h>

#include "model/memory.h"
#include "report/formats.h"
#include "report/names.h"
#include "report/tree.h"

struct folder {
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
write_node(struct folder *folder, const struct tree_node *node, unsigned depth)
{
   uint64_t bytes = node->bytes, base_bytes = node->base_bytes;
   for (uint32_t i = 0; i < node->child_count; i++) {
      const struct tree_node *child = node->children[i];
      folder->path[depth] = folded_label(child, child);
      write_node(folder, child, depth + 1);
      bytes -= child->bytes;
      base_bytes -= child->base_bytes;
   }
   if (!bytes && !base_bytes)
      return;

   fputs(depth ? folder->path[0] : "[no stack]", folder->file);
   for (unsigned i = 1; i < depth; i++) {
      fputc(';', folder->file);
      fputs(folder->path[i], folder->file);
   }
   if (folder->is_diff)
      fprintf(folder->file, " %" PRIu64, base_bytes);
   fprintf(folder->file, " %" PRIu64 "\n", bytes);
}

void
folded_write(const struct report *report, FILE *file)
{
   static const enum report_key keys[] = {KEY_SITE, KEY_TYPE};
   struct tree_shape shape = tree_shape_for(report, keys, ARRAY_SIZE(keys));
   shape.callers_first = shape.by_name = true;
   if (!report->options->threshold_given)
      shape.threshold = 0;

   struct folder *folder = NEW(NULL, struct folder);
   folder->file = file;
   folder->is_diff = report->base;
   write_node(folder, tree_build(folder, report, &shape), 0);
   talloc_free(folder);
}
