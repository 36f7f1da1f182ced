/* Which sites keep rising as the program compiles, makes contexts or draws frames.
 *
 * For each of those cycles, every site's bytes are noted at equal steps. Whenever there are eight
 * samples, every other one is dropped and the step doubles, so they always span the run.
 */
#ifndef IRMEM_RECORDER_HEAP_TRENDS_H
#define IRMEM_RECORDER_HEAP_TRENDS_H

#include "recorder/stacks/tables.h"

enum cycle {
   CYCLE_CONTEXT,
   CYCLE_COMPILE,
   CYCLE_FRAME,
   CYCLE_KINDS
};

/* When a cycle is over. Takes all threads' locks if a sample is due, so the caller holds none of
 * them, and sees to it that one thread at a time calls this. False when memory runs out. */
bool trends_sample_if_due(void);

/* Less than this from one maker is no finding. */
enum {
   TRENDS_SMALLEST_GROWTH = 128 << 10
};

/* Whether a census could find growth that none has been asked about yet. Locks are as above. */
bool trends_show_new_growth(void);

/* The rest need all threads stopped. */
const char *trends_cycle_name(enum cycle cycle);
uint64_t trends_cycle_count(enum cycle cycle);

/* Whether there have been enough cycles of that kind to tell. */
bool trends_are_known(enum cycle cycle);

bool trends_site_rises(enum cycle cycle, uint32_t site);

/* Whether the application holds ever more shaders, programs, pipelines or contexts. */
bool trends_objects_rise(enum cycle cycle);

#endif
