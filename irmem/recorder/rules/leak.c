/* leak: blocks and ralloc trees that nothing points to at exit. The links of a tree run both ways,
 * so it is reached or lost as a whole, and counts once. */
#include "recorder/rules/holdings.h"
#include "recorder/rules/rule.h"

static void
claim_lost_blocks(struct check *check)
{
   struct finding *finding = rule_finding(check);

   finding->checked = true;
   for (size_t i = 0; i < check->reach->lost.count; i++) {
      struct object *block = graph_object(check->graph, check->reach->lost.items[i]);
      const size_t groups = finding->groups.count;
      if (!(block->roles & IRMEM_SHARED))
         rule_claim(check, block, 0);
      if (check->holders && finding->groups.count > groups)
         holdings_describe(&finding->groups.items[groups], check->holders, block);
   }
}

void
rule_leak(struct check *check)
{
   struct finding *finding = rule_finding(check);

   if (blocks_only_ralloc)
      finding->unchecked_reason =
         "it needs the whole heap, which only irmem-run and the preloaded library see";
   else if (blocks_hidden)
      finding->unchecked_reason = "some calls to the allocator went past irmem";
   else if (!check->reach)
      finding->unchecked_reason = "leaks are looked for at exit";
   else if (!check->reach->is_known)
      finding->unchecked_reason =
         "the process could not read its own memory through /proc and process_vm_readv";
   else
      claim_lost_blocks(check);
}
