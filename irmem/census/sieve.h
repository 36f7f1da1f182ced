/* Spares a search of the whole heap from reading every block, which costs a cache miss each. Blocks
 * with the same stack are the same kind of thing, so after a few misses a site's others are passed
 * over. It takes a few because another thread may not have filled its latest block in yet. */
#ifndef IRMEM_CENSUS_SIEVE_H
#define IRMEM_CENSUS_SIEVE_H

#include "census/graph.h"

enum {
   SIEVE_MISSES = 16,
   SIEVE_HIT = UINT8_MAX
};

struct sieve {
   VECTOR(uint8_t) misses; /* by site; empty for a graph that is not whole, which is in the cache */
};

static inline struct sieve
sieve_create(const struct graph *graph)
{
   struct sieve sieve = {0};

   if (graph->whole)
      must(vector_reserve(&sieve.misses, tables_sites.count + 1));
   return sieve;
}

/* Whether the block is worth reading. */
static inline bool
sieve_passes(const struct sieve *sieve, const struct object *block)
{
   return !sieve->misses.items || sieve->misses.items[block->site] != SIEVE_MISSES;
}

/* Notes whether a block that passed was what the search is for, and returns that. */
static inline bool
sieve_note(struct sieve *sieve, const struct object *block, bool is_hit)
{
   uint8_t *misses = sieve->misses.items && block->site ? &sieve->misses.items[block->site] : NULL;

   if (misses && *misses != SIEVE_HIT)
      *misses = is_hit ? SIEVE_HIT : *misses + 1;
   return is_hit;
}

static inline void
sieve_free(struct sieve *sieve)
{
   vector_free(&sieve->misses);
}

#endif
