/* churner HABIT: runs the function of that name. Two of them waste allocations. */
#include <stdlib.h>
#include <string.h>

enum {
   TEXT_BYTES = 100000,
   PIECE_BYTES = 20,
   ROUNDS = 200000,
   NODES = 1000,
};

static void *volatile sink;

__attribute__((noinline)) static void
append_in_steps(void)
{
   for (size_t size = PIECE_BYTES; size < TEXT_BYTES; size += PIECE_BYTES)
      sink = realloc(sink, size);
   free(sink);
}

__attribute__((noinline)) static void
append_by_doubling(void)
{
   for (size_t size = PIECE_BYTES; size < TEXT_BYTES; size *= 2)
      sink = realloc(sink, size);
   free(sink);
}

__attribute__((noinline)) static void
borrow_each_time(void)
{
   for (int i = 0; i < ROUNDS; i++) {
      sink = malloc(PIECE_BYTES);
      free(sink);
   }
}

__attribute__((noinline)) static void
borrow_once(void)
{
   sink = malloc(PIECE_BYTES);
   free(sink);
}

__attribute__((noinline)) static void
build_and_drop(void)
{
   static void *volatile nodes[NODES];
   for (int round = 0; round < ROUNDS / NODES; round++) {
      for (int i = 0; i < NODES; i++)
         nodes[i] = malloc(NODES);
      for (int i = 0; i < NODES; i++)
         free(nodes[i]);
   }
}

int
main(int argc, char **argv)
{
#define HABIT(function)                                                                            \
   {                                                                                               \
#function, function                                                                          \
   }
   static const struct {
      const char *name;
      void (*run)(void);
   } habits[] = {HABIT(append_in_steps), HABIT(append_by_doubling), HABIT(borrow_each_time),
                 HABIT(borrow_once), HABIT(build_and_drop)};
   for (size_t i = 0; argc > 1 && i < sizeof(habits) / sizeof(habits[0]); i++) {
      if (!strcmp(argv[1], habits[i].name)) {
         habits[i].run();
         return 0;
      }
   }
   return 2;
}
