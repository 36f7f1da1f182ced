/* Heaps whose contents are known, for decoding.sh. The argument chooses one. */
#include <ralloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool never_active;

static void *volatile kept;

/* One slab, in which 100 slots of 96 bytes are used and every fourth is then freed. */
static uint8_t *
fill_slab(gc_ctx *context)
{
   void *objects[100];

   for (int i = 0; i < 100; i++)
      objects[i] = gc_zalloc_size(context, 80, 8);

   /* In a large heap, some object's data reads like the header that a slot there would have. */
   uint16_t *words = objects[0];
   words[8] = words[-4] + 24;
   words[9] = words[-3];

   for (int i = 0; i < 100; i += 4)
      gc_free(objects[i]);
   return objects[1];
}

/* To a size that lies between two snapshots for growth. */
static void *
grow(void)
{
   void *context = ralloc_context(NULL);

   for (int i = 0; i < 100000; i++)
      ralloc_size(context, 464);
   return context;
}

static void
idle_until_killed(void)
{
   for (int i = 0; i < 100000; i++)
      ralloc_free(ralloc_size(kept, 16));
   raise(SIGKILL);
}

/* Unlike libralloc, Mesa keeps nothing in the last word of a header. */
static void
clear_padding(void **header)
{
   header[5] = NULL;
   for (void **child = header[1]; child; child = child[3])
      clear_padding(child);
}

int
main(int argc, char **argv)
{
   const char *mode = argc > 1 ? argv[1] : "";

   /* ralloc is recognised by its trees. */
   kept = ralloc_context(NULL);
   for (int i = 0; i < 100; i++)
      ralloc_strdup(kept, "one of a hundred strings");

   if (!strcmp(mode, "slab")) {
      fill_slab(gc_context(kept));
   } else if (!strcmp(mode, "miscounted-slab")) {
      const int flags_before_object = 5;
      fill_slab(gc_context(kept))[-flags_before_object] = 0;
   } else if (!strcmp(mode, "unknown-shader")) {
      gc_ctx **shader = ralloc_size(kept, 400);
      fill_slab(*shader = gc_context(shader));
   } else if (!strcmp(mode, "linear")) {
      memset(linear_alloc_child(linear_context(kept), 504), 1, 504);
   } else if (!strcmp(mode, "plateau")) {
      kept = grow();
      idle_until_killed();
   } else {
      ralloc_free(grow());
   }
   clear_padding((void **)kept - 6);
   return 0;
}
