#include "recorder/census/free_space.h"

#include "recorder/census/peek.h"
#include "recorder/stacks/tables.h"
#include "shared/base/must.h"

#include <unistd.h>

enum {
   /* malloc_trim keeps the page that has a free chunk's header and links. */
   FREE_CHUNK_HEAD = 6 * sizeof(void *),
   BITMAP_WORD_SPAN = 64 * BLOCK_ALIGNMENT,
};

static uintptr_t
first_block_in(uintptr_t start, uintptr_t end)
{
   uintptr_t block;
   return start < end && blocks_list(start, &block, 1) && block < end ? block : end;
}

/* The lowest address at which the next block could start. It is above this one and at most `end`,
 * even if the program has overwritten the block's size. */
static uintptr_t
after_block(uintptr_t block, uintptr_t end)
{
   const size_t size = (blocks_usable_size(block) + BLOCK_ALIGNMENT - 1) & -(size_t)BLOCK_ALIGNMENT;
   return size && size < end - block ? block + size : end;
}

static bool
has_block(uintptr_t page, size_t page_size)
{
   const block_word *words = blocks_word(page);

   for (size_t i = 0; words && i < page_size / BITMAP_WORD_SPAN; i++) {
      if (atomic_load_explicit(&words[i], memory_order_relaxed))
         return true;
   }
   return false;
}

static struct range
whole_pages(uintptr_t start, uintptr_t end)
{
   const uintptr_t mask = getpagesize() - 1;
   const struct range pages = {(start + FREE_CHUNK_HEAD + mask) & ~mask, end & ~mask};
   return pages.start < pages.end ? pages : (struct range){0};
}

static int64_t
resident_in(struct range pages)
{
   return (int64_t)peek_bytes_in_state(pages, PAGE_RESIDENT);
}

static int64_t
absent_in(struct range pages)
{
   return (int64_t)(pages.end - pages.start) - resident_in(pages);
}

void
free_space_measure(struct free_space *space, const struct malloc_area *area)
{
   const size_t page_size = getpagesize();
   const uintptr_t end = area->range.end;

   for (uintptr_t from = area->range.start; from < end;) {
      const uintptr_t block = first_block_in(from, end);
      const struct range pages = whole_pages(from, block);
      const int64_t at_top = resident_in(whole_pages(from > area->top ? from : area->top, block));
      space->absent_bytes += absent_in(pages);
      space->trimmable_bytes += resident_in(pages) - at_top;
      space->arena_top_bytes += at_top;
      if (block == end)
         break;

      uintptr_t page = block & -page_size;
      while (page < end && has_block(page, page_size))
         page += page_size;
      const uintptr_t last = blocks_previous(page - 1, page_size);
      from = after_block(last, end);
      if (!blocks_allocator.has_size_words)
         space->absent_rounding_bytes +=
            absent_in(whole_pages(last + blocks_read(last).size, from));
   }
}

void
free_space_find_pins(const struct malloc_area *areas, size_t count,
                     struct pin pins[LEDGER_MOST_PINS])
{
   VECTOR(struct pin) by_site_group = {0};

   must(vector_reserve(&by_site_group, ledger.site_groups.count + 1));
   by_site_group.count = ledger.site_groups.count + 1;
   for (const struct malloc_area *area = areas; area < areas + count; area++) {
      const uintptr_t end = area->range.end;
      for (uintptr_t from = area->range.start, block; (block = first_block_in(from, end)) < end;
           from = after_block(block, end)) {
         const uint32_t site = block > from ? blocks_read(block).site : 0;
         if (!site)
            continue;
         struct pin *pin = &by_site_group.items[tables_account(site)->site_group];
         pin->bytes += block - from - absent_in(whole_pages(from, block));
         pin->site = site;
         pin->blocks++;
      }
   }

   for (struct pin *pin = pins; pin < pins + LEDGER_MOST_PINS; pin++) {
      struct pin *largest = by_site_group.items;
      vector_foreach(&by_site_group, other)
         largest = other->bytes > largest->bytes ? other : largest;
      *pin = *largest;
      *largest = (struct pin){0};
   }
   vector_free(&by_site_group);
}
