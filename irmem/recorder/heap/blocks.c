#include "recorder/heap/blocks.h"

#include <malloc.h>
#include <stdlib.h>

enum {
   WORD_SPAN = BLOCK_ALIGNMENT * 64,
   LEAF_BYTES = BLOCK_LEAF_WORDS * sizeof(uint64_t),
   LEAF_LIMIT = 1 << 13,
   NEIGHBOURHOOD = 1 << 20,
};

struct allocator blocks_allocator = {malloc, realloc, free, malloc_usable_size, false};
uint64_t blocks_salt;
block_word *_Atomic blocks_leaves[BLOCK_LEAVES];

/* The leaves that exist, in no order. There are few, while blocks_leaves is huge. */
static uint32_t used_leaves[LEAF_LIMIT];
static unsigned used_leaf_count;

void
blocks_drop_freed(uintptr_t start)
{
   blocks_set_live(blocks_word(start), start, false);
   blocks_note_unseen_free();
}

__attribute__((noinline)) void
blocks_note_unseen_free(void)
{
   if (!state_hidden_calls)
      state_hidden_calls =
         "Some blocks were freed by calls that irmem could not see, and still count "
         "towards the peak.";
}

void
blocks_forget(void)
{
   blocks_salt = hash_add(blocks_salt, 1);
   for (; used_leaf_count; used_leaf_count--)
      blocks_leaves[used_leaves[used_leaf_count - 1]] = NULL;
}

static void
add_leaf(uint32_t index, bool is_likely_to_fill)
{
   block_word *leaf = used_leaf_count < LEAF_LIMIT ? memory_alloc(LEAF_BYTES) : NULL;
   if (!leaf)
      return;

   /* Each page would fault twice. */
   if (is_likely_to_fill)
      memory_populate((void *)leaf, LEAF_BYTES);
   used_leaves[used_leaf_count++] = index;
   blocks_leaves[index] = leaf;
}

__attribute__((noinline)) block_word *
blocks_add_leaf(uintptr_t address)
{
   const uint64_t index = (uint64_t)address >> BLOCK_LEAF_SHIFT;
   if (index >= BLOCK_LEAVES) {
      state_fail("this malloc tags its pointers, as glibc's does with glibc.mem.tagging in "
                 "GLIBC_TUNABLES, or uses addresses of more than 48 bits");
      return NULL;
   }

   const bool has_grown_into_it = address % (1 << BLOCK_LEAF_SHIFT) < NEIGHBOURHOOD &&
                                  blocks_previous(address - NEIGHBOURHOOD, NEIGHBOURHOOD);
   add_leaf(index, has_grown_into_it);
   return blocks_word(address);
}

uintptr_t
blocks_previous(uintptr_t address, size_t reach)
{
   uint64_t mask = blocks_bit(address) * 2 - 1;
   const block_word *word = blocks_word(address);

   for (uintptr_t at = address / WORD_SPAN * WORD_SPAN; at && address - at <= reach + WORD_SPAN;
        at -= WORD_SPAN, mask = UINT64_MAX) {
      const uint64_t bits = word ? atomic_load_explicit(word, memory_order_relaxed) & mask : 0;
      if (bits)
         return at + (uintptr_t)(63 - __builtin_clzll(bits)) * BLOCK_ALIGNMENT;
      word = likely(word && at % (1 << BLOCK_LEAF_SHIFT)) ? word - 1 : blocks_word(at - WORD_SPAN);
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
      for (const block_word *end = word + (BLOCK_LEAF_WORDS - at / WORD_SPAN % BLOCK_LEAF_WORDS);
           word < end; word++, at += WORD_SPAN, mask = UINT64_MAX) {
         for (uint64_t bits = atomic_load_explicit(word, memory_order_relaxed) & mask;
              unlikely(bits); bits &= bits - 1) {
            if (count == room)
               return count;
            starts[count++] = at + (uintptr_t)__builtin_ctzll(bits) * BLOCK_ALIGNMENT;
         }
      }
   }
   return count;
}
