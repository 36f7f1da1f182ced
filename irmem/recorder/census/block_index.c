#include "recorder/census/block_index.h"

#include "recorder/heap/blocks.h"
#include "shared/base/must.h"

enum {
   PAGE_SHIFT = 11,
   PAGE_WORDS = (1 << PAGE_SHIFT) / BLOCK_ALIGNMENT / 64, /* in the map of blocks */
   STRETCH_GAP = 1 << 20, /* blocks that are further apart start a new stretch */
   FURTHEST_REACH = 1 << 16,
   BATCH = 256,
};

static void
count_block(struct block_index *index, uintptr_t start, uint32_t rank)
{
   if (!index->stretches.count ||
       start - index->stretches.items[index->stretches.count - 1].end > STRETCH_GAP)
      *must(vector_push(&index->stretches)) = (struct stretch){
         .start = start >> PAGE_SHIFT << PAGE_SHIFT, .first_page = index->pages.count};

   struct stretch *stretch = &index->stretches.items[index->stretches.count - 1];
   while (index->pages.count <= stretch->first_page + ((start - stretch->start) >> PAGE_SHIFT))
      *must(vector_push(&index->pages)) = rank - 1;
   stretch->end = start;
   stretch->last_rank = rank;
}

uint32_t
block_index_rank_all(struct block_index *index)
{
   static uintptr_t starts[BATCH];
   uint32_t rank = 0;

   index->stretches.count = index->pages.count = 0;
   for (size_t from = BLOCK_ALIGNMENT, count; (count = blocks_list(from, starts, BATCH));
        from = starts[count - 1] + BLOCK_ALIGNMENT) {
      for (size_t i = 0; i < count; i++)
         count_block(index, starts[i], ++rank);
   }
   index->widest = (struct stretch){.start = UINTPTR_MAX, .end = UINTPTR_MAX};
   vector_foreach(&index->stretches, stretch) {
      if (stretch->end - stretch->start >= index->widest.end - index->widest.start)
         index->widest = *stretch;
   }
   must(vector_reserve(&index->ids_by_rank, (size_t)rank + 1));
   return rank;
}

void
block_index_add_any(struct block_index *index, uint32_t id, struct range block)
{
   const size_t size = block.end - block.start;

   *must(map_at(&index->ids, block.start)) = id;
   if (id == 1 || block.start < index->extent.start)
      index->extent.start = block.start;
   if (block.end > index->extent.end)
      index->extent.end = block.end;
   if (size > index->reach)
      index->reach = size < FURTHEST_REACH ? size : FURTHEST_REACH;
}

/* The set bits of each byte. Not every x86-64 has an instruction that counts them. */
static uint64_t
count_bits_by_byte(uint64_t bits)
{
   bits -= bits >> 1 & 0x5555555555555555;
   bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
   return (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f;
}

/* How many blocks start in the address's page, at or below it. */
static unsigned
count_in_page(uintptr_t address)
{
   _Static_assert(PAGE_WORDS == 2, "there is at most one word before the address's own");
   const block_word *own = blocks_word(address);
   if (!own)
      return 0;

   const uint64_t is_second = address / BLOCK_ALIGNMENT / 64 % PAGE_WORDS;
   const uint64_t sums = count_bits_by_byte(*own & (blocks_bit(address) * 2 - 1)) +
                         count_bits_by_byte(*(own - is_second) & -is_second);
   return sums * 0x0101010101010101 >> 56;
}

/* The last one that starts at or below the address, or else the first. */
static const struct stretch *
find_stretch(const struct block_index *index, uintptr_t address)
{
   const struct stretch *stretch = &index->widest;

   if (unlikely(address - stretch->start > stretch->end - stretch->start)) {
      stretch = index->stretches.items;
      for (size_t count = index->stretches.count; count > 1; count -= count / 2)
         stretch += stretch[count / 2].start <= address ? count / 2 : 0;
   }
   return stretch;
}

static uint32_t
rank_in(const struct block_index *index, const struct stretch *stretch, uintptr_t address)
{
   if (address - stretch->start > stretch->end - stretch->start)
      return address > stretch->end ? stretch->last_rank : 0;
   return index->pages.items[stretch->first_page + ((address - stretch->start) >> PAGE_SHIFT)] +
          count_in_page(address);
}

uint32_t
block_index_rank(const struct block_index *index, uintptr_t address)
{
   return index->stretches.count ? rank_in(index, find_stretch(index, address), address) : 0;
}

void
block_index_find_ends(struct block_index *index)
{
   vector_foreach(&index->stretches, stretch) {
      stretch->last_size = blocks_read(stretch->end).size;
      index->extent =
         (struct range){index->stretches.items[0].start, stretch->end + stretch->last_size};
   }
}

uint32_t
block_index_find(const struct block_index *index, uintptr_t address)
{
   if (index->stretches.count) {
      const struct stretch *stretch = find_stretch(index, address);
      return address > stretch->end + stretch->last_size
                ? 0
                : index->ids_by_rank.items[rank_in(index, stretch, address)];
   }
   if (address - index->extent.start > index->extent.end - index->extent.start)
      return 0;
   const uintptr_t start = blocks_previous(address, index->reach);
   return start ? map_get(&index->ids, start) : 0;
}

void
block_index_free(struct block_index *index)
{
   vector_free(&index->stretches);
   vector_free(&index->pages);
   vector_free(&index->ids_by_rank);
   map_free(&index->ids);
}
