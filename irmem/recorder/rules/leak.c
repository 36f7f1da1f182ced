/* leak: blocks and ralloc trees that nothing points to at exit. The links of a tree run both ways,
 * so it is reached or lost as a whole, and counts once. So does a mapping. */
#include "recorder/rules/holdings.h"
#include "recorder/rules/mapped_suspects.h"
#include "recorder/rules/rule.h"

enum {
   SMALLEST_MAPPED = 128 << 10 /* by one site, to be worth a search */
};

/* A program can work out the address of a range that it has placed or cut itself. */
static bool
needs_pointer(const struct mapped_range *mapped, const void *unused)
{
   (void)unused;
   return mapped->is_whole && mapped_account(mapped->account)->bytes >= SMALLEST_MAPPED;
}

static bool
is_reached(const struct object *block, uint32_t site, const void *holders)
{
   (void)site;
   return !holders_node_of(holders, block)->is_lost;
}

static void
claim_lost_mappings(struct check *check)
{
   struct mapped_search search = {
      .suspects = needs_pointer, .clears = is_reached, .data = check->holders, .roots_clear = true};

   mapped_suspects_find(&search, check->graph);
   vector_foreach(&search.all, suspect) {
      if (!suspect->is_cleared)
         mapped_suspects_claim(check, suspect);
   }
   vector_free(&search.all);
}

static void
claim_lost_blocks(struct check *check)
{
   struct rule_finding *finding = rule_finding(check);

   finding->checked = true;
   vector_foreach(&check->holders->nodes, node) {
      struct object *block = graph_object(check->graph, node->top);
      const size_t groups = finding->groups.count;
      if (node->is_lost && !(block->roles & IRMEM_SHARED))
         rule_claim(check, block, 0);
      if (finding->groups.count > groups)
         holdings_describe(&finding->groups.items[groups], check->holders, block);
   }
   claim_lost_mappings(check);
}

void
rule_leak(struct check *check)
{
   struct rule_finding *finding = rule_finding(check);

   if (state_only_ralloc)
      finding->unchecked_reason =
         "it needs the whole heap, which only irmem-run and the preloaded library see";
   else if (state_hidden_calls)
      finding->unchecked_reason = "some calls to the allocator went past irmem";
   else if (!check->seeks_leaks)
      finding->unchecked_reason = "leaks are looked for at exit";
   else if (!check->holders->knows_leaks)
      finding->unchecked_reason =
         "the process could not read its own memory through /proc and process_vm_readv";
   else
      claim_lost_blocks(check);
}
