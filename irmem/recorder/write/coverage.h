/* How much of the run the rules have seen. A rule is clean for the run only if it saw every shader.
 */
#ifndef IRMEM_RECORDER_WRITE_COVERAGE_H
#define IRMEM_RECORDER_WRITE_COVERAGE_H

#include "recorder/api/handles.h"
#include "recorder/rules/check.h"

struct coverage {
   unsigned judged, cached;
   unsigned made[HANDLE_KINDS]; /* that the driver did make; for shaders, those that have records */
   bool has_uncounted;
   struct rule_findings findings; /* the run's, with their statuses. It owns nothing */
};

extern unsigned coverage_cached_links;

/* With no API: how many shaders were compiled and freed before they could be judged, at least. */
extern atomic_uint coverage_missed_shaders;

/* A context has ended when there was no address space for the census that it needed. */
extern bool coverage_missed_census;

/* Objects that seemed forgotten began to be deleted, and a census would have taken too long. */
extern bool coverage_missed_forgotten;

/* Takes over what a whole census has found to be forgotten so far. */
void coverage_note_forgotten(struct rule_finding *finding);

/* `is_last` if the run is over. */
void coverage_find(struct coverage *coverage, bool is_last);

#endif
