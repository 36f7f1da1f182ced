#include "shape.h"

#include "recorder/census/not_understood.h"

#include <stdlib.h>

static unsigned current, seed;

void
shape_begin_release(unsigned release)
{
   current = seed = release;
   not_understood[0] = '\0';
   heap_begin_module();
}

struct shape
shape_of_list(size_t start, const size_t *sizes)
{
   struct shape shape = {.end = start};
   size_t order[8], count = 0;

   for (; sizes[count]; count++) {
      const size_t place = current && current % 2 == 0 ? rand_r(&seed) % (count + 1) : count;
      order[count] = place < count ? order[place] : count;
      order[place] = count;
   }
   for (size_t i = 0; i < count; i++) {
      const size_t size = sizes[order[i]], alignment = size < WORD ? size : WORD;
      const size_t padding = current && rand_r(&seed) % 2 ? WORD : 0;
      shape.at[order[i]] = (shape.end + padding + alignment - 1) / alignment * alignment;
      shape.end = shape.at[order[i]] + size;
   }
   shape.end = (shape.end + 7) / 8 * 8;
   return shape;
}
