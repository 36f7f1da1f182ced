/* The page's flame graphs. */
#include <string.h>

#include "model/index.h"
#include "model/memory.h"
#include "report/emit/html.h"
#include "report/names.h"
#include "report/tree.h"

/* At most five graphs share the page's 5 MB with the rest of it. */
#define MAX_GRAPH_BYTES 500000

/* In percent. The page can zoom, so it starts far below the text report's. */
#define FIRST_THRESHOLD 0.005

struct packer {
   json_t *labels;
   struct index *label_ids;
};

static const char *
kind_of(const struct tree_node *node)
{
   if (node->remainder)
      return "remainder";
   return node->key == KEY_COUNT ? "root" : report_key_names[node->key];
}

static uint32_t
pack_label(struct packer *packer, const struct tree_node *node)
{
   const char *kind = kind_of(node);
   const char *identity =
      FORMAT(packer, "%s\n%s\n%s", kind, node->label, node->location ? node->location : "");
   uint32_t *ordinal = index_at_text(packer->label_ids, identity, node->inferred);
   if (*ordinal)
      return *ordinal - 1;

   bool is_code = node->key == KEY_SITE && !node->remainder;
   const char *name = is_code
                         ? name_shorten(packer, node->label)
                         : type_label(packer, node->label, node->inferred && node->key == KEY_TYPE);
   json_t *label =
      json_pack("{ss so so* so*}", "kind", kind, "name", html_text(name), "full",
                html_text(is_code && strcmp(name, node->label) != 0 ? node->label : NULL), "source",
                html_text(node->location));
   json_array_append_new(packer->labels, label);
   *ordinal = (uint32_t)json_array_size(packer->labels);
   return *ordinal - 1;
}

static json_t *
pack_node(struct packer *packer, const struct tree_node *node)
{
   json_t *children = json_array();
   for (uint32_t i = 0; i < node->child_count; i++)
      json_array_append_new(children, pack_node(packer, node->children[i]));
   return json_pack("[iIIIo]", pack_label(packer, node), node->bytes, node->count, node->base_bytes,
                    children);
}

static json_t *
pack_graph(const void *context, const struct report *report, const char *title,
           const struct tree_shape *shape)
{
   struct packer *packer = NEW(context, struct packer);
   *packer = (struct packer){json_array(), index_create(packer)};
   json_t *root = pack_node(packer, tree_build(packer, report, shape));
   json_t *graph = json_pack("{ss sf so so}", "title", title, "threshold", shape->threshold,
                             "labels", packer->labels, "root", root);
   talloc_free(packer);
   return graph;
}

/* Raises the threshold until the graph fits. At worst only the root is left. */
static void
add_graph(const void *context, json_t *graphs, const struct report *report, const char *title,
          struct tree_shape shape)
{
   shape.threshold =
      report->options->threshold_given ? report->options->threshold : FIRST_THRESHOLD;
   for (;;) {
      json_t *graph = pack_graph(context, report, title, &shape);
      size_t bytes = html_dump(graph, NULL);
      if (bytes <= MAX_GRAPH_BYTES) {
         json_array_append_new(graphs, graph);
         return;
      }
      json_decref(graph);
      shape.threshold =
         MAX(shape.threshold * (bytes > 4 * MAX_GRAPH_BYTES ? 4 : 2), FIRST_THRESHOLD);
   }
}

static bool
has_passes(const struct profile *profile)
{
   for (uint32_t i = 0; i < profile->frame_count; i++) {
      for (uint32_t j = 0; j < profile->frames[i].place_count; j++) {
         if (profile->frames[i].places[j].passes[LEVEL_PASS])
            return true;
      }
   }
   return profile->region_count > 1;
}

json_t *
html_graphs(const void *context, const struct report *report)
{
   static const enum report_key by_type[] = {KEY_TYPE, KEY_SITE};
   static const enum report_key by_site[] = {KEY_SITE};
   static const enum report_key by_owner[] = {KEY_OWNER, KEY_TYPE, KEY_SITE};
   static const enum report_key by_pass[] = {KEY_PASS, KEY_TYPE, KEY_SITE};
   const struct report_options *options = report->options;
   json_t *graphs = json_array();

   const char *title = "By";
   for (unsigned i = 0; i < options->key_count; i++)
      title = FORMAT(context, "%s%s %s", title, i ? "," : "", report_key_names[options->keys[i]]);
   if (options->key_count)
      add_graph(context, graphs, report, title,
                (struct tree_shape){.keys = options->keys, .key_count = options->key_count});

   add_graph(context, graphs, report, "Type, then callers",
             (struct tree_shape){.keys = by_type, .key_count = ARRAY_SIZE(by_type)});
   add_graph(
      context, graphs, report, "From main",
      (struct tree_shape){.keys = by_site, .key_count = 1, .callers_first = true, .by_name = true});
   if (report->profile->owner_count > 1)
      add_graph(context, graphs, report, "Owner",
                (struct tree_shape){.keys = by_owner, .key_count = ARRAY_SIZE(by_owner)});
   if (has_passes(report->profile))
      add_graph(context, graphs, report, "Pass (inferred)",
                (struct tree_shape){.keys = by_pass, .key_count = ARRAY_SIZE(by_pass)});
   return graphs;
}
