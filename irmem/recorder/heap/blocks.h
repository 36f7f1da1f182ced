/* The live blocks of the heap.
 *
 * A bitmap with a bit for each 16 bytes of address space says where recorded blocks start, and so
 * lists them in address order. Only the fold writes it: see events.h for when it is current. Each
 * block is allocated BLOCK_TAIL bytes longer than the program asked,
 * and the last bytes that malloc says are usable hold its size and site:
 *
 *    | the program's bytes | slack | carvings | size | guard, slack, site, flags, check |
 *
 * `size` is there only when the slack does not fit a byte or the block has carvings. Nothing reads
 * the guard byte, so that overrunning a block by one does no damage; the check bits catch the rest.
 */
#ifndef IRMEM_RECORDER_HEAP_BLOCKS_H
#define IRMEM_RECORDER_HEAP_BLOCKS_H

#include "recorder/heap/carvings.h"
#include "recorder/state/state.h"

#include <string.h>

enum {
   BLOCK_TAIL = 8,
   BLOCK_CARVED_TAIL = 24,

   BLOCK_ALIGNMENT = 16,
   BLOCK_LEAF_SHIFT = 27,
   BLOCK_LEAF_WORDS = (1 << BLOCK_LEAF_SHIFT) / BLOCK_ALIGNMENT / 64,
   BLOCK_LEAVES = 1 << ((sizeof(void *) == 8 ? 48 : 32) - BLOCK_LEAF_SHIFT),

   TAIL_LONG_SLACK = 255,
   TAIL_SITE_SHIFT = 16,
   TAIL_SITE_MASK = (1 << POOL_ID_BITS) - 1,
   TAIL_CARVED_SHIFT = 42,
   TAIL_CHECK_SHIFT = 43,
};

/* The malloc that the blocks come from. */
struct allocator {
   void *(*malloc)(size_t size);
   void *(*realloc)(void *block, size_t size);
   void (*free)(void *block);
   size_t (*usable_size)(void *block);
   bool has_size_words; /* see blocks_usable_size() */
};

struct block {
   uintptr_t start;
   size_t size;               /* as asked for */
   size_t usable;             /* as malloc gave it, with the tail */
   uint32_t site;             /* 0 if the program overwrote the tail: `size` is then a bound */
   struct carvings *carvings; /* of a linear buffer or gc slab from libralloc */
};

typedef _Atomic uint64_t block_word;

extern struct allocator blocks_allocator;

/* Goes into the check bits, so that the tails which a forked child inherits are not valid in it. */
extern uint64_t blocks_salt;

extern block_word *_Atomic blocks_leaves[BLOCK_LEAVES];

/* The bitmap's word for an address, or NULL if nothing was ever recorded near it. */
static inline block_word *
blocks_word(uintptr_t address)
{
   uint64_t leaf_index = (uint64_t)address >> BLOCK_LEAF_SHIFT;
   if (unlikely(leaf_index >= BLOCK_LEAVES))
      return NULL;
   block_word *leaf = atomic_load_explicit(&blocks_leaves[leaf_index], memory_order_acquire);
   return leaf ? &leaf[address / BLOCK_ALIGNMENT / 64 % BLOCK_LEAF_WORDS] : NULL;
}

static inline uint64_t
blocks_bit(uintptr_t address)
{
   return (uint64_t)1 << (address / BLOCK_ALIGNMENT % 64);
}

static inline bool
blocks_is_live(uintptr_t start)
{
   block_word *word = blocks_word(start);
   return word && start % BLOCK_ALIGNMENT == 0 &&
          (atomic_load_explicit(word, memory_order_relaxed) & blocks_bit(start));
}

/* glibc keeps a block's size in the word before it, with that word counted in and three flags.
 * 0 for a block that has a mapping of its own. */
static inline size_t
blocks_size_by_word(uintptr_t start)
{
   enum {
      FLAGS = 7,
      IS_MAPPED = 2
   };
   const size_t word = __atomic_load_n((const size_t *)start - 1, __ATOMIC_RELAXED);

   return unlikely(word & IS_MAPPED) ? 0 : (word & ~(size_t)FLAGS) - sizeof(word);
}

/* Spares each allocation and each free a call into malloc. */
static inline size_t
blocks_usable_size(uintptr_t start)
{
   const size_t size = likely(blocks_allocator.has_size_words) ? blocks_size_by_word(start) : 0;
   return likely(size) ? size : blocks_allocator.usable_size((void *)start);
}

/* `more` is what the tail has besides its last word. */
static inline uint64_t
blocks_check_bits(uintptr_t start, uint64_t fields, uint64_t more)
{
   return ((fields << 13 ^ blocks_salt ^ start ^ more) * 0x9e3779b97f4a7c15) >> TAIL_CHECK_SHIFT;
}

static inline void
blocks_write_tail(const struct block *block)
{
   char *end = (char *)block->start + block->usable;
   uint64_t slack = block->usable - BLOCK_TAIL - block->size;
   uint64_t fields = (uint64_t)block->site << TAIL_SITE_SHIFT, more = 0;

   if (unlikely(slack >= TAIL_LONG_SLACK || block->carvings)) {
      slack = TAIL_LONG_SLACK;
      more = block->size ^ (uint64_t)(uintptr_t)block->carvings << 7;
      memcpy(end - 16, &(size_t){block->size}, sizeof(size_t));
      if (block->carvings) {
         memcpy(end - 24, &(void *){block->carvings}, sizeof(void *));
         fields |= (uint64_t)1 << TAIL_CARVED_SHIFT;
      }
   }
   fields |= slack << 8;
   fields |= blocks_check_bits(block->start, fields, more) << TAIL_CHECK_SHIFT;
   memcpy(end - 8, &fields, sizeof(fields));
}

/* Makes the tail invalid, so that it is not taken for that of a later block which irmem has not
 * seen.
 */
static inline void
blocks_erase_tail(const struct block *block)
{
   memcpy((char *)block->start + block->usable - BLOCK_TAIL, &(uint64_t){0}, BLOCK_TAIL);
}

static inline uintptr_t
blocks_load_word(const char *at)
{
   uintptr_t word;
   memcpy(&word, at, sizeof(word));
   return word;
}

/* Of any block of the allocator's with at least BLOCK_TAIL usable bytes. */
static inline struct block
blocks_read_tail(uintptr_t start, size_t usable)
{
   struct block block = {.start = start, .usable = usable};
   const char *end = (const char *)start + block.usable;
   uint64_t tail;
   memcpy(&tail, end - 8, sizeof(tail));

   uint64_t fields = tail & (((uint64_t)1 << TAIL_CHECK_SHIFT) - 256);
   size_t slack = fields >> 8 & 255;
   uint64_t more = 0;
   block.size = block.usable - BLOCK_TAIL - slack;
   if (unlikely(slack == TAIL_LONG_SLACK) && block.usable >= BLOCK_CARVED_TAIL) {
      block.size = blocks_load_word(end - 16);
      if (fields >> TAIL_CARVED_SHIFT & 1)
         block.carvings = (struct carvings *)blocks_load_word(end - 24);
      more = block.size ^ (uint64_t)(uintptr_t)block.carvings << 7;
   }
   block.site = fields >> TAIL_SITE_SHIFT & TAIL_SITE_MASK;

   if (unlikely(tail >> TAIL_CHECK_SHIFT != blocks_check_bits(start, fields, more) ||
                block.size > block.usable))
      return (struct block){
         .start = start, .size = block.usable - BLOCK_TAIL, .usable = block.usable};
   return block;
}

/* `start` must be live. */
static inline struct block
blocks_read(uintptr_t start)
{
   return blocks_read_tail(start, blocks_usable_size(start));
}

/* What malloc adds to it: without irmem's tail, and with the word that is kept in front. */
static inline size_t
blocks_overhead(const struct block *block)
{
   return block->usable - block->size - BLOCK_TAIL + sizeof(size_t);
}

/* For a block that has turned out to be freed already. */
void blocks_drop_freed(uintptr_t start);
void blocks_note_unseen_free(void);

/* Forgets all blocks, in a forked child. */
void blocks_forget(void);

/* Maps the part of the bitmap for an address. NULL if that cannot be done. */
block_word *blocks_add_leaf(uintptr_t address);

/* Returns whether it was live. Needs events_lock(). */
static inline bool
blocks_set_live(block_word *word, uintptr_t start, bool is_live)
{
   const uint64_t bit = blocks_bit(start), old = atomic_load_explicit(word, memory_order_relaxed);

   atomic_store_explicit(word, is_live ? old | bit : old & ~bit, memory_order_relaxed);
   return old & bit;
}

/* The start of the nearest live block at or below an address, within `reach` bytes, or 0. */
uintptr_t blocks_previous(uintptr_t address, size_t reach);

/* Lists live blocks in address order: fills `starts` with up to `room` of those at or above `from`,
 * which is not 0, and returns how many. All threads must be stopped. */
size_t blocks_list(uintptr_t from, uintptr_t *starts, size_t room);

#endif
