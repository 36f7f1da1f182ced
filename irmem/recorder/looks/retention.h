/* retained-ir for the run. An application may check and delete its shaders some time after their
 * link, so one counts only if it is still there when the thread that linked it ends a frame, or
 * when its context or the process ends.
 *
 * All of these need state_lock. Those that return false have run out of memory.
 */
#ifndef IRMEM_RECORDER_LOOKS_RETENTION_H
#define IRMEM_RECORDER_LOOKS_RETENTION_H

#include "recorder/heap/threads.h"
#include "recorder/looks/units.h"

/* After the rules have run on a shader's compile: notes what they have left of it. */
void retention_measure(struct unit_record *record, const struct graph *graph, uint32_t unit);

bool retention_after_link(struct thread *thread, struct handle *program);
bool retention_after_frame(const struct thread *thread);

/* For the groups that are ending, or all if `is_last`. Needs must_attempt(). */
void retention_at_the_end(bool is_last);

#endif
