/* duplicate-ir: each NIR copy of a program's stage but the first. The first is the one whose site
 * came first in the run, since a clone is made after its original. Empty room in a copy's slabs is
 * left to sparse-slab. */
#include "check/rule.h"

struct stage {
   uint32_t first_site;
   unsigned spared;
};

struct stages {
   VECTOR(struct stage) all;
   struct map ids;
};

static struct stage *
stage_of(struct stages *stages, const struct owner *owner)
{
   uint32_t *id = must(map_at(&stages->ids, owner->copy_of));

   if (!*id) {
      must(vector_push(&stages->all))->first_site = UINT32_MAX;
      *id = stages->all.count;
   }
   return &stages->all.items[*id - 1];
}

void
rule_duplicate_ir(struct check *check)
{
   const struct graph *graph = check->graph;
   const struct owner *first = graph->owners.items, *end = first + graph->owners.count;
   struct finding *finding = rule_finding(check);
   struct stages stages = {0};
   bool in_flight = false;

   for (const struct owner *owner = first; owner < end; owner++) {
      if (owner->is_nir && owner->state == OWNER_UNREADABLE && !owner->copy_of)
         finding->gap = owner->why;
      in_flight |= owner->copy_of && owner->state == OWNER_IN_FLIGHT;
      if (!owner->copy_of || owner->state == OWNER_IN_FLIGHT)
         continue;
      struct stage *stage = stage_of(&stages, owner);
      const uint32_t site = graph_object(graph, owner->root)->site;
      stage->first_site = site < stage->first_site ? site : stage->first_site;
      finding->checked = true;
   }
   if (!finding->checked && !finding->gap)
      finding->gap = in_flight ? "the compiler was at work" : "no program had NIR";

   for (const struct owner *owner = first; owner < end; owner++) {
      if (!owner->copy_of || owner->state == OWNER_IN_FLIGHT)
         continue;
      struct stage *stage = stage_of(&stages, owner);
      struct object *root = graph_object(graph, owner->root);
      if (root->site == stage->first_site && stage->spared < owner->originals)
         stage->spared++;
      else
         rule_claim(check, root, SPARE_SLACK);
   }
   vector_free(&stages.all);
   map_free(&stages.ids);
}
