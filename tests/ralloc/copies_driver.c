/* Plays a driver with its own copy of the allocator. NODE is the name of its node type. */
#include <ralloc.h>

typedef struct {
   long long words[4];
} NODE;

#define EXPANDED(macro, ...) macro(__VA_ARGS__)

/* Leaves 1,000 nodes of each of the three allocators under the root that it returns. */
void *
driver_compile(void)
{
   void *shader = ralloc_size(NULL, 1);
   linear_ctx *lin = linear_context(shader);
   gc_ctx *gc = gc_context(shader);
   for (int i = 0; i < 1000; i++) {
      ralloc_free(EXPANDED(rzalloc, shader, NODE));
      gc_free(EXPANDED(gc_zalloc, gc, NODE, 1));
      EXPANDED(rzalloc, shader, NODE);
      EXPANDED(linear_zalloc, lin, NODE);
      EXPANDED(gc_zalloc, gc, NODE, 1);
   }
   return shader;
}

size_t
driver_size(void *shader)
{
   return ralloc_total_size(shader);
}

void
driver_delete(void *shader)
{
   ralloc_free(shader);
}
