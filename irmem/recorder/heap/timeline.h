/* The timeline's points. They come at equal steps of work, as ticks.h counts it. Whenever the table
 * is full, each two become one and the step doubles, so a run of any length has several hundred. */
#ifndef IRMEM_RECORDER_HEAP_TIMELINE_H
#define IRMEM_RECORDER_HEAP_TIMELINE_H

#include <stdint.h>

/* Returns how much more work the thread may do before it tells again, which is at most `longest`.
 */
int64_t timeline_count_work(int64_t work, int64_t longest);

void timeline_make_point_due(void);

/* All threads must be held. */
void timeline_add_point_if_due(void);

#endif
