/* What the decoders have met in this run and could not make out. The report opens with it. */
#ifndef IRMEM_RECORDER_CENSUS_NOT_UNDERSTOOD_H
#define IRMEM_RECORDER_CENSUS_NOT_UNDERSTOOD_H

/* Clauses between semicolons, or empty. */
extern char not_understood[];

/* Adds a clause, unless it is there already. All threads must be stopped. */
void not_understood_add(const char *clause);

#endif
