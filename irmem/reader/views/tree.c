/* Rows are summed into a compact trie, and only the part of it that is over the threshold becomes
 * tree nodes. */
#include "reader/views/tree.h"

#include <string.h>

#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "reader/model/words.h"
#include "reader/views/tree_labels.h"

struct branch {
   uint32_t label, parent, first_child, next_sibling;
   uint64_t bytes[2]; /* the report's, and its base's */
   uint64_t abandoned_bytes;
   uint64_t count;
   uint64_t weight; /* its bytes; in a diff, the sum of the changes in and under it */
};

struct builder {
   const struct tree_shape *shape;
   struct tree_labels *labels;
   struct index *children;
   struct branch *branches;
   uint32_t branch_count;
   double least_weight;
};

static uint32_t
child_of(struct builder *builder, uint32_t parent, uint32_t label)
{
   uint32_t *id = index_at(builder->children, parent, label);
   if (!*id) {
      *id = builder->branch_count;
      struct branch branch = {label, parent, .next_sibling = builder->branches[parent].first_child};
      *APPEND(builder, builder->branches, builder->branch_count) = branch;
      builder->branches[parent].first_child = *id;
   }
   return *id;
}

static void
add_rows(struct builder *builder, const struct report *report, bool is_base)
{
   for (uint32_t i = 0; i < report->row_count; i++) {
      const struct row *row = &report->rows[i];
      tree_labels_read(builder->labels, report->profile, row);
      uint32_t at = 0;
      for (uint32_t depth = 0; depth < builder->labels->path_length; depth++)
         at = child_of(builder, at, builder->labels->path[depth]);
      builder->branches[at].abandoned_bytes += is_base ? 0 : row->abandoned_bytes;
      builder->branches[at].bytes[is_base] += row->bytes + row->name_bytes;
      builder->branches[at].count += is_base ? 0 : row->count;
   }
}

static uint64_t
distance(uint64_t a, uint64_t b)
{
   return MAX(a, b) - MIN(a, b);
}

/* In a diff, a parent weighs the sum of its children's changes, so that a rise in one and a fall in
 * another do not cancel and fold both away. */
static void
sum_upwards(struct builder *builder)
{
   for (uint32_t i = 0; i < builder->branch_count; i++) {
      struct branch *branch = &builder->branches[i];
      branch->weight = distance(branch->bytes[0], branch->bytes[1]);
   }
   for (uint32_t i = builder->branch_count - 1; i > 0; i--) {
      const struct branch *branch = &builder->branches[i];
      struct branch *parent = &builder->branches[branch->parent];
      parent->weight += branch->weight;
      parent->bytes[0] += branch->bytes[0];
      parent->abandoned_bytes += branch->abandoned_bytes;
      parent->bytes[1] += branch->bytes[1];
      parent->count += branch->count;
   }
}

static void
add_figures(struct tree_node *node, const struct branch *branch)
{
   node->bytes += branch->bytes[0];
   node->count += branch->count;
   node->abandoned_bytes += branch->abandoned_bytes;
   node->base_bytes += branch->bytes[1];
}

static int
order_nodes(const void *left, const void *right)
{
   const struct tree_node *a = *(struct tree_node *const *)left;
   const struct tree_node *b = *(struct tree_node *const *)right;
   int order = DESCENDING(distance(a->bytes, a->base_bytes), distance(b->bytes, b->base_bytes));
   if (!order)
      order = strcmp(a->label, b->label);
   return order ? order : DESCENDING(b->address, a->address);
}

static int
order_places(const void *left, const void *right)
{
   const struct tree_node *a = *(struct tree_node *const *)left;
   const struct tree_node *b = *(struct tree_node *const *)right;
   int order = strcmp(a->label, b->label);
   return order ? order : strcmp(a->location ? a->location : "", b->location ? b->location : "");
}

static void
mark_lookalikes(struct tree_node *node)
{
   SORT(node->children, node->child_count, order_places);
   for (uint32_t i = 1; i < node->child_count; i++) {
      if (!order_places(&node->children[i - 1], &node->children[i]))
         node->children[i - 1]->needs_address = node->children[i]->needs_address = true;
   }
}

static uint32_t
heaviest_child(const struct builder *builder, const struct branch *branch)
{
   uint32_t heaviest = branch->first_child;
   for (uint32_t id = heaviest; id; id = builder->branches[id].next_sibling) {
      if (builder->branches[id].weight >= builder->branches[heaviest].weight)
         heaviest = id;
   }
   return heaviest;
}

static struct tree_node *
make_node(const struct builder *builder, struct tree_node *root, uint32_t id, unsigned depth)
{
   const struct branch *branch = &builder->branches[id];
   struct tree_node *node = depth ? NEW(root, struct tree_node) : root;
   *node = builder->labels->labels[branch->label];
   add_figures(node, branch);

   bool keep_first_level = builder->shape->keep_first_level && builder->shape->keys[0] != KEY_SITE;
   uint32_t kept_child = keep_first_level && depth == 1 ? heaviest_child(builder, branch) : 0;
   struct tree_node remainder = {.remainder = true};
   for (id = branch->first_child; id; id = builder->branches[id].next_sibling) {
      const struct branch *child = &builder->branches[id];
      bool kept = child->weight && ((keep_first_level && depth == 0) || id == kept_child);
      if (kept || (double)child->weight >= builder->least_weight) {
         struct tree_node *made = make_node(builder, root, id, depth + 1);
         *APPEND(root, node->children, node->child_count) = made;
      } else {
         add_figures(&remainder, child);
         remainder.key = builder->labels->labels[child->label].key;
         remainder.folded++;
      }
   }
   mark_lookalikes(node);
   SORT(node->children, node->child_count, order_nodes);

   if (remainder.folded) {
      remainder.label = FORMAT(root, "%s more under %g%%", words_number(root, remainder.folded),
                               builder->shape->threshold);
      struct tree_node *last = NEW(root, struct tree_node);
      *last = remainder;
      *APPEND(root, node->children, node->child_count) = last;
   }
   return node;
}

struct tree_node *
tree_build(const void *context, const struct report *report, const struct tree_shape *shape)
{
   struct tree_node *root = NEW(context, struct tree_node);
   struct builder *builder = NEW(root, struct builder);
   builder->shape = shape;
   builder->labels = tree_labels_create(root, shape, report->base);
   builder->children = index_create(builder);
   (void)APPEND(builder, builder->branches, builder->branch_count);

   add_rows(builder, report, false);
   if (report->base)
      add_rows(builder, report->base, true);
   sum_upwards(builder);

   builder->least_weight = (double)MAX(builder->branches[0].weight, 1) * shape->threshold / 100;
   make_node(builder, root, 0, 0);
   talloc_free(builder);
   return root;
}

struct tree_shape
tree_shape_for(const struct report *report, const enum report_key *keys, unsigned key_count)
{
   const struct report_options *options = report->options;
   /* A metric has no types, so it drops them from a format's own keys. */
   static const enum report_key only_site = KEY_SITE;
   if (report->snapshot->metric != METRIC_LIVE) {
      keys = &only_site;
      key_count = 1;
   }
   return (struct tree_shape){
      .keys = options->key_count ? options->keys : keys,
      .key_count = options->key_count ? options->key_count : key_count,
      .threshold = options->threshold,
      .keep_first_level = !options->threshold_given,
   };
}
