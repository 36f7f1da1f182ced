/* A hash table of the ids of a table's items. It keeps no keys, so an item takes 5 to 11 bytes in
 * it, and a compiler such as LLVM has millions of stacks.
 *
 * All-zero is an empty one. One thread may add to it while others search it, and they may then miss
 * an item that is there. */
#ifndef IRMEM_RECORDER_STACKS_ID_INDEX_H
#define IRMEM_RECORDER_STACKS_ID_INDEX_H

#include "shared/base/containers.h"

struct id_index {
   /* A slot has an id, below a few bits of its item's hash. Each generation has twice the slots of
    * the one before, whose addresses stay valid for a search that is under way. */
   _Atomic uint32_t *slots[POOL_ID_BITS];
   atomic_uint generation;
   size_t count;
};

/* The hash of an item is its identity: see hash_add(). */
typedef uint64_t id_hasher(uint32_t id);

/* The id of the item with that hash, or 0. */
uint32_t id_index_find(const struct id_index *index, id_hasher *hash_of, uint64_t hash);

/* For an item that is not in it. False when memory runs out. */
bool id_index_add(struct id_index *index, id_hasher *hash_of, uint32_t id);

/* Saves its memory, after which any item may be missed. */
void id_index_discard(struct id_index *index);

#endif
