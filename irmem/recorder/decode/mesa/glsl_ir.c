/* Every node has a vtable pointer and its links in a list. The rest differs by class and
 * release, so a node's edges are read from what its words point to:
 *
 *    the links of a node whose `prev` points back     a list that it contains
 *    a variable                                       which it uses
 *    a function or a signature                        which it only refers to
 *    any other node of the same owner                 an operand, which it contains
 *
 * An operand that is out of use can still be pointed to, so dead nodes are a lower bound.
 */
#include "recorder/decode/mesa/glsl_ir.h"

#include "recorder/census/edges.h"
#include "recorder/census/owners.h"
#include "recorder/decode/decode.h"
#include "recorder/decode/hints.h"
#include "recorder/decode/mesa/layout.h"
#include "recorder/decode/mesa/mesa.h"
#include "recorder/decode/mesa/variables.h"
#include "recorder/decode/rtti.h"

enum {
   LARGEST_LIST = 4 * WORD,
   /* The library has thousands. No real shader has a tenth as many outside a gl_shader. */
   LIBRARY_SIGNATURES = 200,
};

static struct {
   uint16_t instruction, variable, function, signature, constant, list;
} types;

/* A list ends at a sentinel just behind its head. Up to Mesa 12 the two overlap. */
static bool
is_end(uintptr_t head, uintptr_t links)
{
   return links == head + WORD || links == head + 2 * WORD;
}

/* The node whose links are at the address, if its `prev` is `from`. */
static struct object *
node_after(const struct graph *graph, uintptr_t links, uintptr_t from)
{
   struct object *node = graph_find(graph, links);
   return node && object_word(node, links - object_address(node) + WORD) == from ? node : NULL;
}

/* The list's head is at `offset` in `holder`. */
static void
trace_list(struct graph *graph, const struct object *holder, size_t offset, irmem_walk *walk)
{
   const uintptr_t head = object_address(holder) + offset;
   uintptr_t from = head, links = object_word(holder, offset);

   /* Each node has one `prev`, so the walk cannot go round in a circle, unless a thread is changing
    * the list. */
   for (size_t left = graph->objects.count; !is_end(head, links); left--) {
      struct object *node = node_after(graph, links, from);
      if (!node || !(node->roles & IRMEM_NODE) || !left) {
         edges_report_broken(walk);
         return;
      }
      edges_report(walk, IRMEM_CONTAINS, node);
      from = links;
      links = object_word(node, links - object_address(node));
   }
}

static void
trace_root_list(struct graph *graph, const struct object *list, irmem_walk *walk)
{
   if (edges_wanted(walk, IRMEM_CONTAINS))
      trace_list(graph, list, 0, walk);
}

/* The elements of an array or struct constant hang from a plain array of pointers. */
static void
trace_elements(struct graph *graph, struct object *array, irmem_walk *walk)
{
   for (size_t offset = 0; offset < object_length(array); offset += WORD) {
      struct object *element = graph_pointee(graph, array, offset);
      if (!element || element->type != types.constant)
         return;
      edges_report(walk, IRMEM_CONTAINS, element);
   }
}

static void
trace_node(struct graph *graph, const struct object *node, irmem_walk *walk)
{
   const struct mesa_layout *layout = mesa_layout_of(node);

   if (edges_wanted(walk, IRMEM_NAME) && node->type == types.variable)
      irmem_ref(walk, IRMEM_NAME, (const void *)field_word(&layout->glsl_variable_name, node));
   if (edges_wanted(walk, IRMEM_NAME) && node->type == types.function)
      irmem_ref(walk, IRMEM_NAME, (const void *)field_word(&layout->glsl_function_name, node));
   if (!edges_wanted(walk, IRMEM_CONTAINS))
      return;

   for (size_t offset = WORD; offset < object_length(node); offset += WORD) {
      uintptr_t address = object_word(node, offset);
      const bool is_link = offset - field_offset(&layout->glsl_links) < 2 * WORD;
      struct object *to = could_be_pointer(address) && !is_link ? graph_find(graph, address) : NULL;
      if (!to || to == node)
         continue;

      if (!(to->roles & IRMEM_NODE)) {
         if (node->type == types.constant && address == object_address(to))
            trace_elements(graph, to, walk);
      } else if (address != object_address(to)) {
         if (!object_word(node, offset + WORD) &&
             node_after(graph, address, object_address(node) + offset))
            trace_list(graph, node, offset, walk);
      } else if (to->roles & IRMEM_VARIABLE) {
         edges_report(walk, IRMEM_USES, to);
      } else if (to->type != types.function && to->type != types.signature &&
                 to->owner == node->owner) {
         edges_report(walk, IRMEM_CONTAINS, to);
      }
   }
}

/* The library's nodes are in a tree that is no shader's. */
static void
find_library(struct graph *graph, const struct map *signatures)
{
   for (size_t i = 0; i < signatures->capacity; i++) {
      struct object *root = graph_object(graph, signatures->entries[i].key);
      if (signatures->entries[i].value >= LIBRARY_SIGNATURES && !root->owner)
         owners_add(graph, root, decode_shared_library, OWNER_PLAIN);
   }
}

static void
describe_node(struct graph *graph, struct object *node, struct map *signatures)
{
   node->roles |= IRMEM_NODE;
   if (node->type == types.variable) {
      struct field *name = &mesa_layout_of(node)->glsl_variable_name;
      variables_learn_name(graph, name, node);
      node->roles |= variables_read_name(graph, name, node);
   } else if (node->type == types.function) {
      variables_learn_name(graph, &mesa_layout_of(node)->glsl_function_name, node);
   } else {
      node->marks |= OBJECT_NAME_FOUND;
   }

   if (node->type == types.signature && !owners_above(graph, node))
      ++*must(map_at(signatures, graph_id(graph, graph_root(graph, node))));
}

static void
describe_nodes(struct graph *graph, struct map *signatures)
{
   enum node_test {
      UNASKED,
      NODE,
      OTHER
   };
   VECTOR(enum node_test) verdicts = {0};

   must(vector_reserve(&verdicts, types_all.count + 1));
   hints_foreach(graph, HINT_VTABLE, id) {
      struct object *object = graph_object(graph, id);
      if (!object->type || !object->is_ralloc || object->is_described)
         continue;
      if (verdicts.items[object->type] == UNASKED) {
         struct rtti_class class = rtti_class_of(object_word(object, 0));
         /* A node that another thread is still constructing has a macro's type and no vtable. */
         if (!class.type && object->type == types.instruction)
            continue;
         verdicts.items[object->type] = class.base == types.instruction ? NODE : OTHER;
         if (class.base == types.instruction)
            edges_set_tracer(graph, object->type, trace_node);
      }
      if (verdicts.items[object->type] != NODE)
         continue;

      describe_node(graph, object, signatures);
   }
   vector_free(&verdicts);
}

/* A shader's IR is a list on its own, which the shader points to. Whether the nodes on it have
 * types shows whether there is RTTI. */
static void
find_root_list(struct graph *graph, struct owner *owner)
{
   const struct object *shader = graph_object(graph, owner->root);

   for (size_t offset = 0; offset < object_length(shader); offset += WORD) {
      struct object *list = graph_pointee(graph, shader, offset);
      if (!list || list->parent != owner->root || object_length(list) > LARGEST_LIST)
         continue;
      const uintptr_t head = object_address(list), links = object_word(list, 0);
      const struct object *first = node_after(graph, links, head);
      if (object_word(list, WORD) || (!first && !is_end(head, links)))
         continue;

      if (first)
         field_vote(&mesa_layout_of(first)->glsl_links, links - object_address(first));
      object_set_type(list, types.list, IRMEM_IR_ROOT);
      owner->ir = IR_GLSL;
      /* Where shaders keep NIR, one that still has GLSL IR is being converted. */
      if (mesa_layout_of(shader)->shaders_keep_nir)
         owner->state = OWNER_IN_FLIGHT;
      if (owner->state == OWNER_IN_FLIGHT)
         return;
      owner->state = OWNER_AT_REST;
      if (first && !(first->roles & IRMEM_NODE))
         owner->why = "GLSL IR has no RTTI, so its nodes cannot be told apart";
      else if (first && first->roles & IRMEM_VARIABLE &&
               !field_is_known(&mesa_layout_of(first)->glsl_variable_name))
         owner->why = "the names of GLSL variables were not found";
      if (owner->why)
         owner->state = OWNER_UNREADABLE;
      return;
   }
}

void
glsl_ir_describe(struct graph *graph)
{
   struct map signatures = {0}; /* how many each root has that is no shader's */

   if (!types.instruction) {
      types.instruction = types_intern("ir_instruction", TYPE_OBJECT);
      types.variable = types_intern(mesa_glsl_variable, TYPE_OBJECT);
      types.function = types_intern("ir_function", TYPE_OBJECT);
      types.signature = types_intern("ir_function_signature", TYPE_OBJECT);
      types.constant = types_intern("ir_constant", TYPE_OBJECT);
      types.list = types_intern("exec_list", TYPE_OBJECT);
   }

   describe_nodes(graph, &signatures);
   find_library(graph, &signatures);
   map_free(&signatures);
   edges_set_tracer(graph, types.list, trace_root_list);
   for (size_t i = 1; i < graph->owners.count; i++) {
      struct owner *owner = &graph->owners.items[i];
      if (owner->unit &&
          graph->units.items[owner->unit].address == graph_object(graph, owner->root)->start)
         find_root_list(graph, owner);
   }
}
