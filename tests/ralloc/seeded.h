/* Random numbers that repeat, and the loop over seeds. RALLOC_TEST_SEED=N runs one seed alone. */
#ifndef TESTS_RALLOC_SEEDED_H
#define TESTS_RALLOC_SEEDED_H

#include <stdio.h>
#include <stdlib.h>

static inline unsigned
random_below(unsigned limit)
{
   return (unsigned)lrand48() % limit;
}

static inline void
for_each_seed(long count, void (*run)(void *root), void *root)
{
   const char *only = getenv("RALLOC_TEST_SEED");
   const long first = only ? strtol(only, NULL, 10) : 1, last = only ? first : count;
   for (long seed = first; seed <= last; seed++) {
      fprintf(stderr, "seed %ld\n", seed);
      srand48(seed);
      run(root);
   }
}

#endif
