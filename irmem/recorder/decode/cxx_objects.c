#include "recorder/decode/cxx_objects.h"

#include "recorder/census/peek.h"
#include "recorder/decode/origin.h"

enum {
   /* libstdc++'s _Rb_tree_node_base. The tree's header is one too, and the root's parent. */
   TREE_PARENT = WORD,
   TREE_LEFT = 2 * WORD,
   TREE_RIGHT = 3 * WORD,
   TREE_LINKS = 4 * WORD,
   TREE_BLACK = 1,

   LARGEST_USE = 8 * WORD,
};

/* An llvm::User comes behind its operands. Each is a Use, with a pointer to it. */
struct use_layout {
   size_t size, user;
};

/* Of a live block that has the links of a node, or else 0. */
static uintptr_t
link_of(uintptr_t node, size_t offset)
{
   const size_t size = blocks_is_live(node) ? blocks_usable_size(node) : 0;
   return size > TREE_LINKS && size < SMALLEST_PAGE ? *(const uintptr_t *)(node + offset) : 0;
}

static bool
is_tree_node(const struct object *block)
{
   const uintptr_t start = block->start, parent = object_word(block, TREE_PARENT);
   const uintptr_t left = object_word(block, TREE_LEFT), right = object_word(block, TREE_RIGHT);

   if (object_u32(block, 0) > TREE_BLACK || !could_be_pointer(parent) || parent % WORD ||
       left % BLOCK_ALIGNMENT || right % BLOCK_ALIGNMENT)
      return false;
   if (left || right)
      return link_of(left ? left : right, TREE_PARENT) == start;
   if (link_of(parent, TREE_LEFT) == start || link_of(parent, TREE_RIGHT) == start)
      return true;
   /* A tree of one node. Its header can be anywhere. */
   return object_u32(block, 0) == TREE_BLACK && peek_word(parent + TREE_PARENT) == start;
}

/* How many operands the block starts with. */
static size_t
count_uses(const struct object *block, struct use_layout use)
{
   const uintptr_t user = object_word(block, use.user);
   const size_t length = user - block->start;

   if (length >= block->size || length % use.size)
      return 0;
   for (size_t offset = use.user; offset < length; offset += use.size) {
      if (object_word(block, offset) != user)
         return 0;
   }
   return length / use.size;
}

/* One pointer into a block proves little, so the layout is learned from a user of several. */
static bool
is_llvm_user(const struct object *block)
{
   static VECTOR(struct use_layout) layouts;
   const uint32_t module = origin_module(block->site);

   must(vector_reserve(&layouts, module + 1));
   struct use_layout *known = &layouts.items[module];
   for (size_t user = 0; !known->size && user < LARGEST_USE; user += WORD) {
      if (object_word(block, user) - block->start >= block->size)
         continue;
      for (size_t size = user + WORD; !known->size && size <= LARGEST_USE; size += WORD) {
         if (size >= 3 * WORD && count_uses(block, (struct use_layout){size, user}) >= 3) {
            *known = (struct use_layout){size, user};
            summaries_fields_found++;
         }
      }
   }
   return known->size && count_uses(block, *known);
}

static unsigned
describe(struct object *block)
{
   static uint16_t tree_node, user;

   if (block->is_ralloc || block->type || block->size <= TREE_LINKS ||
       block->size >= SMALLEST_PAGE || !(origin_of(block->site) & ORIGIN_NEW))
      return 0;
   if (origin_of(block->site) & ORIGIN_LLVM && is_llvm_user(block))
      block->type = types_once(&user, "llvm::User");
   else if (is_tree_node(block))
      block->type = types_once(&tree_node, "std::_Rb_tree_node");
   return 0;
}

const struct decoder cxx_objects_decoder = {.hints = describe};
