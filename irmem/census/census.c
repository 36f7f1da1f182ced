#include "census/census.h"

#include "census/edges.h"
#include "census/mesa/mesa.h"
#include "census/rtti.h"
#include "census/tags.h"
#include "census/trees.h"
#include "census/whole.h"
#include "record/solo.h"

static void
describe_ir(struct graph *graph)
{
   mesa_find_owners(graph);
   if (tables_have_tagged_sites) {
      tags_add_carvings(graph);
      tags_apply(graph);
   }
   mesa_decode_buffers(graph);
   mesa_describe_ir(graph);
   edges_find_names(graph);
}

void
census_take(struct graph *graph)
{
   graph_init(graph, true);
   rtti_begin();
   whole_load(graph);
   describe_ir(graph);
}

void
census_take_shader(struct graph *graph, uintptr_t block)
{
   graph_init(graph, false);
   rtti_begin();
   trees_pull_block(graph, block);
   describe_ir(graph);
}

void
census_type_rest(struct graph *graph)
{
   mesa_describe_rest(graph);
}

void
census_find_owners(struct graph *graph)
{
   owners_spread(graph);
}

void
census_settle(struct graph *graph, struct rest rest)
{
   owners_settle(graph, rest);
   edges_follow(graph);
}

uintptr_t
census_first_to_go(uintptr_t shader_block)
{
   struct object block;
   return trees_read_block(shader_block, &block) ? mesa_own_source(&block) : 0;
}

enum glimpse
census_glimpse(uintptr_t block)
{
   bool has_children;

   const bool alone = solo_open(threads_self);
   const bool is_shader =
      blocks_is_live(block) && mesa_block_is_shader(block, alone, &has_children);
   solo_close(threads_self, alone);
   if (!is_shader)
      return GLIMPSE_NO_SHADER;
   return has_children ? GLIMPSE_COMPILED_SHADER : GLIMPSE_NEW_SHADER;
}

bool
census_worth_a_glimpse(size_t size)
{
   return size >= MESA_SMALLEST_SHADER && size <= MESA_LARGEST_SHADER;
}
