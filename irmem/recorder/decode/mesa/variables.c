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

unsigned
variables_read_name(struct graph *graph, struct object *variable, uintptr_t address)
{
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
