/* For IR_MEM_POISON: overwrites each block that is called abandoned. If the program needed one
 * after all, it then crashes or gives another result. */
#include "recorder/decode/ralloc/abandoned.h"

#include "recorder/decode/ralloc/links.h"

#include <stdlib.h>

enum {
   POISON = 0xa5
};

bool
abandoned_is_poisoned(void)
{
   return getenv("IR_MEM_POISON");
}

/* A destructor would read its block as ralloc frees it. */
void
abandoned_poison(const struct abandoned_search *search)
{
   for (size_t i = 0; abandoned_is_poisoned() && i < search->suspects.count; i++) {
      const struct object *block = graph_object(search->scan.graph, search->suspects.items[i]);
      ((uintptr_t *)links_at(block->start))[LINK_DESTRUCTOR] = 0;
      memset((void *)object_address(block), POISON, object_length(block));
   }
}
