/* What each site has had in all finished compiles together, so that a diff can say why they
 * changed.
 */
#ifndef IRMEM_RECORDER_HEAP_COMPILE_SUMS_H
#define IRMEM_RECORDER_HEAP_COMPILE_SUMS_H

#include "recorder/stacks/tables.h"

/* Adds a compile that has just finished, and still has its parts. Needs tables_lock. False when
 * memory runs out. */
bool compile_sums_add(uint32_t id, const struct ledger_compile *compile);

#endif
