#include "record/blocks.h"

#include <malloc.h>
#include <stdlib.h>

enum {
   WORD_SPAN = BLOCK_ALIGNMENT * 64,
   LEAF_BYTES = BLOCK_LEAF_WORDS * sizeof(uint64_t),
   LEAF_LIMIT = 1 << 14,
   NEIGHBOURHOOD = 1 << 20,
};

struct allocator blocks_allocator = {malloc, realloc, free, malloc_usable_size, false};
bool blocks_only_ralloc = true;
const char *_Atomic blocks_hidden;
block_word *_Atomic blocks_leaves[BLOCK_LEAVES];

/* The leaves that exist, in no order. There are few, while blocks_leaves is huge. */
static uint32_t used_leaves[LEAF_LIMIT];
static atomic_uint used_leaf_count;

__attribute__((noinline)) void
blocks_drop_freed(uintptr_t start)
{
   blocks_set_live(blocks_word(start), start, false, false);
   if (!blocks_hidden)
      blocks_hidden = "Some blocks were freed by calls that irmem could not see, and still count "
                      "towards the peak.";
}

void
blocks_forget(void)
{
   for (; used_leaf_count; used_leaf_count--)
      blocks_leaves[used_leaves[used_leaf_count - 1]] = NULL;
}

__attribute__((noinline)) block_word *
blocks_add_leaf(uintptr_t address)
{
   uint64_t index = (uint64_t)address >> BLOCK_LEAF_SHIFT;
   if (index >= BLOCK_LEAVES || used_leaf_count >= LEAF_LIMIT / 2)
      return NULL;

   block_word *leaf = memory_alloc(LEAF_BYTES), *none = NULL;
   if (!leaf)
      return NULL;
   /* A heap that has grown into the leaf is likely to fill it. Each page would fault twice. */
   if (address % (1 << BLOCK_LEAF_SHIFT) < NEIGHBOURHOOD &&
       blocks_previous(address - NEIGHBOURHOOD, NEIGHBOURHOOD))
      memory_populate((void *)leaf, LEAF_BYTES);
   if (atomic_compare_exchange_strong(&blocks_leaves[index], &none, leaf))
      used_leaves[used_leaf_count++] = index;
   else
      memory_free((void *)leaf, LEAF_BYTES);
   return blocks_word(address);
}

uintptr_t
blocks_previous(uintptr_t address, size_t reach)
{
   uint64_t mask = blocks_bit(address) * 2 - 1;

   for (uintptr_t at = address / WORD_SPAN * WORD_SPAN; at && address - at <= reach + WORD_SPAN;
        at -= WORD_SPAN, mask = UINT64_MAX) {
      block_word *word = blocks_word(at);
      uint64_t bits = word ? atomic_load_explicit(word, memory_order_relaxed) & mask : 0;
      if (bits)
         return at + (uintptr_t)(63 - __builtin_clzll(bits)) * BLOCK_ALIGNMENT;
   }
   return 0;
}

/* The lowest address at or above `from` that has a leaf, or 0. */
static uintptr_t
next_mapped(uintptr_t from)
{
   if (blocks_word(from))
      return from;

   uintptr_t lowest = 0;
   for (unsigned i = 0; i < used_leaf_count; i++) {
      uintptr_t start = (uintptr_t)used_leaves[i] << BLOCK_LEAF_SHIFT;
      if (start > from && (!lowest || start < lowest))
         lowest = start;
   }
   return lowest;
}

size_t
blocks_list(uintptr_t from, uintptr_t *starts, size_t room)
{
   size_t count = 0;

   /* Past the last leaf of a 32-bit process, `at` wraps round to 0. */
   for (uintptr_t at = from; at && (at = next_mapped(at));) {
      uint64_t mask = ~(blocks_bit(at) - 1);
      const block_word *word = blocks_word(at);
      at -= at % WORD_SPAN;
      do {
         uint64_t bits = atomic_load_explicit(word++, memory_order_relaxed) & mask;
         for (; bits; bits &= bits - 1) {
            if (count == room)
               return count;
            starts[count++] = at + (uintptr_t)__builtin_ctzll(bits) * BLOCK_ALIGNMENT;
         }
         mask = UINT64_MAX;
         at += WORD_SPAN;
      } while (at % (1 << BLOCK_LEAF_SHIFT));
   }
   return count;
}
