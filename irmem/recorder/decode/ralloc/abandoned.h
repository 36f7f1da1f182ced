/* Finds the ralloc blocks that only ralloc's own links lead to. It needs no type or symbol.
 *
 * A suspect is cleared by a pointer to it, or to a block below it, from anything but another
 * suspect. Stale pointers clear blocks too, so what is left is a lower bound.
 */
#ifndef IRMEM_RECORDER_DECODE_RALLOC_ABANDONED_H
#define IRMEM_RECORDER_DECODE_RALLOC_ABANDONED_H

#include "recorder/census/pointers.h"

struct abandoned_search {
   struct pointer_scan scan;
   id_list suspects;       /* blocks; each function below leaves those that are not cleared */
   VECTOR(bool) is_needed; /* by a block's id */
   id_list cleared;        /* whose own pointers are yet to be followed */
   struct map held_by_destructor; /* how many suspects with each one were cleared */
   uint64_t bytes;                /* of the suspects */
   uint64_t negligible_bytes;
   bool is_in_stack, has_read_graph;
};

/* Suspects each child in a ralloc tree that `is_judged` accepts, and follows the pointers in the
 * graph and in the calling thread's frames. That is cheap, and proves nothing yet. No other thread
 * may be at work on those blocks. The caller is inside snapshot_with_world_stopped() or the like.
 * Reading ends as soon as the suspects come to no more than `negligible_bytes`. */
void abandoned_begin(struct abandoned_search *search, struct graph *graph,
                     bool (*is_judged)(const struct object *block, void *data), void *data,
                     uint64_t negligible_bytes);

/* Follows the pointers in the rest of the process, which is costly. The suspects that are left are
 * abandoned, and none are if they would be negligible. False if some memory could not be read. */
bool abandoned_prove(struct abandoned_search *search);

/* The highest abandoned block at or above this one. */
struct object *abandoned_head(const struct abandoned_search *search, uint32_t id);

void abandoned_free(struct abandoned_search *search);

/* Only the tests' build of the library has these, from tests/checked/. With IR_MEM_POISON, the
 * second overwrites what is abandoned, and every compile is looked at whatever that costs. */
bool abandoned_is_poisoned(void);
void abandoned_poison(const struct abandoned_search *search);

#endif
