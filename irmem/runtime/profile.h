/* The records of a profile, as docs/profile-format.md describes them. But for the header and the
 * end, they are written while all threads are stopped. */
#ifndef IRMEM_RUNTIME_PROFILE_H
#define IRMEM_RUNTIME_PROFILE_H

#include "census/rows.h"
#include "check/check.h"
#include "runtime/output.h"

struct profile {
   struct output output;
   unsigned snapshots;
   /* How much of each table is in the file. */
   uint32_t modules, frames, stacks, regions, sites, types, owner_kinds;
   uint64_t units_revision;
   uint64_t allocations_in_totals;
};

/* Of a forked child. */
struct profile_parent {
   pid_t pid;
   uint64_t heap_bytes; /* that the child has inherited */
};

extern struct profile_parent profile_parent;

struct run_totals {
   uint64_t allocations, allocated_bytes, peak_bytes;
};

struct profile_snapshot {
   const char *reason, *label;
   bool is_of_run; /* and not of one assertion's subject */
   bool at_rest, resident_known;
   unsigned shaders;
   const struct graph *graph;
   const struct rows *rows;
   const struct findings *findings;
};

struct run_totals profile_run_totals(void);

void profile_write_header(struct profile *profile);

/* With the definitions that it needs. */
void profile_write_snapshot(struct profile *profile, const struct profile_snapshot *snapshot);

/* After a snapshot, which has defined all that this refers to. */
void profile_write_totals(struct profile *profile);

/* `failure` is NULL, or why the profile is incomplete. */
void profile_write_end(struct profile *profile, const char *failure);

/* Used by the above. */
void profile_write_definitions(struct profile *profile);

#endif
