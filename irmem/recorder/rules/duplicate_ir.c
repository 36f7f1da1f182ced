/* duplicate-ir: each copy of some IR but the original. Empty room in a copy's slabs
 * is left to sparse-slab. */
#include "recorder/rules/rule.h"

enum {
   MAKER_FRAMES = 6
};

/* A clone is made after its original, and frames are numbered as the run first meets them. The
 * inner ones are the same on every thread. */
static uint64_t
age_rank(const struct object *root)
{
   uint32_t stack = root->site ? tables_site(root->site)->stack : 0, newest = 0;

   for (int i = 0; stack && i < MAKER_FRAMES; i++, stack = tables_stack(stack)->caller)
      newest = tables_stack(stack)->frame > newest ? tables_stack(stack)->frame : newest;
   return (uint64_t)newest << 32 | root->site;
}

static bool
is_copy_at_rest(const struct owner *owner)
{
   return owner->copy_of && owner->state != OWNER_IN_FLIGHT;
}

/* Picks one more original for each IR that needs it. Returns whether any did. */
static bool
pick_originals(const struct graph *graph, unsigned round, bool *is_original)
{
   const struct owner *owners = graph->owners.items;
   struct map oldest = {0};

   for (uint32_t i = 1; i < graph->owners.count; i++) {
      if (!is_copy_at_rest(&owners[i]) || is_original[i] || round >= owners[i].originals)
         continue;
      uint32_t *best = must(map_at(&oldest, owners[i].copy_of));
      if (!*best || age_rank(graph_object(graph, owners[i].root)) <
                       age_rank(graph_object(graph, owners[*best].root)))
         *best = i;
   }
   for (size_t i = 0; i < oldest.capacity; i++)
      is_original[oldest.entries[i].value] = true;

   const bool picked = oldest.count;
   map_free(&oldest);
   return picked;
}

void
rule_duplicate_ir(struct check *check)
{
   const struct graph *graph = check->graph;
   struct rule_finding *finding = rule_finding(check);
   VECTOR(bool) is_original = {0};
   bool in_flight = false;

   must(vector_reserve(&is_original, graph->owners.count));
   for (unsigned round = 0; pick_originals(graph, round, is_original.items); round++)
      finding->checked = true;

   for (size_t i = 1; i < graph->owners.count; i++) {
      const struct owner *owner = &graph->owners.items[i];
      in_flight |= owner->copy_of && owner->state == OWNER_IN_FLIGHT;
      if (owner->is_ir_instance && owner->state == OWNER_UNREADABLE && !owner->copy_of)
         finding->unchecked_reason = owner->why;
      if (is_copy_at_rest(owner) && !is_original.items[i])
         rule_claim(check, graph_object(graph, owner->root), SPARE_SLACK);
   }
   if (!finding->checked && !finding->unchecked_reason)
      finding->unchecked_reason =
         in_flight ? "the compiler was at work" : "no linked program had IR of its own";
   vector_free(&is_original);
}
