#include "recorder/rules/rule.h"

#include "recorder/census/edges.h"
#include "recorder/census/peek.h"
#include "recorder/census/rows.h"
#include "recorder/rules/path.h"

void
rule_needs_ir(struct check *check)
{
   struct rule_finding *finding = rule_finding(check);
   bool in_flight = false;

   for (size_t i = 1; i < check->graph->owners.count; i++) {
      const struct owner *owner = &check->graph->owners.items[i];
      finding->checked |= owner->state == OWNER_AT_REST;
      in_flight |= owner->state == OWNER_IN_FLIGHT;
      if (owner->state == OWNER_UNREADABLE)
         finding->unchecked_reason = owner->why;
   }
   if (!finding->checked && !finding->unchecked_reason)
      finding->unchecked_reason = in_flight ? "all IR was still being compiled" : "no IR was alive";
}

struct object *
rule_suspect(const struct check *check, size_t index)
{
   graph_prefetch_list(check->graph, &check->suspects, index);
   return index < check->suspects.count ? graph_object(check->graph, check->suspects.items[index])
                                        : NULL;
}

static void
take_slack(const struct graph *graph, struct object *block, struct claim *claim)
{
   uint64_t used = graph_container(graph, block)->used;
   uint64_t resident = peek_resident_bytes(block->start, block->size);

   claim->bytes += block->size - used;
   claim->resident_bytes += resident > used ? resident - used : 0;
   block->marks |= OBJECT_SLACK_CLAIMED;
}

/* Rules that take a tree with its slack come before those that look inside it, and the rest after.
 */
static void
take_summary(const struct summary *summary, unsigned spare, struct claim *claim)
{
   claim->bytes += spare & SPARE_SLACK ? summary->unclaimed_bytes : summary->bytes;
   claim->resident_bytes +=
      spare & SPARE_SLACK ? summary->unclaimed_resident_bytes : summary->resident_bytes;
}

static void
take(const struct graph *graph, struct object *object, unsigned spare, struct claim *claim)
{
   if (object_is_container(object)) {
      if (!(spare & SPARE_SLACK) && !(object->marks & OBJECT_SLACK_CLAIMED))
         take_slack(graph, object, claim);
   } else if (!(object->marks & OBJECT_CLAIMED)) {
      if (object->marks & OBJECT_SUMMARIZED)
         take_summary(graph_summary(graph, object), spare, claim);
      object->marks |= spare & SPARE_SLACK ? 0 : OBJECT_SLACK_CLAIMED;
      claim->bytes += object->size;
      claim->resident_bytes += graph_is_inner(graph, object)
                                  ? object->size
                                  : peek_resident_bytes(object->start, object->size);
   }
   object->marks |= OBJECT_CLAIMED;
}

void
rule_take(const struct graph *graph, struct object *object, struct claim *claim)
{
   take(graph, object, 0, claim);
}

static void
take_name(irmem_walk *walk, enum irmem_edge edge, struct object *to, uintptr_t address)
{
   (void)edge, (void)address;
   if (to && to->form == FORM_NAME && to->named == graph_id(walk->graph, walk->from))
      take(walk->graph, to, 0, walk->data);
}

static bool
is_spared(const struct object *head, const struct object *object, unsigned spare)
{
   if (spare & SPARE_OTHER_OWNERS && object->owner != head->owner)
      return true;
   return object->roles & IRMEM_NODE &&
          (spare & SPARE_NODES || (spare & SPARE_CONTAINED && object->marks & OBJECT_CONTAINED));
}

struct claim
rule_take_tree(const struct graph *graph, struct object *head, unsigned spare)
{
   struct claim claim = {0};
   bool spared_any = spare & SPARE_SLACK;

   for (struct object *at = head; at;) {
      const bool is_left =
         at->marks & OBJECT_TREE_CLAIMED || (at != head && is_spared(head, at, spare));
      if (!is_left)
         take(graph, at, spare, &claim);
      spared_any |= is_left && !(at->marks & OBJECT_TREE_CLAIMED);
      at = graph_next_below(graph, head, at, !is_left);
   }
   if (!spared_any)
      head->marks |= OBJECT_TREE_CLAIMED;
   return claim;
}

/* A group's example is from the unit with the lowest name, which unlike an address is the same in
 * every run. */
static void
add_to_group(struct rule_finding *finding, const struct example *example,
             const struct census_unit *unit, const struct claim *claim)
{
   const uint64_t rank = (uint64_t)(unit->name - 1) << 31 | (unit->parent_name & INT32_MAX);
   uint32_t *id = must(map_at(&finding->group_ids, example->group_key));

   if (!*id) {
      struct group *group = must(vector_push(&finding->groups));
      *group =
         (struct group){.type = example->type, .site = example->site, .example_rank = UINT64_MAX};
      strcpy(group->name, example->name);
      *id = finding->groups.count;
   }

   struct group *group = &finding->groups.items[*id - 1];
   group->tally.count += claim->count;
   group->tally.bytes += claim->bytes;
   group->resident_bytes += claim->resident_bytes;
   finding->tally.count += claim->count;
   finding->tally.bytes += claim->bytes;
   finding->resident_bytes += claim->resident_bytes;
   finding->used_bytes += claim->used_bytes;
   if (rank < group->example_rank) {
      path_end_at_unit(example->steps, unit, group->path, sizeof(group->path));
      group->example_rank = rank;
   }
}

static void
count_claim(struct check *check, const struct owner *owner, uint32_t example,
            const struct claim *claim)
{
   const struct graph *graph = check->graph;
   const struct census_unit *unit = &graph->units.items[owner->unit];

   if (graph->whole)
      add_to_group(rule_finding(check), path_example(example), unit, claim);
   if (!owner->unit && !(graph->span && owner->handle))
      return;

   struct rule_verdict *verdict = &check->verdicts[owner->unit].rules[check->rule];
   rule_finding(check)->units += owner->unit && claim->count && !verdict->tally.count;
   verdict->tally.count += claim->count;
   verdict->tally.bytes += claim->bytes;

   const enum unit_part part = owner->copy_of ? PART_COPIES : PART_OWN;
   if (check->run_findings && rule_traits(check->rule)->scope == SCOPE_COMPILE &&
       !verdict->was_counted[part]) {
      struct rule_finding *run = &check->run_findings->rules[check->rule];
      add_to_group(run, path_example(example), unit, claim);
      run->units += owner->unit && !verdict->was_found;
      verdict->was_found = true;
      verdict->is_counted[part] = true;
   }
}

/* A claim on an owner's root is not logged, since each census has the root and judges it anew. */
static void
add_claim(struct check *check, const struct object *object, uint16_t type,
          const struct claim *claim)
{
   const struct owner *owner = graph_owner(check->graph, object);
   const uint32_t example = path_find_example(check->graph, object, type);
   struct claim_log *log = check->log;

   count_claim(check, owner, example, claim);
   if (!log || !owner->unit || owner->root == graph_id(check->graph, object))
      return;
   uint32_t *last = &log->last_of_owner.items[object->owner];
   *must(vector_push(&log->all)) = (struct logged_claim){
      {example, check->rule, claim->count, claim->bytes, claim->resident_bytes, claim->used_bytes},
      *last};
   *last = log->all.count;
}

void
rule_repeat_claims(struct check *check)
{
   const struct graph *graph = check->graph;

   vector_foreach(&graph->summarized, tree) {
      const struct object *root = graph_object(graph, tree->root);
      if (root->marks & OBJECT_SLACK_CLAIMED || !rule_judges(check, root))
         continue;
      for (uint32_t i = 0; i < tree->summary->claim_count; i++) {
         const struct summary_claim *old = &tree->summary->claims[i];
         if (old->rule == check->rule)
            count_claim(
               check, graph_owner(graph, root), old->example,
               &(struct claim){old->bytes, old->resident_bytes, old->used_bytes, old->count});
      }
   }
}

static bool
is_accepted(const struct check *check, const struct object *object)
{
   return !check->accepts || check->accepts(check->graph, object, check->data);
}

void
rule_claim(struct check *check, struct object *object, unsigned spare)
{
   struct graph *graph = check->graph;

   if (object->marks & OBJECT_CLAIMED || !is_accepted(check, object))
      return;

   struct claim claim = rule_take_tree(graph, object, spare);
   /* In a linear buffer or a gc slab, a name is no child of what it names. */
   if (!(object->marks & OBJECT_NAME_FOUND))
      edges_trace(&(irmem_walk){graph, object, 1 << IRMEM_NAME, take_name, &claim}, object);
   claim.count = 1;
   add_claim(check, object, rows_type_of(graph, object), &claim);
}

void
rule_claim_slack(struct check *check, struct object *block)
{
   const struct container *container = graph_container(check->graph, block);
   const uint32_t hole_bytes = container->top - container->control - container->used;
   struct claim rest = {.used_bytes = container->used, .count = 1};

   if (block->marks & OBJECT_SLACK_CLAIMED || !is_accepted(check, block))
      return;
   take_slack(check->graph, block, &rest);

   const struct claim holes = {
      .bytes = hole_bytes,
      .resident_bytes = hole_bytes < rest.resident_bytes ? hole_bytes : rest.resident_bytes};
   rest.bytes -= holes.bytes;
   rest.resident_bytes -= holes.resident_bytes;
   add_claim(check, block, rows_type_of(check->graph, block), &rest);
   if (holes.bytes)
      add_claim(check, block, rows_type_of_holes(container), &holes);
}
