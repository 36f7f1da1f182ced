#include "recorder/decode/mesa/variables.h"

#include "recorder/census/edges.h"
#include "recorder/census/peek.h"

/* GLSL reserves it. */
static const char builtin_prefix[3] = {'g', 'l', '_'};

static bool
is_builtin(const struct object *block, size_t offset)
{
   char prefix[sizeof(builtin_prefix)];

   return offset + sizeof(prefix) <= block->size &&
          peek_block(block->start, block->size, offset, prefix, sizeof(prefix)) == sizeof(prefix) &&
          !memcmp(prefix, builtin_prefix, sizeof(prefix));
}

/* A type starts with numbers that could pass for a short name, but is not the node's own. */
static bool
is_name(const struct graph *graph, const struct object *node, uintptr_t address)
{
   const struct object *holder = could_be_pointer(address) ? graph_find(graph, address) : NULL;
   char text[32];

   if (!holder || graph_find_block(graph, object_word(holder, address - object_address(holder))) ||
       !graph_read_text(graph, address, text, sizeof(text)))
      return false;
   const size_t length =
      strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
   return !text[length] &&
          length >= (holder == node || graph_parent(graph, holder) == node ? 1 : 4);
}

void
variables_learn_name(const struct graph *graph, struct field *name, const struct object *node)
{
   field_learn(name, at, 0, object_length(node), WORD, is_name(graph, node, object_word(node, at)));
}

unsigned
variables_read_name(struct graph *graph, const struct field *name, struct object *variable)
{
   const uintptr_t address = field_word(name, variable);
   struct object *block =
      address - variable->start < variable->size ? variable : graph_find_block(graph, address);
   const bool is_child = block && graph_parent(graph, block) == variable &&
                         object_address(block) == address && !block->roles &&
                         !object_is_container(block);

   if (!variable->is_described && (!block || block == variable || is_child)) {
      variable->marks |= OBJECT_NAME_FOUND;
      if (is_child)
         edges_mark_name(graph, block, variable);
   }
   /* A name in static storage is a temporary's. */
   return IRMEM_NODE | IRMEM_VARIABLE |
          (block && is_builtin(block, address - block->start) ? IRMEM_BUILTIN : 0);
}
