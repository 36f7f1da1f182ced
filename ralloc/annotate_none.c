/* For a build without Valgrind's headers. */
#include "annotate.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool ralloc_annotating;

struct ralloc_ledger *
ralloc_annotate_block(void *ptr, void *first, size_t spacing)
{
   return NULL;
}

void
ralloc_annotate_open(const struct ralloc_ledger *ledger, void *start, size_t size)
{
}

void
ralloc_annotate_close(const struct ralloc_ledger *ledger, void *start, size_t size)
{
}

void
ralloc_annotate_carve(struct ralloc_ledger *ledger, char *slot, size_t prefix, size_t size)
{
}

void
ralloc_annotate_release(struct ralloc_ledger *ledger, char *slot)
{
}
