/* A program whose allocations real.sh knows. */
#include <irmem/irmem.h>
#include <stdlib.h>

static void *volatile kept[3];

#define ALLOCATE_TWO(first, second)                                                                \
   do {                                                                                            \
      kept[0] = malloc(first);                                                                     \
      kept[1] = malloc(second);                                                                    \
   } while (0)

static __attribute__((noinline)) void
keep_a_pair(void)
{
   ALLOCATE_TWO(3000000, 2000000);
}

static inline __attribute__((always_inline)) void
make_inline(void)
{
   kept[2] = malloc(4000000);
}

/* Named like a pass. It keeps nothing, and the heap is larger later. */
static __attribute__((noinline)) void
nir_opt_balloon(void)
{
   IRMEM_REGION("balloon");
   void *volatile bubbles[10];
   for (int i = 0; i < 10; i++) {
      bubbles[i] = malloc(100000);
      IRMEM_COUNT("bubbles", 1);
   }
   for (int i = 0; i < 10; i++)
      free(bubbles[i]);
}

int
main(void)
{
   for (int i = 0; i < 3; i++)
      nir_opt_balloon();
   keep_a_pair();
   make_inline();
   return 0;
}
