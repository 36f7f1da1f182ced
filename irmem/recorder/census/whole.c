#include "recorder/census/whole.h"

#include "recorder/census/mappings.h"
#include "shared/base/system.h"

enum {
   BATCH = 2048,
   LOOK_AHEAD = 32,
   PREVIOUS_IN_USE = 1, /* in the word that glibc keeps in front of a block */
};

/* A program can make the start of a live block unreadable, but not glibc's word in front of it. */
static bool
could_hold_blocks(const struct mapping *mapping)
{
   return mapping->is_readable || !blocks_allocator.has_size_words;
}

static void
drop_blocks_between(uintptr_t start, uintptr_t end)
{
   const uintptr_t first_read = blocks_allocator.has_size_words ? BLOCK_ALIGNMENT : 0;

   for (uintptr_t block;
        start < end && blocks_list(start + first_read, &block, 1) && block - first_read < end;)
      blocks_drop_freed(block);
}

/* This comes first, since a decoder reads blocks that are not loaded yet. */
static void
drop_unmapped_blocks(const struct mappings *mappings)
{
   uintptr_t end = SMALLEST_PAGE;

   vector_foreach(&mappings->all, mapping) {
      if (could_hold_blocks(mapping)) {
         drop_blocks_between(end, mapping->range.start);
         end = mapping->range.end;
      }
   }
}

static bool
can_read(const struct mappings *mappings, uintptr_t known, uintptr_t address)
{
   if (likely(known / SMALLEST_PAGE == address / SMALLEST_PAGE) || !mappings->all.count)
      return true;
   const struct mapping *mapping = mappings_find(mappings, address);
   return mapping && mapping->is_readable;
}

/* A tail is damaged when the program overruns the block, and also when glibc takes the block back.
 * Then it notes in the next block that this one is free. */
static bool
was_overrun(const struct mappings *mappings, const struct block *block, uintptr_t next_start)
{
   const uintptr_t end = block->start + block->usable;

   if (blocks_hidden || end > next_start)
      return false;
   if (!blocks_allocator.has_size_words || !blocks_size_by_word(block->start))
      return true;
   return can_read(mappings, end - 1, end) && *(const size_t *)end & PREVIOUS_IN_USE;
}

/* False if there is no such block any more. */
static bool
read_block(const struct mappings *mappings, uintptr_t previous_end, const uintptr_t starts[2],
           struct block *block)
{
   const uintptr_t start = starts[0], usable = blocks_usable_size(start);

   if (unlikely(start < previous_end || usable <= BLOCK_TAIL || start + usable < start ||
                !can_read(mappings, start - 1, start + usable - 1)))
      return false;
   *block = blocks_read(start);
   return likely(block->site) || was_overrun(mappings, block, starts[1]);
}

void
whole_visit(void (*visit)(void *data, const struct block *block), void *data)
{
   static uintptr_t starts[BATCH + LOOK_AHEAD + 1];
   struct mappings mappings;
   uintptr_t previous_end = 0;

   mappings_read(&mappings);
   drop_unmapped_blocks(&mappings);
   for (uintptr_t from = BLOCK_ALIGNMENT; from != UINTPTR_MAX;) {
      const size_t count = blocks_list(from, starts, BATCH + LOOK_AHEAD);
      size_t i = 0;

      starts[count] = UINTPTR_MAX;
      for (; i < count && i < BATCH; i++) {
         /* A block's tail is most often just in front of the next one. */
         __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] - 16));
         __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] + 24));
         __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] + 72));

         struct block block;
         if (read_block(&mappings, previous_end, &starts[i], &block)) {
            previous_end = block.start + block.size;
            visit(data, &block);
         } else {
            blocks_drop_freed(starts[i]);
         }
      }
      from = starts[i];
   }
   mappings_free(&mappings);
}
