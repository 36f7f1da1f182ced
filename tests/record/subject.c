/* Threads whose allocations are known, for books.sh. The argument chooses what they do. */
#include <irmem/irmem.h>
#include <pthread.h>
#include <ralloc.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
   THREADS = 4,
   BLOCKS = 5000,
   ROUNDS = 4,
   VISITS = 100,
   SIZE = 160 - 6 * sizeof(void *), /* 160 with its header */
};

static pthread_barrier_t barrier;
static void *blocks[THREADS][BLOCKS];
static int unguarded;

static void
fill(void **row)
{
   for (int i = 0; i < BLOCKS; i++)
      row[i] = ralloc_size(NULL, SIZE);
}

static void
empty(void **row)
{
   for (int i = 0; i < BLOCKS; i++)
      ralloc_free(row[i]);
}

/* All rows are full at once, and each is then freed by another thread. */
static void *
together(void *argument)
{
   const uintptr_t self = (uintptr_t)argument;

   for (int round = 0; round < ROUNDS; round++) {
      fill(blocks[self]);
      pthread_barrier_wait(&barrier);
      empty(blocks[(self + 1) % THREADS]);
      pthread_barrier_wait(&barrier);
   }
   return NULL;
}

/* Only one row is ever full. */
static void *
in_turn(void *argument)
{
   for (uintptr_t turn = 0; turn < (uintptr_t)ROUNDS * THREADS; turn++) {
      if (turn % THREADS == (uintptr_t)argument) {
         fill(blocks[0]);
         empty(blocks[0]);
      }
      pthread_barrier_wait(&barrier);
   }
   return NULL;
}

/* The first thread is alone for long stretches, which the others break into. They replace blocks
 * that it made, and so share words of the map with it. At the end all rows are full. */
static void *
mostly_alone(void *argument)
{
   static _Atomic int visitors = THREADS - 1;
   const uintptr_t self = (uintptr_t)argument;
   long rounds = 0;

   for (int i = 0; self == 0 && i < THREADS * BLOCKS; i++)
      blocks[i % THREADS][i / THREADS] = ralloc_size(NULL, SIZE);
   pthread_barrier_wait(&barrier);

   for (; self == 0 && visitors > 0; rounds++) {
      empty(blocks[0]);
      fill(blocks[0]);
   }
   for (int i = 0; self != 0 && i < VISITS; i++) {
      usleep(2000);
      ralloc_free(blocks[self][i]);
      blocks[self][i] = ralloc_size(NULL, SIZE);
   }
   visitors -= self != 0;
   pthread_barrier_wait(&barrier);

   empty(blocks[self]);
   if (self == 0)
      printf("%ld\n", (THREADS + rounds) * BLOCKS + (long)(THREADS - 1) * VISITS);
   return NULL;
}

static void *
use_everything(void *argument)
{
   static const irmem_type type = {sizeof(type), "tagged", 0, NULL};

   for (int i = 0; i < BLOCKS; i++) {
      IRMEM_REGION("round");
      void *root = ralloc_context(NULL);
      /* To prove a block abandoned, a snapshot would have to search a sanitizer's terabytes. */
      irmem_add_roles(root, IRMEM_SHARED);
      irmem_tag(linear_alloc_child(linear_context(root), 24), &type);
      gc_free(gc_alloc_size(gc_context(root), 40, 8));
      irmem_tag(reralloc_size(root, ralloc_size(root, 8), 500), &type);
      IRMEM_COUNT("rounds", 1);
      if (i % 1000 == 0)
         irmem_snapshot(NULL);
      ralloc_free(root);
   }
   /* irmem asks the kernel before it reuses an ended thread's state, which TSan cannot see. */
   pthread_barrier_wait(&barrier);
   return argument;
}

static void *
race(void *argument)
{
   unguarded++;
   return argument;
}

int
main(int argc, char **argv)
{
   const char *mode = argc > 1 ? argv[1] : "";
   void *(*work)(void *) = !strcmp(mode, "together")  ? together
                           : !strcmp(mode, "in-turn") ? in_turn
                           : !strcmp(mode, "alone")   ? mostly_alone
                           : !strcmp(mode, "race")    ? race
                                                      : use_everything;
   pthread_t threads[THREADS];

   pthread_barrier_init(&barrier, NULL, THREADS);
   for (uintptr_t i = 0; i < THREADS; i++)
      pthread_create(&threads[i], NULL, work, (void *)i);
   for (int i = 0; i < THREADS; i++)
      pthread_join(threads[i], NULL);
   return unguarded > THREADS;
}
