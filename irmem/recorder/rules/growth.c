/* growth: blocks from sites that keep rising with the compiles, contexts or frames, and that belong
 * to no live unit. Each counts with its tree. The census that finds the most speaks for the run,
 * since a later one may come after the program has freed everything. */
#include "recorder/rules/rule.h"

#include "recorder/census/attribution.h"
#include "recorder/heap/trends.h"

/* What is known of a site, once asked for. */
enum {
   SITE_IS_KNOWN = 1 << CYCLE_KINDS
};

struct search {
   struct graph *graph;
   VECTOR(uint8_t) cycles; /* by site: a bit for each that it rises with */
   unsigned cycles_without_objects;
};

static unsigned
cycles_of(struct search *search, uint32_t site)
{
   uint8_t *cycles = &search->cycles.items[site];

   for (enum cycle cycle = 0; cycle < CYCLE_KINDS && !(*cycles & SITE_IS_KNOWN); cycle++)
      *cycles |= trends_site_rises(cycle, site) << cycle;
   *cycles |= SITE_IS_KNOWN;
   return *cycles & ~SITE_IS_KNOWN;
}

/* A driver can be slow to free the IR of a unit that the application has deleted. But if that hangs
 * on a parent, only the parent's end frees it. */
static bool
may_go_with_unit(const struct graph *graph, const struct object *block)
{
   const struct owner *owner = graph_owner(graph, block);
   const bool is_deleted = owner->handle
                              ? handles_get(owner->handle)->is_gone
                              : attribution_is_known() && !graph->units.items[owner->unit].record;

   return owner->unit && !(is_deleted && owner->is_ir_instance &&
                           graph_object(graph, owner->root) == block && block->parent);
}

/* While the application holds ever more objects, any block may serve one of them, through a pointer
 * that no decoder knows. One that hangs on a lasting parent does not go when they go. */
static bool
is_top_of_growth(struct search *search, const struct object *block)
{
   const unsigned cycles = cycles_of(search, block->site);
   if (!cycles || block->marks & OBJECT_CLAIMED || block->roles & IRMEM_SHARED ||
       may_go_with_unit(search->graph, block))
      return false;

   for (const struct object *above = block; above->parent;) {
      above = graph_parent(search->graph, above);
      if (cycles_of(search, above->site))
         return false;
   }
   return cycles & search->cycles_without_objects ||
          (block->parent && tables_account(graph_root(search->graph, block)->site)->allocations <=
                               trends_cycle_count(CYCLE_CONTEXT));
}

static uint64_t
bytes_of_tree(const struct graph *graph, struct object *top)
{
   uint64_t bytes = 0;

   graph_foreach_below(graph, top, object)
      bytes += graph_own_bytes(graph, object);
   return bytes;
}

static const struct group *
largest_group(const struct finding *finding)
{
   const struct group *largest = finding->groups.items;

   vector_foreach(&finding->groups, group)
      largest = group->tally.bytes > largest->tally.bytes ? group : largest;
   return largest;
}

/* That of the largest group. If it rises with several, the one whose count is nearest its own. */
static void
name_cycle(struct search *search, struct finding *finding)
{
   const struct group *largest = largest_group(finding);
   double nearest = 0;

   for (enum cycle cycle = 0; finding->groups.count && cycle < CYCLE_KINDS; cycle++) {
      const uint64_t count = trends_cycle_count(cycle);
      const double ratio = (double)count / (double)tables_account(largest->site)->allocations;
      const double nearness = ratio < 1 ? ratio : 1 / ratio;
      if (cycles_of(search, largest->site) >> cycle & 1 && nearness >= nearest) {
         nearest = nearness;
         finding->cycle = trends_cycle_name(cycle);
         finding->cycles = count;
      }
   }
}

static void
claim_growth(struct check *check, struct search *search)
{
   struct graph *graph = check->graph;
   VECTOR(uint64_t) maker_bytes = {0};
   id_list tops = {0};

   must(vector_reserve(&maker_bytes, ledger.makers.count + 1));
   graph_foreach_block(graph, block) {
      if (is_top_of_growth(search, block)) {
         *must(vector_push(&tops)) = graph_id(graph, block);
         maker_bytes.items[tables_account(block->site)->maker] += bytes_of_tree(graph, block);
      }
   }
   vector_foreach(&tops, id) {
      struct object *top = graph_object(graph, *id);
      if (maker_bytes.items[tables_account(top->site)->maker] >= TRENDS_SMALLEST_GROWTH)
         rule_claim(check, top, 0);
   }
   name_cycle(search, rule_finding(check));
   vector_free(&tops);
   vector_free(&maker_bytes);
}

void
rule_growth(struct check *check)
{
   struct search search = {.graph = check->graph};
   bool is_known = false;

   if (!check->run_findings || !check->graph->whole) {
      rule_outside_census(check);
      return;
   }
   for (enum cycle cycle = 0; cycle < CYCLE_KINDS; cycle++) {
      is_known |= trends_are_known(cycle);
      search.cycles_without_objects |= !trends_objects_rise(cycle) << cycle;
   }

   struct finding *finding = rule_finding(check), *run = &check->run_findings->rules[check->rule];
   finding->checked = is_known;
   if (is_known) {
      must(vector_reserve(&search.cycles, ledger.sites.count + 1));
      claim_growth(check, &search);
      /* What an earlier census saw may have been a queue or a cache that has since filled. */
      if (run->groups.count && !cycles_of(&search, largest_group(run)->site))
         check_free_finding(run);
      vector_free(&search.cycles);
   } else {
      finding->unchecked_reason = "it takes 64 compiles, 8 contexts or 128 frames";
   }
   if (finding->tally.bytes >= run->tally.bytes) {
      check_free_finding(run);
      *run = *finding;
      *finding = (struct finding){0};
   }
}
