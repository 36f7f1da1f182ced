/* From an address to the only block of a graph that could cover it. The recorder's map of blocks
 * does most of the work. */
#ifndef IRMEM_RECORDER_CENSUS_BLOCK_INDEX_H
#define IRMEM_RECORDER_CENSUS_BLOCK_INDEX_H

#include "shared/base/containers.h"

/* A run of pages with blocks close together. It ends at the start of its last block. */
struct stretch {
   uintptr_t start, end;
   size_t first_page, last_size;
   uint32_t last_rank;
};

struct block_index {
   struct range extent; /* no block is outside it */

   /* For a whole graph. An address's rank is the number of live blocks that start at or below it.
    * For each page of a stretch, `pages` has how many start below the page. */
   VECTOR(struct stretch) stretches;
   id_list pages, ids_by_rank;
   struct stretch widest;

   /* In any other graph, blocks are known by their starts. */
   struct map ids;
   size_t reach; /* how far below an address its block can start */
};

/* For a whole graph: gives ranks to the blocks that are live now, and returns how many there are.
 * The caller fills in `ids_by_rank`, and calls block_index_find_ends() once it has dropped any
 * block that cannot be read. */
uint32_t block_index_rank_all(struct block_index *index);
void block_index_find_ends(struct block_index *index);
uint32_t block_index_rank(const struct block_index *index, uintptr_t address);

/* For any other graph: adds a block, in any order. */
void block_index_add_any(struct block_index *index, uint32_t id, struct range block);

/* 0 if there is none. */
uint32_t block_index_find(const struct block_index *index, uintptr_t address);

void block_index_free(struct block_index *index);

#endif
