#include "recorder/looks/summarize.h"

#include "recorder/census/attribution.h"
#include "recorder/census/peek.h"
#include "recorder/census/rows.h"
#include "recorder/decode/decode.h"
#include "recorder/decode/decoder.h"
#include "recorder/decode/ralloc/links.h"
#include "recorder/rules/rule.h"

enum {
   /* An application that has fewer objects of a kind deletes them as it goes, or has little IR. */
   FEWEST_OBJECTS = 16,
   /* A large block is typed by its start. To read more could make its pages resident. */
   START_OF_LARGE_BLOCK = 256,
   RECENT_ROWS = 1024,
};

typedef VECTOR(struct summary_range) range_list;

/* The summary that is being made. Its vectors are used again for the next. */
static struct {
   struct summary summary;
   range_list blocks, containers, container_parts;
   VECTOR(struct summary_row) rows;
   VECTOR(struct summary_claim) claims;
   uint32_t recent_rows[RECENT_ROWS];
   uint64_t unclaimed_slack, unclaimed_resident_slack;
   int64_t missing_children; /* that ralloc's links lead to, and that were not met */
} draft;

/* The builtin function library has no unit, but it has the blocks of hundreds of programs. */
static bool
is_library(const struct owner *owner)
{
   static uint32_t kind;

   kind = kind ? kind : types_intern_owner_kind(decode_shared_library);
   return owner->kind == kind;
}

bool
summarize_is_worthwhile(const struct graph *graph)
{
   /* irmem_tag() changes an object's type and leaves its memory as it is. */
   if (tables_have_tagged_sites || state_hidden_calls || !attribution_is_known())
      return false;
   vector_foreach(&graph->owners, owner) {
      if (is_library(owner))
         return true;
   }
   return IRMEM_CHECKED || !graph->span ||
          handles_alive[graph->span->subject->kind] >= FEWEST_OBJECTS;
}

/* A row that has dropped out of the recent ones is merely repeated. */
static void
add_row(const struct census_row *row, bool is_ralloc)
{
   const struct summary_row more = {row->site, row->count, row->bytes + row->name_bytes,
                                    row->type, is_ralloc,  row->name_bytes != 0};
   uint32_t *recent = &draft.recent_rows[(more.site * 31 + more.type) % RECENT_ROWS];
   struct summary_row *sum = *recent < draft.rows.count ? &draft.rows.items[*recent] : NULL;

   if (sum && sum->site == more.site && sum->type == more.type &&
       sum->is_ralloc == more.is_ralloc && sum->is_name == more.is_name) {
      sum->count += more.count;
      sum->bytes += more.bytes;
   } else {
      *recent = draft.rows.count;
      *must(vector_push(&draft.rows)) = more;
   }
}

/* The last word may reach into the slack or the tail of the block, which do not change. */
static void
add_range(range_list *list, uintptr_t start, size_t size)
{
   *must(vector_push(list)) =
      (struct summary_range){start, (size + sizeof(uint64_t) - 1) / sizeof(uint64_t)};
}

static void
add_block(const struct graph *graph, const struct object *block)
{
   const struct block record = blocks_read(block->start);
   const size_t resident = peek_resident_bytes(block->start, block->size);

   draft.summary.bytes += block->size;
   draft.summary.resident_bytes += resident;
   draft.summary.overhead_bytes += blocks_overhead(&record);
   if (!object_is_container(block)) {
      add_range(&draft.blocks, block->start,
                block->size <= SMALLEST_PAGE ? block->size : START_OF_LARGE_BLOCK);
      return;
   }

   const struct container *container = graph_container(graph, block);
   add_range(&draft.containers, block->start, container->top);
   add_range(&draft.container_parts, block->start, container->control);
   draft.summary.shared_stacks = graph->shared_stacks;
   if (!(block->marks & OBJECT_SLACK_CLAIMED)) {
      draft.unclaimed_slack += block->size - container->used;
      draft.unclaimed_resident_slack += resident > container->used ? resident - container->used : 0;
   }
}

static void
add_object(const struct graph *graph, const struct object *object)
{
   struct census_row rows[ROWS_CONTAINER_PARTS];

   for (unsigned i = rows_of_object(graph, object, rows); i--;)
      add_row(&rows[i], object->is_ralloc);
   draft.summary.has_untyped |= !object->type && object->form == FORM_SINGLE;
   if (!graph_is_inner(graph, object))
      add_block(graph, object);
   else if (!(object->marks & OBJECT_PLAIN))
      add_range(&draft.container_parts, object_address(object), object_length(object));
}

/* Each child is led to by one link: its parent's, or that of the sibling before it. */
static void
count_links(const struct graph *graph, const struct object *root, const struct object *object)
{
   const uintptr_t *links =
      object->is_ralloc && !graph_is_inner(graph, object) ? links_of(object) : NULL;

   if (links && object->owner == root->owner)
      draft.missing_children += links[LINK_CHILD] != 0;
   if (links && object != root && links[LINK_PARENT])
      draft.missing_children += (links[LINK_NEXT] != 0) - 1;
}

/* Decoders read a root's name and source, so those stay in every graph, as do the roots of other
 * owners. */
static bool
stays_in_graphs(const struct graph *graph, const struct object *root, const struct object *object)
{
   static uint16_t string;

   if (object == root || object->owner != root->owner)
      return true;
   if (graph_parent(graph, object) != root || object->form != FORM_SINGLE ||
       graph_first_child(graph, object))
      return false;
   return object->type == types_once(&string, "string") ||
          object_address(object) == graph->units.items[graph_owner(graph, root)->unit].source;
}

/* False if a graph could not do without the tree's blocks, or this graph lacks some of them. */
static bool
add_tree(const struct graph *graph, const struct object *root)
{
   for (const struct object *at = root; at;) {
      const bool is_own = at->owner == root->owner;
      if (at->size >= SUMMARY_LARGEST_BLOCK || !at->site ||
          (!is_own && graph_parent(graph, at) != root))
         return false;
      count_links(graph, root, at);
      if (!stays_in_graphs(graph, root, at))
         add_object(graph, at);
      at = graph_next_below(graph, root, at, is_own);
   }
   return !draft.missing_children && draft.summary.bytes <= UINT32_MAX;
}

/* False if a rule has claimed something that depends on more than the tree. */
static bool
add_claims(const struct claim_log *log, uint32_t owner)
{
   struct summary *summary = &draft.summary;

   summary->unclaimed_bytes = summary->bytes - draft.unclaimed_slack;
   summary->unclaimed_resident_bytes = summary->resident_bytes - draft.unclaimed_resident_slack;
   for (uint32_t id = log->last_of_owner.items[owner]; id; id = log->all.items[id - 1].previous) {
      const struct summary_claim claim = log->all.items[id - 1].claim;
      if (rule_traits(claim.rule)->scope != SCOPE_COMPILE)
         return false;
      *must(vector_push(&draft.claims)) = claim;
      summary->unclaimed_bytes -= claim.bytes;
      summary->unclaimed_resident_bytes -= claim.resident_bytes;
   }
   return true;
}

static void
summarize(const struct graph *graph, const struct owner *owner, const struct claim_log *log)
{
   const struct object *root = graph_object(graph, owner->root);
   struct summary *summary = &draft.summary;

   *summary = (struct summary){.root = root->start,
                               .root_header = root->payload,
                               .root_type = root->type,
                               .root_roles = root->roles,
                               .decoder_revision = decoder_revision,
                               .fields_found = summaries_fields_of(owner->ir),
                               .ir = owner->ir};
   draft.blocks.count = draft.containers.count = draft.container_parts.count = 0;
   draft.rows.count = draft.claims.count = 0;
   draft.unclaimed_slack = draft.unclaimed_resident_slack = draft.missing_children = 0;
   if (!add_tree(graph, root) || !add_claims(log, root->owner))
      return;

   summary->single_count = draft.blocks.count;
   vector_foreach(&draft.containers, container)
      *must(vector_push(&draft.blocks)) = *container;
   summary->blocks = draft.blocks.items;
   summary->block_count = draft.blocks.count;
   summary->container_parts = draft.container_parts.items;
   summary->part_count = draft.container_parts.count;
   summary->rows = draft.rows.items;
   summary->row_count = draft.rows.count;
   summary->claims = draft.claims.items;
   summary->claim_count = draft.claims.count;
   summaries_add(summary);
}

void
summarize_trees(const struct graph *graph, const struct claim_log *log)
{
   if (!graph->whole)
      summaries_sweep_if_due(decoder_revision);
   vector_foreach(&graph->owners, owner) {
      /* Where a rule has claimed a tree with all its slack, the other rules have not looked. */
      const unsigned marks = graph_object(graph, owner->root)->marks;
      if (((owner->ir && owner->unit && owner->state == OWNER_AT_REST) || is_library(owner)) &&
          !(marks & (OBJECT_SUMMARIZED | OBJECT_SLACK_CLAIMED)))
         summarize(graph, owner, log);
   }
}
