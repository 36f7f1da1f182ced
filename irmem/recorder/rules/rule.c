#include "recorder/rules/rule.h"

#include "recorder/census/edges.h"
#include "recorder/census/peek.h"
#include "recorder/census/rows.h"
#include "recorder/rules/path.h"

void
rule_needs_ir(struct check *check)
{
   struct finding *finding = rule_finding(check);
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

static void
take(const struct graph *graph, struct object *object, unsigned spare, struct claim *claim)
{
   if (object_is_container(object)) {
      if (!(spare & SPARE_SLACK) && !(object->marks & OBJECT_SLACK_CLAIMED))
         take_slack(graph, object, claim);
   } else if (!(object->marks & OBJECT_CLAIMED)) {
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

/* The example is from the unit with the lowest name, which unlike an address is the same in every
 * run. */
static void
consider_as_example(struct graph *graph, struct group *group, const struct object *object)
{
   const struct unit *unit = &graph->units.items[graph_owner(graph, object)->unit];
   const uint64_t rank = (uint64_t)(unit->name - 1) << 31 | (unit->parent_name & INT32_MAX);

   if (rank < group->example_rank) {
      path_describe(graph, object, group->path, sizeof(group->path));
      group->example_rank = rank;
   }
}

static void
add_to_group(struct graph *graph, struct finding *finding, const struct object *object,
             const char *name, uint64_t key, const struct claim *claim)
{
   uint32_t *id = must(map_at(&finding->group_ids, key));
   if (!*id) {
      struct group *group = must(vector_push(&finding->groups));
      *group = (struct group){
         .type = rows_type_of(graph, object), .site = object->site, .example_rank = UINT64_MAX};
      strcpy(group->name, name);
      *id = finding->groups.count;
   }

   struct group *group = &finding->groups.items[*id - 1];
   group->tally.count++;
   group->tally.bytes += claim->bytes;
   group->resident_bytes += claim->resident_bytes;
   finding->tally.count++;
   finding->tally.bytes += claim->bytes;
   finding->resident_bytes += claim->resident_bytes;
   finding->used_bytes += claim->used_bytes;
   consider_as_example(graph, group, object);
}

static void
count_claim(struct check *check, const struct object *object, const struct claim *claim)
{
   struct graph *graph = check->graph;
   char name[GROUP_NAME_LIMIT] = "";

   if (object->roles & IRMEM_VARIABLE)
      edges_read_name(graph, object, name, sizeof(name));
   const uint64_t key =
      hash_add(hash_text(name), (uint64_t)object->site << 16 | rows_type_of(graph, object));
   if (graph->whole)
      add_to_group(graph, rule_finding(check), object, name, key, claim);

   const struct owner *owner = graph_owner(graph, object);
   if (!owner->unit && !(graph->span && owner->handle))
      return;
   struct rule_verdict *verdict = &check->verdicts[owner->unit].rules[check->rule];
   const bool first = !verdict->tally.count++ && owner->unit;
   verdict->tally.bytes += claim->bytes;
   rule_finding(check)->units += first;

   const enum unit_part part = owner->copy_of ? PART_COPIES : PART_OWN;
   if (check->run_findings && rule_traits(check->rule)->scope == SCOPE_COMPILE &&
       !verdict->was_counted[part]) {
      struct finding *run = &check->run_findings->rules[check->rule];
      add_to_group(graph, run, object, name, key, claim);
      run->units += owner->unit && !verdict->was_found;
      verdict->was_found = true;
      verdict->is_counted[part] = true;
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
   count_claim(check, object, &claim);
}

void
rule_claim_slack(struct check *check, struct object *container)
{
   struct claim claim = {.used_bytes = graph_container(check->graph, container)->used};

   if (container->marks & OBJECT_SLACK_CLAIMED || !is_accepted(check, container))
      return;
   take_slack(check->graph, container, &claim);
   count_claim(check, container, &claim);
}
