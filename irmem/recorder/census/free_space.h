/* The memory between live blocks in malloc's areas. It is found from irmem's map of blocks, and so
 * takes no lock of malloc's and changes nothing. All threads must be stopped, and every block must
 * be known. For use inside must_attempt(). */
#ifndef IRMEM_RECORDER_CENSUS_FREE_SPACE_H
#define IRMEM_RECORDER_CENSUS_FREE_SPACE_H

#include "shared/ledger/ledger.h"

/* A range from which malloc cuts blocks. */
struct malloc_area {
   struct range range;
   uintptr_t top; /* where the top of a thread's arena starts, or else `range.end` */
};

struct free_space {
   /* Bytes that are not resident: free ones, and those by which malloc has rounded blocks up. */
   int64_t absent_bytes, absent_rounding_bytes;
   int64_t trimmable_bytes, arena_top_bytes;
};

/* Adds the area's whole free pages. It reads one block for each run of pages in which none starts.
 */
void free_space_measure(struct free_space *space, const struct malloc_area *area);

/* Lists the site groups whose blocks have the most free resident bytes below them. It reads all
 * blocks.
 */
void free_space_find_pins(const struct malloc_area *areas, size_t count,
                          struct pin pins[LEDGER_MOST_PINS]);

#endif
