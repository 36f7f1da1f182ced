/* rising-bench THREADS [GIGABYTES]: the threads together allocate 4 million blocks and keep them,
 * so that each is a new peak. The program first reserves that much address space, and leaves it
 * alone. */
#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
   MOST_THREADS = 128,
   BLOCKS = 4000000,
   BLOCK_SIZE = 48,
};

static void *volatile lists[MOST_THREADS];
static long thread_count;

static void *
fill(void *index)
{
   void *list = NULL;

   for (long i = 0; i < BLOCKS / thread_count; i++) {
      void **node = malloc(BLOCK_SIZE);
      if (!node)
         err(1, "malloc");
      *node = list;
      list = node;
   }
   return lists[(intptr_t)index] = list;
}

int
main(int argc, char **argv)
{
   pthread_t threads[MOST_THREADS];
   const long count = thread_count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

   if (count < 1 || count > MOST_THREADS || argc > 3)
      errx(2, "usage: rising-bench THREADS [GIGABYTES]");
   if (argc == 3 && mmap(NULL, strtoul(argv[2], NULL, 10) << 30, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED)
      err(1, "mmap");
   for (intptr_t i = 0; i < count; i++) {
      if (pthread_create(&threads[i], NULL, fill, (void *)i) != 0)
         errx(1, "cannot start a thread");
   }
   for (long i = 0; i < count; i++)
      pthread_join(threads[i], NULL);
   return 0;
}
