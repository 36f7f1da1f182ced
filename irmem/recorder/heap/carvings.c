#include "recorder/heap/carvings.h"

struct carvings *
carvings_create(void)
{
   return memory_alloc(sizeof(struct carvings));
}

void
carvings_destroy(struct carvings *carvings)
{
   if (carvings)
      vector_free(&carvings->slots);
   memory_free(carvings, sizeof(*carvings));
}

struct carving *
carvings_find(const struct carvings *carvings, size_t offset)
{
   size_t low = 0, high = carvings->slots.count;
   while (low < high) {
      size_t middle = (low + high) / 2;
      struct carving *slot = &carvings->slots.items[middle];
      if (offset < slot->offset)
         high = middle;
      else if (offset - slot->offset >= slot->size)
         low = middle + 1;
      else
         return slot;
   }
   return NULL;
}

bool
carvings_add(struct carvings *carvings, struct carving carving)
{
   struct carving *slot = carvings_find(carvings, carving.offset);
   if (!slot && !(slot = vector_push(&carvings->slots)))
      return false;
   *slot = carving;
   return true;
}
