/* The timeline's points, which the fold adds at equal steps of work. Whenever there are too many,
 * each two become one and the step doubles, so a run of any length has several hundred. All of this
 * needs events_lock(). */
#ifndef IRMEM_RECORDER_HEAP_TIMELINE_H
#define IRMEM_RECORDER_HEAP_TIMELINE_H

#include "recorder/stacks/site_groups.h"

/* The stretch of the run since the last point. */
extern struct timeline_stretch {
   uint64_t low, high; /* of the heap */
   int64_t work_left;  /* until the next */
} timeline_stretch;

/* These do nothing while another thread has tables_lock. The first is for the end of a batch, and
 * adds a point if one is due. */
void timeline_count_work(uint64_t work, struct ledger_moment now);
void timeline_add_point(struct ledger_moment now);

/* `heap_bytes` is as the event has left it. */
static inline void
timeline_note_allocation(const struct account *account, uint64_t size, uint64_t heap_bytes)
{
   site_groups_get(account->site_group)->bytes += size;
   timeline_stretch.high = heap_bytes > timeline_stretch.high ? heap_bytes : timeline_stretch.high;
}

static inline void
timeline_note_free(const struct account *account, uint64_t size, uint64_t heap_bytes)
{
   site_groups_get(account->site_group)->bytes -= size;
   timeline_stretch.low = heap_bytes < timeline_stretch.low ? heap_bytes : timeline_stretch.low;
}

#endif
