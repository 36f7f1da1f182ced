/* Teaches the ledger which types each maker's blocks hold: see record/makers.h. */
#ifndef IRMEM_RUNTIME_LEARN_H
#define IRMEM_RUNTIME_LEARN_H

#include "census/rows.h"

/* From a census of the whole heap, inside must_attempt() and with all threads stopped. */
void learn_from_census(const struct graph *graph, const struct rows *rows);

#endif
