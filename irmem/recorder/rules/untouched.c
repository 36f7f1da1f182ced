/* untouched: code whose blocks stay zero for the most part. Each block is cleared as it is
 * allocated, and each is read in a whole census. A larger heap is read again, and the run keeps
 * what found most. */
#include "recorder/rules/rule.h"

#include "recorder/census/not_understood.h"
#include "recorder/census/peek.h"
#include "recorder/decode/ralloc/ralloc.h"
#include "recorder/stacks/site_groups.h"

enum {
   PARTS = 32,
   SMALLEST_BLOCK = 256,

   /* A context or a thread has a few such blocks, for what this run did not happen to use. */
   FEWEST_BLOCKS = 32,
   OR_ELSE_BYTES = 8 << 20,
   SMALLEST_PERCENT = 1, /* of the heap */
};

struct survey {
   struct rule_finding found;
   uint64_t fewest_bytes; /* of zeroes in a site group, to be worth telling */
   VECTOR(struct site_group_tally {
      struct tally zero;
      uint64_t all_bytes;
   })
   site_groups;
};

/* The part of a block that is in one page, since a large block is read through the kernel. */
struct page_copy {
   struct range range;
   char bytes[SMALLEST_PAGE];
};

/* Whether a range within one page is. To read a page that was never touched would make it resident.
 */
static bool
is_zero_in_page(const struct object *block, struct page_copy *copy, struct range range)
{
   if (object_length(block) >= SMALLEST_PAGE && !peek_is_resident(range.start))
      return true;
   if (range.start < copy->range.start || range.end > copy->range.end) {
      const uintptr_t page = range.start / SMALLEST_PAGE * SMALLEST_PAGE;
      const uintptr_t start = page > block->start ? page : (uintptr_t)block->start;
      copy->range =
         (struct range){start, start + peek_block(block->start, block->size, start - block->start,
                                                  copy->bytes, page + SMALLEST_PAGE - start)};
   }

   const char *bytes = copy->bytes + (range.start - copy->range.start);
   return range.end <= copy->range.end && !*bytes &&
          !memcmp(bytes, bytes + 1, range.end - range.start - 1);
}

static bool
is_zero(const struct object *block, struct page_copy *copy, unsigned part)
{
   const uint64_t length = object_length(block);
   const uintptr_t end = object_address(block) + length * (part + 1) / PARTS;

   for (uintptr_t at = object_address(block) + length * part / PARTS, next; at < end; at = next) {
      next = (at | (SMALLEST_PAGE - 1)) + 1 < end ? (at | (SMALLEST_PAGE - 1)) + 1 : end;
      if (!is_zero_in_page(block, copy, (struct range){at, next}))
         return false;
   }
   return true;
}

/* A run of zeroes that takes half of a block passes its middle. Where the sizes of blocks differ,
 * only a run at the end is spare room, and any other is data. */
static uint64_t
measure_zeroes(const struct object *block)
{
   const struct account *account = tables_account(block->site);
   unsigned low = PARTS / 2, high = PARTS / 2;
   struct page_copy copy;

   copy.range = (struct range){0};
   while (high < PARTS && is_zero(block, &copy, high))
      high++;
   if (high < PARTS && account->allocated_bytes != account->allocations * block->size)
      return 0;
   while (low && is_zero(block, &copy, low - 1))
      low--;
   return high - low < PARTS / 2 ? 0 : (uint64_t)object_length(block) * (high - low) / PARTS;
}

/* Where the compiler is not understood, any block without a type could be a slab or an arena. */
static void
add_block(struct survey *survey, const struct object *block)
{
   if (!block->site || object_length(block) < SMALLEST_BLOCK || object_is_container(block) ||
       site_groups_of_site(block->site)->bytes < survey->fewest_bytes ||
       site_groups_site_makes_containers(block->site) || (!block->type && *not_understood))
      return;

   const uint32_t site_group = tables_account(block->site)->site_group;
   const uint64_t bytes = measure_zeroes(block);
   must(vector_reserve(&survey->site_groups, site_group + 1));
   survey->site_groups.items[site_group].all_bytes += block->size;
   survey->site_groups.items[site_group].zero.count += bytes != 0;
   survey->site_groups.items[site_group].zero.bytes += bytes;
   if (bytes)
      check_add_group(&survey->found, block->site,
                      &(struct group){.type = block->type ? block->type : types_untyped(),
                                      .site = block->site,
                                      .tally = {1, bytes}});
}

static void
add_summarized_blocks(struct survey *survey, const struct summary *summary)
{
   for (uint32_t i = 0; i < summary->single_count; i++) {
      struct object block;
      if (summary->blocks[i].words * sizeof(uint64_t) >= SMALLEST_BLOCK &&
          ralloc_read_block(summary->blocks[i].start, &block))
         add_block(survey, &block);
   }
}

static bool
is_worth_telling(const struct site_group_tally *site_group, uint64_t fewest_bytes)
{
   return site_group->zero.bytes * 2 >= site_group->all_bytes &&
          (site_group->zero.count >= FEWEST_BLOCKS || site_group->zero.bytes >= OR_ELSE_BYTES) &&
          site_group->zero.bytes >= fewest_bytes;
}

static void
read_heap(const struct graph *graph, struct rule_finding *finding)
{
   struct survey survey = {.fewest_bytes = graph->heap_bytes * SMALLEST_PERCENT / 100};
   struct rule_finding worth = {0};

   graph_foreach_block(graph, block) {
      if (block->marks & OBJECT_CLAIMED || graph_owner(graph, block)->state == OWNER_IN_FLIGHT)
         continue;
      add_block(&survey, block);
      if (block->marks & OBJECT_SUMMARIZED)
         add_summarized_blocks(&survey, graph_summary(graph, block));
   }
   vector_foreach(&survey.found.groups, group) {
      if (is_worth_telling(&survey.site_groups.items[tables_account(group->site)->site_group],
                           survey.fewest_bytes))
         check_add_group(&worth, group->site, group);
   }
   check_free_finding(&survey.found);
   vector_free(&survey.site_groups);

   const bool has_more = worth.tally.bytes > finding->tally.bytes;
   check_free_finding(has_more ? finding : &worth);
   *finding = has_more ? worth : *finding;
}

void
rule_untouched(struct check *check)
{
   PER_RUN static uint64_t largest_heap;
   const struct graph *graph = check->graph;

   rule_outside_census(check);
   if (!check->run_findings || !graph->whole)
      return;

   struct rule_finding *finding = &check->run_findings->rules[check->rule];
   if (graph->heap_bytes > largest_heap) {
      largest_heap = graph->heap_bytes;
      read_heap(graph, finding);
   }
   finding->checked = true;
   finding->is_partial = *not_understood;
   finding->unchecked_reason = *not_understood ? not_understood : NULL;
   if (!finding->tally.count && 2 * largest_heap < ledger.header->peak.heap_bytes)
      finding->unchecked_reason = "it reads blocks in a census, and none had half of the peak";
}
