/* Makes known allocations, and takes labelled snapshots for profiled_test.sh to read. The test
 * finds lines by the names in their comments. */
#include <irmem/irmem.h>
#include <ralloc.h>

#define SEPARATE __attribute__((noinline))

/* clang-format off */
struct block { char bytes[80]; };
struct edge { char bytes[16]; };
struct token { char bytes[24]; };
struct alu { long long words[11]; };
struct huge { long long words[500]; };
struct twin { char bytes[32]; };
struct inlined { char bytes[32]; };
struct scratch { char bytes[976]; };
/* clang-format on */

void make_cxx_nodes(void *ctx);

static const irmem_type live_set_type = {sizeof(irmem_type), "live set", 0, NULL};

void *kept[100];

SEPARATE static struct block *
make_block(void *ctx)
{
   return rzalloc(ctx, struct block); /* line: tail */
}

SEPARATE static void
lex_keywords(linear_ctx *lin)
{
   for (int i = 0; i < 300; i++)
      linear_alloc(lin, struct token);
}

SEPARATE static void
lex_names(linear_ctx *lin)
{
   for (int i = 0; i < 100; i++)
      linear_zalloc(lin, struct token);
}

SEPARATE static void
emit_kept(gc_ctx *gc)
{
   for (int i = 0; i < 100; i++)
      kept[i] = gc_zalloc(gc, struct alu, 1);
}

SEPARATE static void
emit_dead(gc_ctx *gc)
{
   for (int i = 0; i < 900; i++)
      gc_zalloc(gc, struct alu, 1);
}

static inline __attribute__((always_inline)) void
inner_helper(void *ctx)
{
   rzalloc(ctx, struct inlined); /* line: inner */
}

static inline __attribute__((always_inline)) void
outer_helper(void *ctx)
{
   inner_helper(ctx); /* line: outer */
}

#define MAKE_TWINS(ctx) (ralloc(ctx, struct twin), ralloc_array(ctx, struct twin, 2))

SEPARATE static void
make_on_shared_lines(void *ctx)
{
   outer_helper(ctx); /* line: caller */
   MAKE_TWINS(ctx);   /* line: twins */
}

SEPARATE static void
fold(void *ctx)
{
   IRMEM_REGION("fold");
   IRMEM_COUNT("folded", 2); /* line: count */
   rzalloc(ctx, struct scratch);
}

SEPARATE static void
optimise(void *ctx)
{
   IRMEM_REGION("optimise");
   void *temporary = ralloc_size(NULL, 976);
   for (int i = 0; i < 3; i++)
      fold(temporary);
   ralloc_free(temporary);
   rzalloc(ctx, struct scratch);
}

int
main(void)
{
   void *first = ralloc_context(NULL), *second = ralloc_context(NULL);
   void *doomed = ralloc_context(first), *list = ralloc_context(doomed);
   linear_ctx *lin = linear_context(doomed);
   gc_ctx *gc = gc_context(first);

   struct block *stolen = make_block(doomed);
   for (int i = 0; i < 9; i++)
      make_block(i < 4 ? list : doomed);
   struct edge *edges = ralloc_array(first, struct edge, 2);
   lex_keywords(lin);
   lex_names(lin);
   emit_kept(gc);
   emit_dead(gc);
   gc_zalloc(gc, struct huge, 1);
   linear_alloc(lin, struct huge);
   irmem_tag(ralloc_size(first, 16), &live_set_type);
   irmem_tag(linear_alloc_child(lin, 16), &live_set_type);
   irmem_tag(gc_alloc_size(gc, 16, 8), &live_set_type);
   ralloc_strdup(first, "main");
   make_on_shared_lines(first);
   make_cxx_nodes(first);
   irmem_snapshot("built");

   ralloc_steal(second, stolen);
   ralloc_adopt(second, list);
   ralloc_steal_linear_context(second, lin);
   ralloc_free(doomed);
   reralloc(first, edges, struct edge, 1000);
   gc_sweep_start(gc);
   for (int i = 0; i < 100; i++)
      gc_mark_live(gc, kept[i]);
   gc_sweep_end(gc);
   gc_free(kept[0]);
   irmem_snapshot("changed");
   printf("%zu\n", ralloc_total_size(first) + ralloc_total_size(second));

   optimise(first);
   optimise(first);
   ralloc_free(first);
   ralloc_free(second);
   irmem_snapshot("freed");
   return 0;
}
