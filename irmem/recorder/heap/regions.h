/* Named sections of the program's code, and its counters. A region is known by its place and by
 * the region around it, so the regions of a run form a tree. */
#ifndef IRMEM_RECORDER_STACKS_REGIONS_H
#define IRMEM_RECORDER_STACKS_REGIONS_H

#include "recorder/stacks/tables.h"

/* Regions nested more deeply are part of the one around them. */
enum {
   REGION_DEPTH_LIMIT = 64
};

/* Its name and place are in the ledger, under the same id. */
struct region_figures {
   uint32_t parent;
   uint64_t calls, allocations, bytes, peak;
   int64_t kept;
};

struct region_counter {
   const char *name, *file;
   unsigned line;
   uint32_t region;
   uint64_t calls, sum; /* the sum wraps, and is read as signed */
};

struct open_regions {
   uint32_t current;
   int depth;
   int64_t high; /* the thread's highest net bytes since it entered `current` */
   struct open_region {
      uint32_t id;
      int64_t net_at_entry, outer_high;
      int64_t net_counted; /* this and the thread's totals, as far as `id` has been given them */
      uint64_t allocations_counted, bytes_counted;
   } open[REGION_DEPTH_LIMIT];
};

struct thread;

extern struct pool regions_all, regions_counters;

static inline struct region_figures *
regions_get(uint32_t id)
{
   return pool_item(&regions_all, id, sizeof(struct region_figures));
}

static inline struct region_counter *
regions_counter(uint32_t id)
{
   return pool_item(&regions_counters, id, sizeof(struct region_counter));
}

/* These three need the thread's lock. They return false when memory runs out. */
bool regions_enter(struct thread *thread, const char *name, const irmem_place *place);
bool regions_count(struct thread *thread, const char *name, int64_t amount,
                   const irmem_place *place);
/* Leaves regions until `depth` are open: more than one, if longjmp skipped some. */
void regions_leave(struct thread *thread, int depth);

/* Counts what has happened so far in the regions that are still open. Threads must be stopped. */
void regions_hand_in(struct thread *thread);

#endif
