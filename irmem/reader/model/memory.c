#include "reader/model/memory.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

void *
memory_check(void *pointer)
{
   if (!pointer)
      errx(2, "out of memory, or the input needs a table of over 256 MiB");
   return pointer;
}

static int
drop_json(json_t **holder)
{
   json_decref(*holder);
   return 0;
}

json_t *
memory_own_json(const void *context, json_t *value)
{
   json_t **holder = NEW(context, json_t *);
   talloc_set_destructor(holder, drop_json);
   return *holder = value;
}

void *
memory_grow(const void *context, void *array, size_t count, size_t element_size)
{
   /* The capacity is the next power of two, so it needs no field of its own. */
   if ((count & (count - 1)) == 0)
      array =
         memory_check(talloc_realloc_size(context, array, (count ? count * 2 : 1) * element_size));
   memset((char *)array + count * element_size, 0, element_size);
   return array;
}

void
memory_sort(void *array, size_t count, size_t size, int (*order)(const void *, const void *))
{
   if (count > 1)
      qsort(array, count, size, order);
}
