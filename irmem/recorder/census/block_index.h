/* From an address to the only block of a graph that could cover it. The recorder's map of blocks
 * does most of the work. */
#ifndef IRMEM_RECORDER_CENSUS_BLOCK_INDEX_H
#define IRMEM_RECORDER_CENSUS_BLOCK_INDEX_H

#include "shared/base/containers.h"

/* A run of pages with blocks close together. */
struct stretch {
   uintptr_t start, end;
   size_t first_page;
};

struct block_index {
   /* With all blocks, an id is the number of blocks up to the address. For each page of a stretch,
    * `pages` has how many start below it. */
   VECTOR(struct stretch) stretches;
   id_list pages;
   struct stretch widest;

   /* With only some, they are known by their starts. */
   struct map ids;
   struct range extent;
   size_t reach; /* how far below an address its block can start */
};

/* Each block of the heap, by rising address. */
void block_index_add_next(struct block_index *index, uint32_t id, struct range block);

/* Or else any blocks, in any order. */
void block_index_add_any(struct block_index *index, uint32_t id, struct range block);

/* 0 if there is none. */
uint32_t block_index_find(const struct block_index *index, uintptr_t address);

void block_index_free(struct block_index *index);

#endif
