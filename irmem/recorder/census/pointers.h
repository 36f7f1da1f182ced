/* The one scan for pointers, in the blocks of a whole graph and in the memory outside the heap.
 *
 * Any aligned word with an address in a block or at its end counts as a pointer to it. A tree that
 * has a summary is one node: a pointer into any of its blocks leads to its root, and the pointers
 * of its root are those of all its blocks.
 */
#ifndef IRMEM_RECORDER_CENSUS_POINTERS_H
#define IRMEM_RECORDER_CENSUS_POINTERS_H

#include "recorder/census/graph.h"
#include "recorder/census/mappings.h"

struct pointer_scan {
   const struct graph *graph;
   void (*visit)(struct pointer_scan *scan, uint32_t block, uintptr_t address);
   const bool *is_done;  /* NULL, or by a block's id: pointers to these are of no more interest */
   size_t trusted_size;  /* blocks up to this size are known to have no guard page */
   bool reads_unaligned; /* at every fourth byte */
   /* Empty, or how many watched ranges are in each area of the address space, modulo their count.
    * For the caller to free. */
   VECTOR(uint16_t) areas;
   /* NULL, or it takes the place of `visit`, and gets each word that is in `addresses` or at its
    * end. */
   void (*visit_address)(struct pointer_scan *scan, uintptr_t address);
   struct range addresses;

   /* For the roots. Of the calling thread's stack, only what is above `stack_top` counts. In a
    * forked child with no child of its own, only pages that it has written to can matter. */
   uintptr_t stack_top;
   bool only_exclusive_pages;
   /* NULL, or it narrows each mapping's range to the part that is wanted. */
   void (*narrow)(struct pointer_scan *scan, struct mapping *mapping);

   /* The scan sets these. `mapping` is the one being read, or NULL within the heap. */
   const struct mapping *mapping;
   bool in_allocator;
   bool is_incomplete; /* some memory that is in use could not be read */
};

/* Makes the scan far quicker, by limiting it to pointers into ranges of about that many bytes in
 * all. `change` is 1 to add a range, and -1 to take it away. Pointers near a range can still be
 * visited.
 */
void pointers_begin_watching(struct pointer_scan *scan, uint64_t bytes);
void pointers_watch(struct pointer_scan *scan, struct range range, int change);

/* What the program has stored in a block, without its ralloc header. Of a container only the live
 * objects are read, and of those not the plain nodes. */
void pointers_in_block(struct pointer_scan *scan, const struct object *block);

/* The same, but for a root with a summary only its own block, and so nothing inside the IR. */
void pointers_in_block_alone(struct pointer_scan *scan, const struct object *block);

/* Only the ralloc header, with its links. */
void pointers_in_header(struct pointer_scan *scan, const struct object *block);

/* All bytes of a live block after its header, whatever a decoder has made of them. */
void pointers_in_bytes(struct pointer_scan *scan, uintptr_t start, size_t size, size_t header);

/* Likewise each live block, in the graph or not, but those for which `is_done` is false. */
void pointers_in_done_blocks(struct pointer_scan *scan);

/* The innermost frames of the calling thread, from `stack_top`. */
void pointers_in_latest_frames(struct pointer_scan *scan);

/* Data segments, stacks, thread-local storage and whatever the program has mapped itself, also
 * where it has made that unreadable. Never a device's memory, nor irmem's own. */
void pointers_in_roots(struct pointer_scan *scan);

#endif
