/* abandoner CASE: a pass that abandons its scratch memory, or a correct one that looks like it. It
 * asks for a snapshot, and then prints what it still needs. */
#define IRMEM_ASSERT_FAIL(message) (fputs(message, stderr), exit(1))
#include <irmem/assert.h>
#include <ralloc.h>
#include <stdint.h>
#include <string.h>

#define STEP static __attribute__((noinline))

enum {
   ROWS = 100,
   ROW_BYTES = 4000,
   LARGE_BYTES = 1 << 20,
   MASK = 0x55555555,
};

/* Each field is one way to keep hold of a block. */
static struct shader {
   char *child_only, *deep_inside, *past_the_end, *in_slab, *in_buffer;
   char **from_malloc;
   struct __attribute__((packed)) {
      uint32_t before;
      char *text;
   } packed;
   uintptr_t disguised;
} *volatile shader;

static char *volatile global;
static _Thread_local char *volatile per_thread;

STEP void
compute_liveness(int frees)
{
   void *scratch = ralloc_context(shader);
   char **live = ralloc_array(scratch, char *, ROWS);

   for (int i = 0; i < ROWS; i++)
      live[i] = rzalloc_size(scratch, ROW_BYTES);
   if (frees)
      ralloc_free(scratch);
}

static char *
text(const char *words)
{
   return ralloc_strdup(shader, words);
}

static void
say_goodbye(void *block)
{
   printf("%s\n", (const char *)block);
}

STEP void
build_correctly(void)
{
   shader->child_only = ralloc_strdup(ralloc_context(shader), "child");
   shader->deep_inside = (char *)rzalloc_size(shader, LARGE_BYTES) + LARGE_BYTES / 2;
   shader->past_the_end = (char *)rzalloc_size(shader, 16) + 16;
   shader->from_malloc = malloc(sizeof(char *));
   *shader->from_malloc = text("malloc");
   shader->packed.text = text("packed");
   global = text("global");
   per_thread = text("thread");
   ralloc_set_destructor(text("destructor"), say_goodbye);

   gc_ctx *slabs = gc_context(shader);
   linear_ctx *buffers = linear_context(shader);
   for (int i = 0; i < ROWS * ROWS; i++) {
      shader->in_slab = gc_zalloc_size(slabs, 24, 8);
      shader->in_buffer = linear_zalloc_child(buffers, 24);
   }
}

STEP void
disguise_pointer(void)
{
   shader->disguised = (uintptr_t)text("disguised") ^ MASK;
}

/* Old frames have stale pointers, which would hide what is abandoned. */
STEP void
wipe_stack(void)
{
   volatile char frames[16 << 10];

   for (size_t i = 0; i < sizeof(frames); i++)
      frames[i] = 0;
}

int
main(int argc, char **argv)
{
   const char *chosen = argc > 1 ? argv[1] : "";

   shader = rzalloc(NULL, struct shader);
   build_correctly();
   compute_liveness(!strstr(chosen, "scratch"));
   if (strstr(chosen, "disguised"))
      disguise_pointer();
   char *volatile local = text("local");
   wipe_stack();

   if (strstr(chosen, "assert"))
      IRMEM_ASSERT_CLEAN(shader, "abandoned");
   irmem_snapshot("compiled");
   printf("%s %d %d %d %d %s %s %s %s %s\n", shader->child_only, *shader->deep_inside,
          shader->past_the_end[-1], *shader->in_slab, *shader->in_buffer, *shader->from_malloc,
          shader->packed.text, global, per_thread, local);
   if (shader->disguised)
      printf("%.9s\n", (const char *)(shader->disguised ^ MASK));
   free(shader->from_malloc);
   ralloc_free(shader);
   return 0;
}
