/* --format json: the document's figures, and the tree of --by. docs/json.md describes them. */
#include "reader/emit/formats.h"
#include "reader/model/json_put.h"
#include "reader/model/memory.h"
#include "reader/views/document.h"
#include "reader/views/tree.h"

static void
put_node(json_t *object, const struct report *report, const struct tree_node *node)
{
   put_text(object, "key", node->key < KEY_COUNT ? report_key_names[node->key] : NULL);
   put_text(object, "label", node->label);
   put_text(object, "location", node->location);
   put_flag(object, "inlined", node->inlined);
   put_flag(object, "inferred", node->inferred);
   put_flag(object, "remainder", node->remainder);
   put_number(object, "bytes", node->bytes);
   put_nonzero(object, "count", node->count);
   if (report->base)
      put_number(object, "base_bytes", node->base_bytes);

   json_t *children = node->child_count ? put_array(object, "children") : NULL;
   for (uint32_t i = 0; i < node->child_count; i++)
      put_node(append_object(children), report, node->children[i]);
}

static void
write_json(const struct report *report, FILE *file)
{
   struct document *document = document_build(report, TOPICS_WHOLE);
   if (report->options->key_count) {
      struct tree_shape shape = tree_shape_for(report, NULL, 0);
      put_node(put_object(document->json, "tree"), report, tree_build(document, report, &shape));
   }
   json_dumpf(document->json, file, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
   fputc('\n', file);
   talloc_free(document);
}

const struct format json_format = {
   .name = "json",
   .summary = "every figure, for scripts",
   .file_names = "*.json",
   .write = write_json,
   .signature = "^\\{[[:space:]]*\"schema_version\"",
};
