/* What a census has found in a finished tree of IR, kept so that no later census decodes it again.
 *
 * A summary lists the tree's blocks, and has their rows and what the rules claimed in them. A whole
 * census first checks it against a checksum of the blocks, so any change by any thread is noticed.
 * If it holds, the graph gets only the tree's root and the root's strings. The root is marked
 * OBJECT_SUMMARIZED, and stands for all the rest. Everything here needs state_lock.
 */
#ifndef IRMEM_RECORDER_CENSUS_SUMMARIES_H
#define IRMEM_RECORDER_CENSUS_SUMMARIES_H

#include "recorder/census/object.h"
#include "recorder/census/units.h"
#include "shared/base/containers.h"

enum {
   SUMMARY_LARGEST_BLOCK = (1 << 19) - 8
};

/* A part of a block. */
struct summary_range {
   uint64_t start : 48;
   uint64_t words : 16;
};

struct summary_row {
   uint32_t site, count, bytes;
   uint16_t type;
   bool is_ralloc, is_name;
};

struct summary_claim {
   uint32_t example : 24; /* see recorder/rules/path.h */
   uint32_t rule : 7;
   uint32_t count : 1;
   uint32_t bytes, resident_bytes, used_bytes;
};

struct summary {
   uintptr_t root;
   uint32_t root_header; /* in bytes */
   uint32_t decoder_revision, fields_found;
   uint16_t root_type;
   uint8_t root_roles;
   uint8_t ir; /* 0 for the builtin function library */
   bool shared_stacks, has_untyped;
   uint64_t blocks_checksum, contents_checksum;

   /* Of the blocks that the root stands for. `unclaimed` is what no claim below has, less the empty
    * room of containers. */
   uint64_t bytes, resident_bytes, overhead_bytes, unclaimed_bytes, unclaimed_resident_bytes;

   /* `blocks` has the part of each block that its decoding depends on. Pointers to other trees can
    * be anywhere in the first `single_count` blocks, and in `container_parts` of the rest. */
   uint32_t block_count, single_count, part_count, row_count, claim_count;
   struct summary_range *blocks, *container_parts;
   struct summary_row *rows;
   struct summary_claim *claims;
};

/* A decoder adds to this when it finds a field that it did not know. That can only give types to
 * what had none, so it outdates fewer summaries than a new `decoder_revision` does. */
extern uint32_t summaries_fields_found;

/* The same by kind of IR, for a field of its nodes. Trees of another kind have no such node. */
extern uint32_t summaries_node_fields_found[IR_KIND_LIMIT];

static inline uint32_t
summaries_fields_of(uint8_t ir)
{
   return summaries_fields_found + summaries_node_fields_found[ir];
}

/* For a pass through the ranges that has come to `index`: asks for what it will read next. */
void summaries_prefetch(const struct summary_range *ranges, uint32_t index, uint32_t count);

/* Keeps a copy of the summary and its arrays, with their checksums, in place of any for that root.
 */
void summaries_add(const struct summary *summary);

/* Drops those whose root is gone, and those that the decoders have outdated. Returns how many
 * blocks the rest stand for. The second does so whenever their number has doubled. No graph may be
 * using any. */
uint64_t summaries_sweep(uint32_t decoder_revision);
void summaries_sweep_if_due(uint32_t decoder_revision);

/* Calls `use` for each that still holds, and drops the others. All threads must be stopped. */
void summaries_verify(void (*use)(void *data, const struct summary *summary), void *data);

#endif
