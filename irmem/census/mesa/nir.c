/* A nir_shader is the parent of its functions, each of which points back at it. From there all that
 * it contains hangs from exec_lists, which are found by their shape. The walk that gives nodes
 * their types also marks them as contained, so NIR needs no tracer but for names. */
#include "census/mesa/nir.h"

#include "census/fetch.h"
#include "census/mesa/gc_slabs.h"
#include "census/mesa/nir_nodes.h"
#include "census/owners.h"
#include "census/sieve.h"

enum {
   SMALLEST_FUNCTION = 48,
   LARGEST_FUNCTION = 256,
   SMALLEST_SHADER = 192,
   LARGEST_SHADER = 4096,
};

static const char mismatch[] = "some NIR has links that do not match";
static const char unknown_layout[] = "some NIR has a layout that could not be made out";

struct walk {
   struct graph *graph;
   const struct object *shader;
   bool is_lowered;
   const char *why; /* the shader cannot be judged */
   VECTOR(uint32_t) pending;
};

struct cursor {
   uintptr_t at, from, end;
};

/* 0 until a shader with a function has shown them. */
static size_t functions_offset, shader_length;
static bool kept_by_shaders;

static struct cursor
list_start(const struct object *holder, size_t offset)
{
   const uintptr_t head = object_address(holder) + offset;
   return (struct cursor){object_word(holder, offset), head, head + 16};
}

/* The list's next node, now marked as contained, or NULL. */
static struct object *
list_next(struct walk *walk, struct cursor *cursor)
{
   if (cursor->at == cursor->end)
      return NULL;

   struct object *node = graph_find(walk->graph, cursor->at);
   /* An instruction can have a record of debug information in front of it. */
   if (node && graph_is_inner(walk->graph, node) && cursor->at > object_address(node) &&
       cursor->at - node->start <= UINT8_MAX)
      node->payload = cursor->at - node->start;
   if (!node || node->is_container || object_address(node) != cursor->at ||
       node->marks & OBJECT_CONTAINED || object_word(node, NIR_PREV) != cursor->from) {
      walk->why = mismatch;
      return NULL;
   }
   node->marks |= OBJECT_CONTAINED;
   *cursor = (struct cursor){object_word(node, NIR_NEXT), cursor->at, cursor->end};
   return node;
}

static void
add_control(struct walk *walk, struct object *node)
{
   const uint32_t kind = object_u32(node, NIR_CONTROL_KIND);

   node->marks |= OBJECT_CONTAINED;
   if (kind >= NIR_CONTROL_KINDS) {
      walk->why = unknown_layout;
      return;
   }
   nir_nodes_add_control(node, kind);
   *must(vector_push(&walk->pending)) = graph_id(walk->graph, node);
}

/* The first node of a kind that `holder` points to, that points back, and that is on no list. */
static void
add_unlisted(struct walk *walk, const struct object *holder, enum nir_control_kind kind,
             size_t back_offset)
{
   for (size_t offset = 32; offset < object_length(holder); offset += 8) {
      struct object *node = graph_pointee(walk->graph, holder, offset);
      if (node && !(node->marks & OBJECT_CONTAINED) && object_u32(node, NIR_CONTROL_KIND) == kind &&
          object_word(node, back_offset) == object_address(holder)) {
         add_control(walk, node);
         return;
      }
   }
}

static void
walk_lists(struct walk *walk, const struct object *holder)
{
   for (size_t offset = 0; offset < object_length(holder); offset += 8) {
      if (!nir_is_list(walk->graph, holder, offset))
         continue;

      struct cursor cursor = list_start(holder, offset);
      for (struct object *node; (node = list_next(walk, &cursor));) {
         if (holder == walk->shader && offset == functions_offset) {
            nir_nodes_add_function(node);
            add_unlisted(walk, node, NIR_IMPL, NIR_IMPL_FUNCTION);
         } else if (object_word(node, NIR_CONTROL_PARENT) == object_address(holder)) {
            add_control(walk, node);
         } else {
            nir_nodes_add_variable_or_register(walk->graph, node, walk->is_lowered);
         }
      }
      offset += NIR_LIST_SIZE - 8;
   }
}

static void
walk_control(struct walk *walk, const struct object *node)
{
   const uint32_t kind = object_u32(node, NIR_CONTROL_KIND);

   if (kind == NIR_BLOCK) {
      struct cursor cursor = list_start(node, NIR_BLOCK_INSTRUCTIONS);
      for (struct object *instruction; (instruction = list_next(walk, &cursor));) {
         if (!nir_nodes_add_instruction(walk->graph, instruction, node))
            walk->why = unknown_layout;
      }
      return;
   }
   walk_lists(walk, node);
   if (kind == NIR_IMPL)
      add_unlisted(walk, node, NIR_BLOCK, NIR_CONTROL_PARENT);
}

/* From Mesa 24.3 a gl_shader keeps NIR in place of GLSL IR. It is complete once the gl_shader
 * points to it, and nothing changes it afterwards. */
static void
add_owner(struct graph *graph, struct object *shader, uint32_t above, const char *why)
{
   struct owner *compiled = &graph->owners.items[above];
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

/* One shader's slabs are decoded, walked and bundled in one go, while they are in the cache. */
static void
add_shader(struct walk *walk, uint32_t id)
{
   struct graph *graph = walk->graph;
   const uint32_t above = owners_above(graph, graph_object(graph, id));
   const size_t first_container = graph->containers.count;
   static uint16_t type;

   fetch_tree_contents(graph, graph_object(graph, id));
   const uint32_t context = gc_slabs_context_of(graph, graph_object(graph, id));
   walk->why = !context || gc_slabs_decode(graph, context) ? NULL : unknown_layout;
   walk->is_lowered = !graph->owners.items[above].shader;
   walk->pending.count = 0;

   struct object *shader = graph_object(graph, id);
   walk->shader = shader;
   type = type ? type : types_intern("nir_shader", TYPE_OBJECT);
   object_set_type(shader, type, IRMEM_IR_ROOT);
   walk_lists(walk, shader);
   for (size_t i = 0; i < walk->pending.count; i++)
      walk_control(walk, graph_object(graph, walk->pending.items[i]));
   nir_nodes_add_removed(graph, shader, context ? graph_object(graph, context) : NULL);
   add_owner(graph, shader, above, walk->why);
   graph_bundle(graph, first_container);
}

static bool
could_be_function(const struct object *block, const struct sieve *sieve)
{
   return object_length(block) - SMALLEST_FUNCTION <= LARGEST_FUNCTION - SMALLEST_FUNCTION &&
          !block->roles && block->is_ralloc && sieve_passes(sieve, block);
}

static bool
is_first_function(const struct graph *graph, const struct object *block, struct sieve *sieve)
{
   const struct object *shader = graph_parent(graph, block);

   if (!could_be_function(block, sieve) || shader->roles || shader->owner || shader->is_described ||
       object_length(shader) - SMALLEST_SHADER > LARGEST_SHADER - SMALLEST_SHADER ||
       !sieve_note(sieve, block, object_word(block, NIR_FUNCTION_SHADER) == object_address(shader)))
      return false;

   const size_t offset = object_word(block, NIR_PREV) - object_address(shader);
   if (offset >= object_length(shader) || object_word(shader, offset) != object_address(block) ||
       !nir_is_list(graph, shader, offset))
      return false;
   functions_offset = offset;
   shader_length = object_length(shader);
   return true;
}

/* A context that its parent starts with is that of a shader: one with no function, or one whose
 * layout is new. */
static void
add_stray_context(struct walk *walk, uint32_t context)
{
   struct graph *graph = walk->graph;
   const uint32_t id = graph_object(graph, context)->parent;
   struct object *shader = graph_object(graph, id);
   const bool is_shader =
      !shader->owner && !shader->roles && gc_slabs_context_of(graph, shader) == context;

   if (is_shader && object_length(shader) == shader_length &&
       nir_is_list(graph, shader, functions_offset)) {
      add_shader(walk, id);
      return;
   }
   if (is_shader)
      add_owner(graph, shader, owners_above(graph, shader), unknown_layout);
   gc_slabs_decode(graph, context);
}

void
nir_describe(struct graph *graph)
{
   struct walk walk = {.graph = graph};
   struct sieve sieve = sieve_create(graph);

   nir_nodes_begin(graph);
   for (uint32_t id = 1; id <= graph->block_count; id++) {
      const struct object *block = graph_object(graph, id), *ahead = fetch_ahead(graph, block);
      if (could_be_function(ahead, &sieve))
         __builtin_prefetch(graph_parent(graph, ahead));
      if (is_first_function(graph, block, &sieve))
         add_shader(&walk, block->parent);
   }
   for (uint32_t id = 1; id <= graph->block_count; id++) {
      if (gc_slabs_is_waiting(graph, graph_object(graph, id)))
         add_stray_context(&walk, graph_object(graph, id)->parent);
   }
   vector_free(&walk.pending);
   sieve_free(&sieve);
}

bool
nir_is_kept_by_shaders(void)
{
   return kept_by_shaders;
}
