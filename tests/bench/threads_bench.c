/* threads-bench N: each of N threads does the same work, which is nothing but allocating as a
 * compiler does: small blocks, from a few thousand stacks about 20 frames deep, freed in batches.
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>

enum {
   MAX_THREADS = 16,
   ROUNDS = 2000,
   SHARED_DEPTH = 6,
   TREE_DEPTH = 12
};

struct node {
   struct node *next;
};

__attribute__((noinline)) static void
build_tree(struct node **list, unsigned depth, unsigned number)
{
   if (depth > 0) {
      build_tree(list, depth - 1, 2 * number);
      build_tree(list, depth - 1, 2 * number + 1);
      return;
   }
   struct node *node = malloc(32 + number % 13 * 16);
   if (!node)
      err(1, "malloc");
   node->next = *list;
   *list = node;
}

__attribute__((noinline)) static void
compile(unsigned depth)
{
   if (depth > 0) {
      compile(depth - 1);
      return;
   }
   struct node *list = NULL;
   build_tree(&list, TREE_DEPTH, 0);
   while (list) {
      struct node *next = list->next;
      free(list);
      list = next;
   }
}

static void *
run_thread(void *unused)
{
   for (int i = 0; i < ROUNDS; i++)
      compile(SHARED_DEPTH);
   return unused;
}

int
main(int argc, char **argv)
{
   const long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
   if (count < 1 || count > MAX_THREADS)
      errx(2, "usage: threads-bench THREADS");

   pthread_t threads[MAX_THREADS];
   for (long i = 0; i < count; i++) {
      if (pthread_create(&threads[i], NULL, run_thread, NULL) != 0)
         errx(1, "cannot start a thread");
   }
   for (long i = 0; i < count; i++)
      pthread_join(threads[i], NULL);
   return 0;
}
