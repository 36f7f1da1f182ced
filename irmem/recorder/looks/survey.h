/* A survey takes blocks at even steps through the heap, so that each stands for as many bytes. It
 * shows the mix of types in slabs and buffers, and which site groups without a type hold much
 * memory.
 *
 * Times are counted in bytes allocated. All of this needs state_lock.
 */
#ifndef IRMEM_RECORDER_LOOKS_SURVEY_H
#define IRMEM_RECORDER_LOOKS_SURVEY_H

#include "recorder/looks/learn.h"

/* Surveys skip the parts of the address space in which no block was noted. False when memory runs
 * out. */
bool survey_note_block(uintptr_t start);

/* Whether to take one now. If so, the next is due no sooner than the heap has changed again. */
bool survey_is_due(uint64_t live_bytes, uint64_t time);

/* Fills in the blocks and their stride. All threads must be stopped. */
void survey_choose(struct learn_sample *sample);

#endif
