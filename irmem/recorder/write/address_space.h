/* irmem's share of a 32-bit process's address space, which the program may need all of. A 64-bit
 * process has no such bounds. */
#ifndef IRMEM_RECORDER_WRITE_ADDRESS_SPACE_H
#define IRMEM_RECORDER_WRITE_ADDRESS_SPACE_H

#include <stdbool.h>
#include <stdint.h>

/* As recording starts. */
void address_space_start(void);

/* Lets irmem's tables grow with the heap. */
void address_space_follow_heap(void);

/* Whether there is room for a census of the whole heap. If not, it is counted as skipped. Once the
 * program is exiting, irmem may have all that is free. These need state_lock. */
bool address_space_begin_census(bool is_exiting);
void address_space_end_census(uint64_t blocks, uint64_t objects);

/* The live blocks. Other threads may be changing their number. */
uint64_t address_space_count_blocks(void);

/* What irmem has now, given the size of its library. Notes the most that it has had in the ledger,
 * which in a 32-bit process also counts the tails of the program's blocks. */
uint64_t address_space_own_bytes(uint64_t library_bytes);

#endif
