/* A nir_shader is the parent of its functions, each of which points back at it. */
#include "census/mesa/nir.h"

#include "census/fetch.h"
#include "census/hints.h"
#include "census/links.h"
#include "census/mesa/gc_slabs.h"
#include "census/mesa/nir_nodes.h"
#include "census/mesa/nir_walk.h"
#include "census/owners.h"

enum {
   SMALLEST_FUNCTION = 48,
   LARGEST_FUNCTION = 256,
   SMALLEST_SHADER = 192,
   LARGEST_SHADER = 4096,

   /* An annex has room for this share of the blocks, beyond what its next shader could need. */
   BLOCKS_PER_SPARE_OBJECT = 8,
   BLOCKS_PER_SPARE_CONTAINER = 16,
};

/* One thread's way through the shaders. */
struct share {
   _Alignas(HELPER_ALIGNMENT) const struct nir_shaders *all;
   struct job first;
   bool is_from_the_end;
   size_t passed;
   struct room needed; /* for the next */
   struct annex *annex;
};

/* 0 until a shader with a function has shown them. */
static size_t functions_offset, shader_length;
static bool kept_by_shaders;

/* From Mesa 24.3 a gl_shader keeps NIR in place of GLSL IR. It is complete once the gl_shader
 * points to it, and nothing changes it afterwards. */
static void
add_owner(struct graph *graph, struct object *shader, const char *why)
{
   struct owner *compiled = &graph->owners.items[owners_above(graph, shader)];
   const uint32_t gl_shader = compiled->shader;
   enum owner_state state = OWNER_UNSURE;

   if (gl_shader) {
      kept_by_shaders = true;
      state = compiled->state == OWNER_IN_FLIGHT ? OWNER_IN_FLIGHT
              : why                              ? OWNER_UNREADABLE
                                                 : OWNER_AT_REST;
      if (compiled->state == OWNER_PLAIN)
         compiled->state = OWNER_AT_REST;
   }
   struct owner *owner = owners_add(graph, shader, gl_shader ? "shaders" : "other NIR", state);
   owner->shader = gl_shader;
   owner->why = why;
   owner->is_nir = true;
}

static void
set_shader_type(struct object *shader)
{
   static uint16_t type;

   type = type ? type : types_intern("nir_shader", TYPE_OBJECT);
   object_set_type(shader, type, IRMEM_IR_ROOT);
}

bool
nir_could_be_function(const struct object *block)
{
   return object_length(block) - SMALLEST_FUNCTION <= LARGEST_FUNCTION - SMALLEST_FUNCTION &&
          links_is_parent(block, object_word(block, NIR_FUNCTION_SHADER));
}

static bool
is_first_function(const struct graph *graph, const struct object *block)
{
   const struct object *shader = graph_parent(graph, block);

   if (block->roles || graph->hints.items[graph_id(graph, block)] & HINT_VTABLE || shader->roles ||
       shader->owner || shader->is_described ||
       object_length(shader) - SMALLEST_SHADER > LARGEST_SHADER - SMALLEST_SHADER ||
       object_word(block, NIR_FUNCTION_SHADER) != object_address(shader))
      return false;

   const size_t offset = object_word(block, NIR_PREV) - object_address(shader);
   if (offset >= object_length(shader) || object_word(shader, offset) != object_address(block) ||
       !nir_is_list(graph, shader, offset))
      return false;
   functions_offset = offset;
   shader_length = object_length(shader);
   return true;
}

static void
find_shaders(struct graph *graph, struct nir_shaders *all)
{
   struct hinted hinted = {.hint = HINT_NIR_FUNCTION};
   struct map trees = {0};

   for (uint32_t id; (id = hints_next(graph, &hinted));) {
      if (!is_first_function(graph, graph_object(graph, id)))
         continue;
      struct object *shader = graph_parent(graph, graph_object(graph, id));
      uint32_t *first = must(map_at(&trees, graph_id(graph, graph_root(graph, shader))));
      set_shader_type(shader);
      *must(vector_push(&all->found)) = (struct nir_found){
         graph_id(graph, shader), *first ? *first - 1 : all->found.count, NULL, NULL};
      *first = *first ? *first : all->found.count;
   }
   map_free(&trees);
}

/* A ralloc tree belongs to the thread that comes to it first. */
static bool
take_tree(const struct share *share, const struct nir_found *found)
{
   const void *walker = NULL;
   return atomic_compare_exchange_strong(&share->all->found.items[found->first_in_tree].walker,
                                         &walker, share) ||
          walker == share;
}

/* Stops at a shader that might not fit the annex. */
static void
walk_share(void *data)
{
   struct share *share = data;
   struct nir_walk walk = {.graph = &share->annex->graph, .functions_offset = functions_offset};
   const size_t count = share->all->found.count;

   if (share->first.run)
      share->first.run(share->first.data);
   share->first.run = NULL;
   for (; share->passed < count; share->passed++) {
      struct nir_found *found =
         &share->all->found
             .items[share->is_from_the_end ? count - 1 - share->passed : share->passed];
      if (!take_tree(share, found))
         continue;
      fetch_tree_contents(walk.graph, graph_object(walk.graph, found->shader));
      share->needed = gc_slabs_room_needed(walk.graph, graph_object(walk.graph, found->shader));
      if (!annex_has_room(share->annex, share->needed))
         break;
      found->why = nir_walk_shader(&walk, found->shader);
   }
   vector_free(&walk.pending);
}

/* The helper does more, so it has the annex that need not be moved. */
static void
walk_side_by_side(struct graph *graph, const struct nir_shaders *all, struct job meanwhile)
{
   struct annex annexes[2];
   struct share own = {all, meanwhile, true, .annex = &annexes[1]};
   struct share other = {all, .annex = &annexes[0]};

   do {
      annex_open(graph, annexes,
                 (struct room){graph->block_count / BLOCKS_PER_SPARE_OBJECT + own.needed.objects +
                                  other.needed.objects,
                               graph->block_count / BLOCKS_PER_SPARE_CONTAINER +
                                  own.needed.containers + other.needed.containers});
      helper_run(graph->block_count, (struct job){walk_share, &own},
                 (struct job){walk_share, &other});
      annex_close(graph, annexes);
   } while (own.passed < all->found.count || other.passed < all->found.count);
}

static void
walk_in_turn(struct graph *graph, struct nir_found *found, size_t count)
{
   struct nir_walk walk = {.graph = graph, .functions_offset = functions_offset};

   for (size_t i = 0; i < count; i++) {
      fetch_tree_contents(graph, graph_object(graph, found[i].shader));
      found[i].why = nir_walk_shader(&walk, found[i].shader);
   }
   vector_free(&walk.pending);
}

void
nir_walk_shaders(struct graph *graph, struct nir_shaders *all, struct job meanwhile)
{
   nir_nodes_begin(graph);
   gc_slabs_begin();
   find_shaders(graph, all);
   if (graph->block_count >= HELPER_FEWEST_BLOCKS && all->found.count) {
      walk_side_by_side(graph, all, meanwhile);
   } else {
      meanwhile.run(meanwhile.data);
      walk_in_turn(graph, all->found.items, all->found.count);
   }
}

/* A context that its parent starts with is that of a shader: one with no function, or one whose
 * layout is new. */
static void
add_stray_context(struct graph *graph, uint32_t context)
{
   const uint32_t id = graph_object(graph, context)->parent;
   struct object *shader = graph_object(graph, id);
   const bool is_shader =
      !shader->owner && !shader->roles && gc_slabs_context_of(graph, shader) == context;

   if (is_shader && object_length(shader) == shader_length &&
       nir_is_list(graph, shader, functions_offset)) {
      struct nir_found found = {.shader = id};
      set_shader_type(shader);
      walk_in_turn(graph, &found, 1);
      add_owner(graph, graph_object(graph, id), found.why);
      return;
   }
   if (is_shader)
      add_owner(graph, shader, nir_unknown_layout);
   gc_slabs_decode(graph, context);
}

void
nir_add_owners(struct graph *graph, struct nir_shaders *all)
{
   struct hinted hinted = {.hint = HINT_CONTAINER, .seldom_reads = true};

   for (size_t i = 0; i < all->found.count; i++)
      add_owner(graph, graph_object(graph, all->found.items[i].shader), all->found.items[i].why);
   vector_free(&all->found);
   for (uint32_t id; (id = hints_next(graph, &hinted));) {
      if (gc_slabs_is_waiting(graph, graph_object(graph, id)))
         add_stray_context(graph, graph_object(graph, id)->parent);
   }
}

bool
nir_is_kept_by_shaders(void)
{
   return kept_by_shaders;
}
