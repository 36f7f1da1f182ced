#include "recorder/decode/referrers.h"

#include "recorder/census/peek.h"
#include "recorder/decode/ralloc/links.h"
#include "recorder/decode/ralloc/ralloc.h"
#include "recorder/state/side_stack.h"

enum {
   MARGIN = REFERRERS_NEIGHBOURS * WORD,
   STACK_BYTES = 32 << 10,
   SAMPLED_BYTES = 64 << 10,
   BLOCKS_PER_PAIR = 3,
};

/* The words that are being scanned, with a margin on either side. */
static uintptr_t copy[(MARGIN + STACK_BYTES + MARGIN) / WORD];

static uintptr_t
start_before(uintptr_t pointer)
{
   const uintptr_t start = could_be_pointer(pointer) && pointer % WORD == 0
                              ? blocks_previous(pointer, LONGEST_HEADER)
                              : 0;
   return pointer - start <= LONGEST_HEADER ? start : 0;
}

/* Visits `size` bytes after the first margin, of which `valid` have been filled in. */
static bool
scan_copy(struct graph *graph, size_t size, size_t valid, referrers_visit *visit)
{
   const uintptr_t *words = copy + REFERRERS_NEIGHBOURS;
   bool found = false;

   memset((char *)copy + MARGIN + valid, 0, MARGIN);
   for (size_t i = 0; i < (size < valid ? size : valid) / WORD; i++) {
      const uintptr_t start = start_before(words[i]);
      found |= start && (visit(graph, &words[i], start) || graph->is_sample);
   }
   return found;
}

bool
referrers_scan(struct graph *graph, struct object referrer, referrers_visit *visit)
{
   const size_t length = graph->is_sample && object_length(&referrer) > SAMPLED_BYTES
                            ? SAMPLED_BYTES
                            : object_length(&referrer);
   bool has_found = false;

   memset(copy, 0, MARGIN);
   for (size_t offset = 0; offset < length; offset += SMALLEST_PAGE) {
      const uintptr_t first = object_address(&referrer) + offset;
      const size_t in_page = SMALLEST_PAGE - first % SMALLEST_PAGE;
      size_t size =
         length - offset < SMALLEST_PAGE + MARGIN ? length - offset : SMALLEST_PAGE + MARGIN;

      /* Reading a page that was never touched would make a census count it as resident. */
      const bool is_last = length / 2 > SMALLEST_PAGE && !peek_is_in_core(first + size - 1);
      size = peek_block(referrer.start, referrer.size, referrer.payload + offset,
                        copy + REFERRERS_NEIGHBOURS, is_last && in_page < size ? in_page : size);
      const bool found = scan_copy(graph, SMALLEST_PAGE, size, visit);
      has_found |= found;
      if ((!found && offset) || is_last || offset + SMALLEST_PAGE >= length)
         break;
      memcpy(copy, (char *)copy + SMALLEST_PAGE, MARGIN);
   }
   return has_found;
}

void
referrers_scan_stack(struct graph *graph, referrers_visit *visit)
{
   const uintptr_t top = side_stack_program_frames();

   memset(copy, 0, MARGIN);
   scan_copy(graph, STACK_BYTES, system_peek(top, copy + REFERRERS_NEIGHBOURS, STACK_BYTES), visit);
}

/* How many blocks referrers_pull() has taken for each pair of site groups: the referrer's and their
 * own.
 */
static struct map pulled;
static uint64_t referrer_site_group;

static uint32_t
site_group_of(uint32_t site)
{
   return site ? tables_account(site)->site_group : 0;
}

static bool
pull(struct graph *graph, const uintptr_t *field, uintptr_t start)
{
   struct block record;

   (void)field;
   if (graph_find_block(graph, start) || !peek_record(start, &record))
      return false;
   return ++*must(map_at(&pulled, (referrer_site_group << 32) + site_group_of(record.site) + 1)) <=
             BLOCKS_PER_PAIR &&
          ralloc_pull_alone(graph, start);
}

void
referrers_pull(struct graph *graph)
{
   graph->has_holders = true;
   referrer_site_group = 0;
   referrers_scan_stack(graph, pull);
   for (uint32_t id = 1; id <= graph->block_count && graph->block_count < graph->block_limit;
        id++) {
      referrer_site_group = site_group_of(graph_object(graph, id)->site);
      referrers_scan(graph, *graph_object(graph, id), pull);
   }
   map_free(&pulled);
}

bool
referrers_read_block(uintptr_t pointer, struct object *block)
{
   const uintptr_t start = start_before(pointer);
   struct block record;

   if (!start || !peek_record(start, &record) || pointer - start > record.size)
      return false;
   *block = (struct object){
      .start = start, .size = record.size, .payload = pointer - start, .site = record.site};
   return true;
}

struct object *
referrers_untyped(const struct graph *graph, const uintptr_t *field, uintptr_t start)
{
   struct object *block = graph_find_block(graph, start);

   return block && object_address(block) == *field && !block->type && block->form == FORM_SINGLE
             ? block
             : NULL;
}
