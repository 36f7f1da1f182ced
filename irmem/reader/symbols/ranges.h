/* A table from address ranges to numbers: filled, sorted once, then searched. */
#ifndef IRMEM_READER_SYMBOLS_RANGES_H
#define IRMEM_READER_SYMBOLS_RANGES_H

#include <stddef.h>
#include <stdint.h>

struct symbols_range {
   uint64_t start, end;
   uint64_t value;
};

/* Empty when zeroed. */
struct symbols_ranges {
   struct symbols_range *rows;
   size_t count;
};

void symbols_ranges_add(void *ctx, struct symbols_ranges *ranges, struct symbols_range range);
void symbols_ranges_sort(struct symbols_ranges *ranges);

/* The range that starts nearest before the address, if it covers it, else NULL. Of several with
 * one start, it is the one with the greatest value.
 */
const struct symbols_range *symbols_ranges_find(const struct symbols_ranges *ranges,
                                                uint64_t address);

#endif
