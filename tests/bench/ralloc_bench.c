/* ralloc-bench ralloc|talloc|malloc [SHADERS]: a compiler's life cycle of IR, for a script to time.
 *
 * Each shader builds expression trees under a parse state, drops some of them as dead code, moves
 * the rest under the shader and frees the parse state. The newest shaders stay alive. malloc knows
 * no owners, so there the trees are freed node by node. All three print the same line.
 */
#include <ralloc.h>
#include <stdlib.h>
#include <string.h>
#include <talloc.h>

enum {
   STATEMENTS = 60,
   LIVE_SHADERS = 200,
   DEFAULT_SHADERS = 10000,
};

struct node {
   struct node *operands[2];
   char *name;
   unsigned value;
};

struct shader {
   struct node *statements[STATEMENTS];
};

struct allocator {
   const char *name;
   void *(*zalloc)(const void *ctx, size_t size);
   char *(*strdup)(const void *ctx, const char *str);
   void (*steal)(const void *ctx, void *ptr); /* NULL if there are no owners */
   void (*free)(void *ptr);
};

static void *
zalloc_with_talloc(const void *ctx, size_t size)
{
   return talloc_zero_size(ctx, size);
}

static void
steal_with_talloc(const void *ctx, void *ptr)
{
   talloc_steal(ctx, ptr);
}

static void
free_with_talloc(void *ptr)
{
   talloc_free(ptr);
}

static void *
zalloc_with_malloc(const void *ctx, size_t size)
{
   (void)ctx;
   return calloc(1, size);
}

static char *
strdup_with_malloc(const void *ctx, const char *str)
{
   (void)ctx;
   return strdup(str);
}

static const struct allocator allocators[] = {
   {"ralloc", rzalloc_size, ralloc_strdup, ralloc_steal, ralloc_free},
   {"talloc", zalloc_with_talloc, talloc_strdup, steal_with_talloc, free_with_talloc},
   {"malloc", zalloc_with_malloc, strdup_with_malloc, NULL, free},
};

static const struct allocator *use;
static unsigned long allocations, checksum;

static unsigned
next_random(void)
{
   static unsigned state = 1;
   state = state * 1664525 + 1013904223;
   return state >> 16;
}

static void *
counted(void *ptr)
{
   if (!ptr)
      abort();
   allocations++;
   return ptr;
}

/* The sizes are those of Mesa's variables, expressions and constants. */
static struct node *
build(void *ctx, unsigned depth)
{
   static const char *const names[] = {"gl_Position", "color", "gl_ModelViewProjectionMatrix"};
   const unsigned choice = next_random() % 8;
   const bool is_expression = depth > 0 && choice > 1, is_variable = !is_expression && choice % 2;

   struct node *node = counted(use->zalloc(ctx, is_expression ? 80 : is_variable ? 144 : 176));
   node->value = choice;
   if (is_variable)
      node->name = counted(use->strdup(node, names[choice % 3]));
   for (int i = 0; is_expression && i < 2; i++)
      node->operands[i] = build(ctx, depth - 1);
   return node;
}

static void
keep(struct shader *shader, struct node *node)
{
   if (!node)
      return;
   checksum += node->value + (node->name ? node->name[0] : 0);
   if (use->steal)
      use->steal(shader, node);
   keep(shader, node->operands[0]);
   keep(shader, node->operands[1]);
}

static void
free_by_hand(struct node *node)
{
   if (!node)
      return;
   free_by_hand(node->operands[0]);
   free_by_hand(node->operands[1]);
   free(node->name);
   free(node);
}

static struct shader *
compile(void)
{
   struct shader *shader = counted(use->zalloc(NULL, sizeof(*shader)));
   void *parse_state = counted(use->zalloc(shader, 1000));
   for (int i = 0; i < STATEMENTS; i++)
      shader->statements[i] = build(parse_state, 4);

   for (int i = 0; i < STATEMENTS; i++) {
      if (next_random() % 2) {
         keep(shader, shader->statements[i]);
         continue;
      }
      if (!use->steal)
         free_by_hand(shader->statements[i]);
      shader->statements[i] = NULL;
   }
   use->free(parse_state);
   return shader;
}

static void
delete_shader(struct shader *shader)
{
   if (!shader)
      return;
   for (int i = 0; !use->steal && i < STATEMENTS; i++)
      free_by_hand(shader->statements[i]);
   use->free(shader);
}

int
main(int argc, char **argv)
{
   for (size_t i = 0; argc > 1 && i < sizeof(allocators) / sizeof(allocators[0]); i++) {
      if (strcmp(argv[1], allocators[i].name) == 0)
         use = &allocators[i];
   }
   const long shaders = argc > 2 ? strtol(argv[2], NULL, 10) : DEFAULT_SHADERS;
   if (!use || shaders < 1 || argc > 3) {
      fputs("usage: ralloc-bench ralloc|talloc|malloc [SHADERS]\n", stderr);
      return 2;
   }

   static struct shader *live[LIVE_SHADERS];
   for (long i = 0; i < shaders + LIVE_SHADERS; i++) {
      delete_shader(live[i % LIVE_SHADERS]);
      live[i % LIVE_SHADERS] = i < shaders ? compile() : NULL;
   }
   printf("%lu allocations, checksum %lu\n", allocations, checksum);
   return 0;
}
