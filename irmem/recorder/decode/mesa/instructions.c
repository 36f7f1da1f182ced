#include "recorder/decode/mesa/instructions.h"

#include "recorder/decode/origin.h"
#include "recorder/decode/ralloc/links.h"
#include "recorder/decode/ralloc/ralloc.h"
#include "recorder/decode/referrers.h"
#include "recorder/stacks/modules.h"

/* All in words. */
enum {
   REACH = 48, /* from an instruction's links to its other fields, and from those to its operands */
   LARGEST_INSTRUCTION = 2 * REACH,
   WORDS_READ = 1024,

   NODES_WALKED = 16,
   FEWEST_NODES = 8,
   MOST_SHAPES = 8,
   EAGER_TRIES = 8,
};

struct instruction_shape {
   int links;  /* where they are, counted from the pointer to the operands */
   int offset; /* of that pointer in an instruction that is an object by itself, or -1 */
};

struct shapes {
   struct instruction_shape all[MOST_SHAPES];
   unsigned count;
};

/* A copy of some memory. */
struct view {
   uintptr_t address;
   int count;
   const uintptr_t *words;
};

static learned_by_module learned;
static uint16_t single_type;

static uintptr_t
word_at(const struct view *view, int index)
{
   return index >= 0 && index < view->count ? view->words[index] : 0;
}

static uintptr_t
address_of(const struct view *view, int index)
{
   return view->address + (intptr_t)index * WORD;
}

/* `words` needs room for `count`. */
static struct view
peek_view(uintptr_t address, uintptr_t *words, int count)
{
   return (struct view){address, (int)(system_peek(address, words, (size_t)count * WORD) / WORD),
                        words};
}

static bool
is_array_from_new(uintptr_t pointer)
{
   struct block record;
   return peek_record(pointer, &record) && origin_of(record.site) & ORIGIN_NEW;
}

static bool
is_name(const unsigned char *text, size_t room)
{
   size_t length = 0;

   while (length < room && is_printable(text[length]))
      length++;
   return length > 2 && (length == room || !text[length]);
}

/* A link can also point just behind itself, and so does a name that is kept inline. */
static bool
points_to_operands(const struct view *view, int field)
{
   const uintptr_t pointer = word_at(view, field), distance = pointer - address_of(view, field);

   if (!could_be_pointer(pointer))
      return false;
   if (distance > REACH * WORD || blocks_previous(pointer, distance) > address_of(view, field))
      return is_array_from_new(pointer);

   const int target = field + (int)(distance / WORD);
   return distance && distance % 4 == 0 && word_at(view, target + 1) != address_of(view, field) &&
          word_at(view, target) != address_of(view, field - 1) &&
          (target >= view->count || !is_name((const unsigned char *)&view->words[target], WORD));
}

/* Which of the two links is the next one makes no difference. */
static bool
is_linked(const struct view *view, int links)
{
   const uintptr_t node = address_of(view, links), one = word_at(view, links);

   return could_be_pointer(one) && could_be_pointer(word_at(view, links + 1)) && one != node &&
          peek_word(one + WORD) == node;
}

static bool
is_unlinked(const struct view *view, int links)
{
   const uintptr_t one = word_at(view, links);
   return one == word_at(view, links + 1) && (!one || one == address_of(view, links));
}

/* A block of the control flow graph is on a list too, and can have a container with inline storage.
 * Unlike an instruction, it has a list of its own, whose head has no node before it. */
static bool
heads_a_list(const struct view *view)
{
   for (int i = 0; i + 1 < view->count; i++) {
      if (could_be_pointer(view->words[i]) && !view->words[i + 1] &&
          peek_word(view->words[i] + WORD) == address_of(view, i))
         return true;
   }
   return false;
}

/* For the nodes from which a shape is learned, a pointer is not enough: a hash table's inline
 * storage looks the same, but is mostly empty. */
static bool
has_operands(const struct view *view, int field)
{
   const uintptr_t pointer = word_at(view, field);

   return points_to_operands(view, field) &&
          (is_array_from_new(pointer) || word_at(view, (int)((pointer - view->address) / WORD)));
}

/* A pass over NIR can keep a list of notes, each with an array behind it. Each note points to
 * another instruction of NIR, which is on a list too. The instructions of a back end point only to
 * their block, which is the same for the next one. */
static bool
is_note(const struct view *view, int field, int links)
{
   const uintptr_t operands = word_at(view, field), next = word_at(view, links);
   const int end = is_array_from_new(operands) ? 0 : (int)((operands - view->address) / WORD);

   for (int i = links + 2; i < end; i++) {
      const uintptr_t node = word_at(view, i);
      if (could_be_pointer(node) && node - view->address >= (size_t)view->count * WORD &&
          peek_word(peek_word(node) + WORD) == node &&
          peek_word(next + (size_t)(i - links) * WORD) != node)
         return true;
   }
   return false;
}

/* A variable of GLSL IR can have its state slots right behind it. Unlike an instruction, it has a
 * vtable in front of its links. */
static bool
has_vtable(const struct view *view, int links)
{
   return could_be_pointer(word_at(view, links - 1)) && modules_find(word_at(view, links - 1));
}

/* Whether three in four of the nodes that follow have their operands in the same field. */
static bool
list_agrees(uintptr_t node, int links)
{
   uintptr_t words[3 * REACH];
   const int node_index = links > 0 ? links : 0;
   int nodes = 0, agreeing = 0;

   for (const uintptr_t first = node; node && nodes < NODES_WALKED; nodes++) {
      const struct view view = peek_view(node - (uintptr_t)node_index * WORD, words, 3 * REACH);
      agreeing += has_operands(&view, node_index - links);
      node = word_at(&view, node_index) == first ? 0 : word_at(&view, node_index);
      if (nodes - agreeing >= NODES_WALKED / 4)
         return false;
   }
   return agreeing >= FEWEST_NODES && 4 * agreeing >= 3 * nodes;
}

/* A walk costs system calls, so objects that keep failing are tried ever more rarely. */
static bool
is_worth_a_try(uint32_t site)
{
   PER_RUN static struct map tries;
   const uint32_t count = ++*must(map_at(&tries, tables_account(site)->site_group + 1));

   return count <= EAGER_TRIES || !(count & (count - 1));
}

static void
learn_shape(struct shapes *shapes, const struct view *view, int field, bool is_single)
{
   for (int links = -REACH; links < REACH && shapes->count < MOST_SHAPES; links++) {
      if (links != 0 && links != -1 && is_linked(view, field + links) &&
          !has_vtable(view, field + links) && list_agrees(address_of(view, field + links), links) &&
          !is_note(view, field, field + links)) {
         shapes->all[shapes->count++] = (struct instruction_shape){links, is_single ? field : -1};
         summaries_fields_found++;
         return;
      }
   }
}

/* The first field that has the operands of an instruction on a list, or -1. With `in_buffer`, only
 * shapes that were learned in a buffer count: any other is what malloc has left of a freed block.
 */
static int
find_linked(const struct shapes *shapes, const struct view *view, bool in_buffer)
{
   for (int field = 0; field < view->count; field++) {
      for (unsigned i = 0; i < shapes->count && points_to_operands(view, field); i++) {
         if ((!in_buffer || shapes->all[i].offset < 0) &&
             is_linked(view, field + shapes->all[i].links))
            return field;
      }
   }
   return -1;
}

/* The field with the operands if the view is of one instruction, on a list or not. Else -1. */
static int
find_single(const struct shapes *shapes, const struct view *view)
{
   for (const struct instruction_shape *shape = shapes->all; shape < shapes->all + shapes->count;
        shape++) {
      const int links = shape->offset + shape->links;
      if (shape->offset >= 0 && points_to_operands(view, shape->offset) &&
          (is_unlinked(view, links) || could_be_pointer(word_at(view, links))))
         return shape->offset;
   }
   return -1;
}

bool
instructions_is_single(const struct object *object)
{
   return object->type && object->type == single_type;
}

/* Only Intel's are C++ objects, whose destructor frees an array of operands that did not fit. */
static void
describe_single(const struct graph *graph, struct object *object, uintptr_t operands)
{
   static uint16_t intel_instruction, intel_operand;
   struct object *array = referrers_untyped(graph, &operands, operands);

   if (graph_is_inner(graph, object) || !links_have_destructor(object)) {
      object->type = types_once(&single_type, "back-end instruction");
      return;
   }
   object->type = types_once(&intel_instruction, "fs_inst");
   if (array)
      array->type = types_once(&intel_operand, "fs_reg");
}

/* Nothing tells where the last instruction in a buffer is, so they are not counted. */
static bool
describe_instructions(const struct graph *graph, struct object *object, const struct view *view,
                      const struct shapes *shapes)
{
   static uint16_t buffer_type;
   const bool is_small = view->count <= LARGEST_INSTRUCTION;
   const int field = is_small ? find_single(shapes, view) : find_linked(shapes, view, true);

   if (field >= 0 && is_small)
      describe_single(graph, object, view->words[field]);
   else if (field >= 0)
      object->type = types_once(&buffer_type, "back-end instruction buffer");
   return field >= 0;
}

/* Whether a pointer leads to another block that starts with a pointer into the array. */
static bool
leads_back(uintptr_t pointer, const struct object *array)
{
   uintptr_t words[4] = {0};
   struct object block;

   if (!referrers_read_block(pointer, &block) || object_length(&block) < sizeof(words) ||
       pointer - array->start < array->size)
      return false;
   peek_block(block.start, block.size, block.payload, words, sizeof(words));
   for (size_t i = 0; i < 4; i++) {
      if (words[i] - array->start < array->size)
         return true;
   }
   return false;
}

static const struct object *schedule;

static bool
describe_edges(struct graph *graph, const uintptr_t *field, uintptr_t start)
{
   static uint16_t type;
   struct object *edges = referrers_untyped(graph, field, start);

   if (edges && leads_back(*field, schedule))
      edges->type = types_once(&type, "schedule_node data");
   return edges && edges->type;
}

/* A scheduler has an array with a node for each instruction. Each node has an array of edges, which
 * lead to other nodes. */
static bool
describe_schedule(struct graph *graph, struct object *array, const struct view *view,
                  const struct shapes *shapes)
{
   static uint16_t type;
   uintptr_t words[REACH];
   int edges = 0;

   for (int i = 0; i < view->count && edges < FEWEST_NODES; i++)
      edges += leads_back(view->words[i], array);
   for (int i = 0; edges == FEWEST_NODES && i < REACH && !array->type; i++) {
      const uintptr_t pointer = word_at(view, i);
      const struct view target = peek_view(pointer, words, could_be_pointer(pointer) ? REACH : 0);
      if (find_linked(shapes, &target, false) >= 0)
         array->type = types_once(&type, "schedule_node");
   }
   schedule = array;
   if (array->type)
      referrers_scan(graph, *array, describe_edges);
   return array->type;
}

/* Those have only NIR in them. */
static bool
is_in_slab(const struct graph *graph, const struct object *object)
{
   return graph_is_inner(graph, object) &&
          graph_container(graph, graph_parent(graph, object))->kind == CONTAINER_GC_SLAB;
}

bool
instructions_describe(struct graph *graph, struct object *object)
{
   static uintptr_t words[WORDS_READ];
   const size_t length =
      object_length(object) < sizeof(words) ? object_length(object) : sizeof(words);

   if (!object->site || length < 4 * WORD || is_in_slab(graph, object))
      return false;
   const size_t size = peek_block(object->start, object->size, object->payload, words, length);
   const struct view view = {object_address(object), (int)(size / WORD), words};
   struct shapes *shapes = decoder_learned(&learned, object, sizeof(*shapes));

   if (shapes->count && (describe_instructions(graph, object, &view, shapes) ||
                         describe_schedule(graph, object, &view, shapes)))
      return true;

   const unsigned known = shapes->count;
   const bool owns_arrays = !graph_is_inner(graph, object) && links_have_destructor(object);
   const bool is_small = view.count <= LARGEST_INSTRUCTION;
   for (int field = 0, tries = 0; field < view.count && tries < 4 && shapes->count == known;
        field++) {
      if ((!owns_arrays && words[field] - address_of(&view, field) > REACH * WORD) ||
          !points_to_operands(&view, field))
         continue;
      if (!tries++ && (!is_worth_a_try(object->site) || (is_small && heads_a_list(&view))))
         break;
      learn_shape(shapes, &view, field, is_small);
   }
   return shapes->count > known && describe_instructions(graph, object, &view, shapes);
}

static bool
pull_operands(struct graph *graph, const uintptr_t *field, uintptr_t start)
{
   return is_array_from_new(*field) && ralloc_pull_alone(graph, start);
}

static void
pull_arrays(struct graph *graph)
{
   for (uint32_t id = graph->is_sample ? graph->block_count : 0; id; id--) {
      const struct object *block = graph_object(graph, id);
      if (!block->type && links_have_destructor(block) &&
          object_length(block) <= LARGEST_INSTRUCTION * WORD)
         referrers_scan(graph, *block, pull_operands);
   }
}

const struct decoder instructions_decoder = {.steps[DECODE_OWNERS] = pull_arrays};
