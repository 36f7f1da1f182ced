/* Whether threads are in the middle of a compile, as far as their stacks tell.
 *
 * The compiler is whichever modules allocate with ralloc. A thread is between two calls into it at
 * an allocation that has no frame of theirs, and at the first allocation of a new call: the earlier
 * call has then returned, and this one has made nothing yet.
 */
#ifndef IRMEM_RECORDER_LOOKS_AT_REST_H
#define IRMEM_RECORDER_LOOKS_AT_REST_H

#include "recorder/census/graph.h"
#include "recorder/heap/threads.h"

/* The place in the thread's last stack of the compiler's outermost frame, from 1, or 0 for none. */
unsigned at_rest_entry_depth(const struct thread *thread);

/* For the calling thread, at the allocation that it has just made. */
bool at_rest_between_calls(const struct thread *thread);

/* Whether its call into the compiler has freed far more than it ever held, as one that destroys a
 * context has, and no compile. */
bool at_rest_only_freeing(const struct thread *thread);

/* All threads must be stopped. */
bool at_rest_other_threads(bool exiting);

/* Marks as in flight each owner whose tree a thread may be half-way through freeing. */
void at_rest_spare_trees_being_freed(struct graph *graph, bool also_this_thread);

/* At exit, ends the calls of every thread that is not using its unwinder. */
void at_rest_end_all_calls(void);

#endif
