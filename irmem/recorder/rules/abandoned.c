/* abandoned: blocks that nothing but their ralloc parent holds. recorder/looks/compile_peak.h looks
 * for the same in a compile that is under way. */
#include "recorder/rules/abandoned.h"

#include "recorder/decode/decode.h"
#include "recorder/decode/ralloc/abandoned.h"
#include "recorder/rules/rule.h"

enum {
   FIRST_SEARCHED = 16,
   SEARCH_INTERVAL = 13, /* out of step with the stages of a program */
   SHARE_WORTH_READING = 32,

   /* In a large heap, less than this part is not worth reading all its IR for. */
   LARGE_HEAP = 32 << 20,
   SHARE_WORTH_PROVING = 1000,
};

static bool
is_unclaimed_ir(const struct object *block, void *graph)
{
   return graph_owner(graph, block)->state == OWNER_AT_REST &&
          !(block->marks & (OBJECT_CLAIMED | OBJECT_CONTAINED));
}

bool
abandoned_is_likely(struct graph *graph)
{
   PER_RUN static unsigned graphs, last_found;
   struct abandoned_search search;

   if (++graphs - last_found > FIRST_SEARCHED && graphs % SEARCH_INTERVAL)
      return false;
   abandoned_begin(&search, graph, is_unclaimed_ir, graph, graph->heap_bytes / SHARE_WORTH_READING);
   last_found = search.bytes > search.negligible_bytes ? graphs : last_found;
   abandoned_free(&search);
   return last_found == graphs;
}

struct judged {
   const struct check *check;
   uint32_t library; /* a kind of owner */
};

static bool
is_judged(const struct object *block, void *data)
{
   const struct judged *judged = data;
   const struct check *check = judged->check;
   const struct owner *owner = graph_owner(check->graph, block);

   if (owner->kind == judged->library || block->marks & OBJECT_CONTAINED ||
       graph_object(check->graph, owner->root)->roles & IRMEM_SHARED ||
       (check->accepts && !check->accepts(check->graph, block, check->data)))
      return false;
   return owner->state == OWNER_AT_REST || (check->is_idle && owner->state != OWNER_IN_FLIGHT);
}

void
rule_abandoned(struct check *check)
{
   struct rule_finding *finding = rule_finding(check);
   struct judged judged = {check,
                           map_get(&types_owner_kinds.ids, hash_text(decode_shared_library))};
   struct abandoned_search search;

   if (!check->finds_abandoned || state_hidden_calls) {
      finding->unchecked_reason =
         state_hidden_calls ? "some calls to the allocator went past irmem"
                            : "it is not judged while the program frees, nor twice at exit";
      return;
   }
   abandoned_begin(&search, check->graph, is_judged, &judged,
                   check->accepts || check->graph->heap_bytes < LARGE_HEAP
                      ? 0
                      : check->graph->heap_bytes / SHARE_WORTH_PROVING);
   finding->checked = abandoned_prove(&search);
   if (!finding->checked)
      finding->unchecked_reason = "the process could not read its own memory";
   else if (!check->is_idle)
      finding->unchecked_reason = "what a compile may have been working on was left out";

   for (size_t i = 0; finding->checked && i < search.suspects.count; i++)
      rule_claim(check, abandoned_head(&search, search.suspects.items[i]), 0);
   if (IRMEM_CHECKED && finding->checked)
      abandoned_poison(&search);
   abandoned_free(&search);
}
