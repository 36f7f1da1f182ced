#include "recorder/decode/ralloc/links.h"

#include "recorder/stacks/modules.h"

/* 0 can be the size of a context or the parent of a root, so the other blocks decide. */
bool
links_follow_size(uintptr_t word)
{
   static atomic_bool sizes_were_seen;

   if (word && !could_be_pointer(word))
      sizes_were_seen = true;
   return sizes_were_seen && !blocks_is_live(word);
}

bool
links_lead_back(uintptr_t start, const uintptr_t *links)
{
   const uintptr_t *parent = links_of_neighbour(links[LINK_PARENT]);
   if (!parent || links[LINK_PARENT] == start ||
       (links[LINK_DESTRUCTOR] && !modules_find(links[LINK_DESTRUCTOR])))
      return false;
   if (!links[LINK_PREV])
      return parent[LINK_CHILD] == start;

   const uintptr_t *prev = links_of_neighbour(links[LINK_PREV]);
   return prev && prev[LINK_NEXT] == start && prev[LINK_PARENT] == links[LINK_PARENT];
}

bool
links_could_be_root(uintptr_t start, const uintptr_t *links)
{
   if (links[LINK_PARENT] || links[LINK_PREV] || links[LINK_NEXT])
      return false;
   const uintptr_t *child = links_of_neighbour(links[LINK_CHILD]);
   return !links[LINK_CHILD] || (child && child[LINK_PARENT] == start);
}

bool
links_have_destructor(const struct object *block)
{
   return block->is_ralloc && links_of(block) && links_of(block)[LINK_DESTRUCTOR];
}

bool
links_are_coming_apart(const struct object *block)
{
   const uintptr_t *links = block->is_ralloc ? links_of(block) : NULL;
   if (!links || !links[LINK_CHILD])
      return false;

   const uintptr_t *first = links_of_neighbour(links[LINK_CHILD]);
   return !first || first[LINK_PREV];
}
