#include "census/mesa/mesa.h"

#include "census/hints.h"
#include "census/links.h"
#include "census/mesa/gc_slabs.h"
#include "census/mesa/glsl_ir.h"
#include "census/mesa/linear_buffers.h"
#include "census/mesa/nir.h"
#include "census/mesa/nir_copies.h"
#include "census/mesa/symbol_tables.h"
#include "census/mesa/utilities.h"
#include "census/rtti.h"

/* A context keeps its GL_VERSION string in a buffer of this size. */
enum {
   VERSION_BUFFER_SIZE = 100
};

static unsigned
container_hints(const struct object *block)
{
   /* A slab starts with a pointer to its parent. */
   return HINT_CONTAINER | (links_is_parent(block, object_word(block, 0)) ? 0 : HINT_BUFFER);
}

unsigned
mesa_hints(const struct object *block)
{
   if (!block->is_ralloc)
      return block->size == VERSION_BUFFER_SIZE ? HINT_VERSION : 0;
   return (shaders_could_be_one(block) ? HINT_SHADER : 0) |
          (symbol_tables_could_be_one(block) ? HINT_SYMBOL_TABLE : 0) |
          (block->size >= GC_SLABS_SMALLEST ? container_hints(block) : 0) |
          (nir_could_be_function(block) ? HINT_NIR_FUNCTION : 0) |
          (programs_could_be_one(block) ? HINT_PROGRAM : 0);
}

static void
find_version(struct graph *graph)
{
   struct hinted hinted = {.hint = HINT_VERSION};

   for (uint32_t id; (id = hints_next(graph, &hinted));) {
      char text[VERSION_BUFFER_SIZE];
      graph_read_text(graph, graph_object(graph, id)->start, text, sizeof(text));
      const char *version = strstr(text, " Mesa ");
      size_t digits = version ? strspn(version + 6, "0123456789.") : 0;
      if (digits && digits + 5 < sizeof(graph->compiler)) {
         memcpy(graph->compiler, version + 1, digits + 5);
         return;
      }
   }
}

void
mesa_find_owners(struct graph *graph)
{
   shaders_find(graph);
   symbol_tables_find(graph);
   if (!graph->whole)
      symbol_tables_adopt_parts(graph);
}

void
mesa_decode_buffers(struct graph *graph)
{
   linear_buffers_decode(graph);
}

struct glsl_side {
   struct graph *graph;
   struct glsl_ir ir;
};

static void
describe_glsl_side(void *data)
{
   struct glsl_side *side = data;

   if (side->graph->whole)
      symbol_tables_adopt_parts(side->graph);
   rtti_apply(side->graph);
   glsl_ir_describe(side->graph, &side->ir);
}

void
mesa_describe_ir(struct graph *graph)
{
   struct glsl_side glsl = {.graph = graph};
   struct nir_queue nir = {0};
   struct programs programs = {0};

   nir_walk_shaders(graph, &nir, (struct job){describe_glsl_side, &glsl});
   glsl_ir_find_roots(graph, &glsl.ir);
   nir_add_owners(graph, &nir);
   programs_find(graph, &programs);
   nir_copies_assign(graph, &programs);
   programs_free(&programs);
}

void
mesa_describe_rest(struct graph *graph)
{
   utilities_describe(graph);
   find_version(graph);
}
