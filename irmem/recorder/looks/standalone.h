/* For a compiler that has no API, such as a standalone one: follows each shader from its creation
 * until it can be judged, so that one which lives only between two snapshots is not missed.
 *
 * The first block from every site is looked at once the program has filled it in. A site that made
 * no shader is then left alone, so this costs next to nothing.
 */
#ifndef IRMEM_RECORDER_LOOKS_STANDALONE_H
#define IRMEM_RECORDER_LOOKS_STANDALONE_H

#include "recorder/looks/policy.h"

/* True if the thread's previous allocation has turned out to be a new shader. */
bool standalone_examine(struct thread *thread, const struct allocation *allocation);

/* If the thread is at rest, judges the shaders that have been compiled by now.
 * Returns whether any are left. Needs state_lock. */
bool standalone_judge(bool at_rest);

/* A census has judged the shader. */
void standalone_forget(uintptr_t block);

#endif
