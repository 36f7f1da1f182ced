/* Does one thing, named by its argument, for valgrind_test.sh to watch. */
#include <ralloc.h>
#include <stdlib.h>
#include <string.h>

/* The old API cannot be declared by the same inclusion of ralloc.h. */
void *linear_alloc_parent(void *ralloc_ctx, unsigned size);
void *linear_realloc(void *parent, void *old, unsigned new_size);

enum {
   COUNT = 5000,
   SIZE = 200,
};

static void *volatile root;
static volatile char sink;

__attribute__((noinline)) static void
make_linear_objects(linear_ctx *lin)
{
   for (int i = 0; i < COUNT; i++)
      linear_zalloc_array(lin, char, SIZE);
}

__attribute__((noinline)) static void
make_gc_objects(gc_ctx *gc)
{
   for (int i = 0; i < COUNT; i++)
      gc_zalloc(gc, char, SIZE);
}

/* A second round would raise the peak if the first were not retired. */
static void
fill_twice(void)
{
   for (int round = 0; round < 2; round++) {
      void *ctx = ralloc_context(root);
      gc_ctx *gc = gc_context(ctx);
      make_gc_objects(gc);
      gc_sweep_start(gc);
      gc_sweep_end(gc);
      make_gc_objects(gc);
      make_linear_objects(linear_context(ctx));
      ralloc_free(ctx);
   }
}

/* Leaves objects that nothing but their context knows of, which are no leak. */
static void
behave(void)
{
   gc_ctx *gc = gc_context(root);
   for (size_t size = 0; size < 600; size++) {
      gc_free(gc_zalloc_size(gc, size, (size_t)1 << size % 4));
      void *object = gc_zalloc_size(gc, size, (size_t)1 << size % 3);
      if (size % 50 == 0) {
         gc_sweep_start(gc);
         gc_mark_live(gc, object);
         gc_sweep_end(gc);
      }
   }

   linear_ctx *handles[] = {linear_context(root), linear_alloc_parent(root, 0)};
   for (int i = 0; i < 2; i++) {
      char *str = NULL;
      for (int n = 0; n < 900; n++) {
         linear_asprintf_append(handles[i], &str, "%d", n);
         linear_alloc_child(handles[i], 0);
      }
   }
   sink = *(char *)linear_realloc(handles[1], linear_strdup(handles[1], "odd"), 100);
}

static void
use_after_sweep(void)
{
   gc_ctx *gc = gc_context(root);
   char *kept = gc_zalloc(gc, char, SIZE), *swept = gc_zalloc(gc, char, SIZE);
   gc_sweep_start(gc);
   gc_mark_live(gc, kept);
   gc_sweep_end(gc);
   sink = kept[0];
   sink = swept[0];
}

static void
use_after_gc_free(void)
{
   char *object = gc_zalloc(gc_context(root), char, SIZE);
   gc_free(object);
   sink = object[SIZE - 1];
}

static void
overrun_linear(void)
{
   sink = linear_zalloc_array(linear_context(root), char, 5)[5];
}

int
main(int argc, char **argv)
{
   static const struct {
      const char *name;
      void (*run)(void);
   } cases[] = {
      {"fill_twice", fill_twice},           {"behave", behave},
      {"use_after_sweep", use_after_sweep}, {"use_after_gc_free", use_after_gc_free},
      {"overrun_linear", overrun_linear},
   };
   /* Memcheck would not take a pointer to an empty block, which is its end, for a reference. */
   root = ralloc_size(NULL, 1);
   for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(cases[0]); i++) {
      if (strcmp(argv[1], cases[i].name) == 0) {
         cases[i].run();
         return 0;
      }
   }
   return 2;
}
