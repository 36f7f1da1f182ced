#include "recorder/rules/mapped_suspects.h"

#include "recorder/census/peek.h"
#include "recorder/census/types.h"
#include "recorder/rules/holdings.h"
#include "recorder/rules/rule.h"
#include "recorder/state/side_stack.h"

struct mapped_scan {
   struct pointer_scan pointers;
   struct mapped_search *search;
   const struct object *block; /* that is being read, or NULL outside the heap */
   size_t uncleared;
};

static void
visit_address(struct pointer_scan *pointers, uintptr_t address)
{
   struct mapped_scan *scan = (struct mapped_scan *)pointers;
   const struct mapped_search *search = scan->search;
   struct mapped_suspect *suspect = search->all.items, *const end = suspect + search->all.count;

   for (size_t count = search->all.count; count > 1; count -= count / 2)
      suspect += suspect[count / 2].range.start < address ? count / 2 : 0;
   for (; suspect < end && suspect->range.start <= address; suspect++) {
      if (suspect->is_cleared || address > suspect->range.end)
         continue;
      suspect->is_cleared =
         !scan->block || search->clears(scan->block, suspect->site, search->data);
      suspect->block = scan->block;
      scan->uncleared -= suspect->is_cleared;
   }
}

static void
skip_if_done(struct pointer_scan *pointers, struct mapping *mapping)
{
   if (!((struct mapped_scan *)pointers)->uncleared)
      mapping->range.end = mapping->range.start;
}

/* IR is most of the heap, and the least likely to point to a mapping. */
static void
scan_heap(struct mapped_scan *scan, bool in_summaries)
{
   graph_foreach_block(scan->pointers.graph, block) {
      if (!scan->uncleared)
         return;
      scan->block = block;
      if (in_summaries == !!(block->marks & OBJECT_SUMMARIZED))
         pointers_in_block(&scan->pointers, block);
   }
}

void
mapped_suspects_find(struct mapped_search *search, const struct graph *graph)
{
   for (const struct mapped_range *mapped = mapped_next(0); mapped;
        mapped = mapped_next(mapped->range.end)) {
      /* A raw system call can have unmapped it. */
      if (search->suspects(mapped, search->data) &&
          system_pages_in_core(mapped->range.start, 1, &(unsigned char){0}))
         *must(vector_push(&search->all)) = (struct mapped_suspect){
            .range = mapped->range, .site = mapped_account(mapped->account)->site};
   }
   if (!search->all.count)
      return;

   struct mapped_scan scan = {
      .pointers = {.graph = graph,
                   .visit_address = visit_address,
                   .addresses = {search->all.items[0].range.start,
                                 search->all.items[search->all.count - 1].range.end},
                   .stack_top = side_stack_program_frames(),
                   .narrow = skip_if_done},
      .search = search,
      .uncleared = search->all.count};
   if (search->roots_clear)
      pointers_in_roots(&scan.pointers);
   scan_heap(&scan, false);
   scan_heap(&scan, true);
   vector_foreach(&search->all, suspect)
      suspect->is_cleared |= scan.pointers.is_incomplete;
}

void
mapped_suspects_claim(struct check *check, const struct mapped_suspect *suspect)
{
   static uint16_t type;
   struct group group = {.type = types_once(&type, "mapped memory"),
                         .site = suspect->site,
                         .tally = {1, suspect->range.end - suspect->range.start},
                         .resident_bytes = peek_bytes_in_state(suspect->range, PAGE_RESIDENT)};

   if (suspect->block)
      holdings_describe(&group, check->holders, suspect->block);
   check_add_group(rule_finding(check),
                   hash_add((uint64_t)group.site << 16 | group.type, group.holder), &group);
}
