/* Which code keeps rising as the program compiles, makes contexts or draws frames.
 *
 * For each of those cycles, every site group's bytes are noted at equal steps. A site group is the
 * innermost frames of a site, so it takes in all threads and callers. Whenever there are eight
 * samples, every other one is dropped and the step doubles, so they always span the run.
 */
#ifndef IRMEM_RECORDER_RULES_RISING_H
#define IRMEM_RECORDER_RULES_RISING_H

#include "recorder/stacks/tables.h"

enum cycle {
   CYCLE_CONTEXT,
   CYCLE_COMPILE,
   CYCLE_FRAME,
   CYCLE_KINDS
};

/* In place of a site: the number of the application's objects. */
enum {
   RISING_OBJECTS = 0
};

/* How many samples there have been. */
extern unsigned rising_samples;

/* When a cycle is over. Needs state_lock, and stops all threads if a sample is due. False when
 * memory runs out. */
bool rising_sample_if_due(void);

/* The rest need all threads stopped. */
const char *rising_cycle_name(enum cycle cycle);
uint64_t rising_cycle_count(enum cycle cycle);

/* Whether there have been enough cycles of any kind to tell. */
bool rising_is_known(void);

/* A bit for each cycle that the site's site group rises with. `*before` gets the least that it had
 * after the first quarter of one of those. */
unsigned rising_cycles_of(uint32_t site, uint64_t *before);

#endif
