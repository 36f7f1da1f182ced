/* A gl_shader has always started with its GL type, its stage and its GL name, at offsets 0, 4 and
 * 8. The rest has moved about, so its pointers are told apart by what they point to. */
#include "census/mesa/shaders.h"

#include "census/compiler.h"
#include "census/hints.h"
#include "census/links.h"
#include "census/mesa/mesa.h"
#include "census/owners.h"
#include "census/peek.h"
#include "census/trees.h"
#include "record/modules.h"

enum {
   STAGE_OFFSET = 4,
   NAME_OFFSET = 8,
   /* The source pointer has always been among the first fields. */
   LAST_SOURCE_OFFSET = 160,
   SHORTEST_SOURCE = 8,
   LONGEST_SOURCE = 64 << 20,
   SMALLEST_PARSE_STATE = 256,
   SMALLEST_ADOPTED_ROOT = 192,
};

/* In the order of Mesa's numbers since it has had tessellation. */
static const struct {
   uint16_t gl_type;
   const char *name;
} stages[STAGE_LIMIT] = {
   {0x8B31, "vertex"},   {0x8E88, "tess-control"}, {0x8E87, "tess-evaluation"},
   {0x8DD9, "geometry"}, {0x8B30, "fragment"},     {0x91B9, "compute"},
   {0x955A, "task"},     {0x9559, "mesh"},
};

unsigned
shaders_stage_index(const struct object *shader)
{
   return object_u32(shader, STAGE_OFFSET) % STAGE_LIMIT;
}

const char *
shaders_stage_name(unsigned index)
{
   return stages[index].name;
}

static const char *
stage_of(uint32_t type_field, uint32_t stage_field)
{
   if (stage_field >= STAGE_LIMIT || type_field - 0x8B30 > 0x955A - 0x8B30)
      return NULL;
   for (size_t i = 0; i < STAGE_LIMIT; i++) {
      /* Vertex has always been stage 0. */
      if (stages[i].gl_type == type_field && (i == 0) == (stage_field == 0))
         return stages[i].name;
   }
   return NULL;
}

bool
mesa_block_is_shader(uintptr_t block, bool is_held, bool *has_children)
{
   struct {
      uintptr_t links[5];
      uint32_t fields[4]; /* they start in the header's padding, if it has none */
   } start;

   const size_t size = is_held ? blocks_read(block).size : 0;
   if ((size >= sizeof(start) ? peek_block(block, size, 0, &start, sizeof(start))
                              : peek(block, &start, sizeof(start))) != sizeof(start))
      return false;
   /* The child link is the second word or, in a debug build, the third. */
   *has_children = start.links[1] || start.links[2];
   return stage_of(start.fields[2], start.fields[3]) || stage_of(start.fields[0], start.fields[1]);
}

/* A standalone compiler gives its shaders no names, and they point to their caller's text. A label,
 * or a source kept for the shader cache, is a second block from malloc. */
uintptr_t
mesa_own_source(const struct object *shader)
{
   struct block source = {0};

   for (size_t offset = 16; offset <= LAST_SOURCE_OFFSET; offset += 8) {
      const uintptr_t address = object_word(shader, offset);
      if (!address || !blocks_is_live(address))
         continue;
      if (source.start)
         return 0;
      source = blocks_read(address);
   }
   char text[SHORTEST_SOURCE] = "";
   if (source.size > sizeof(text))
      peek_block(source.start, source.size, 0, text, sizeof(text));
   const bool is_text = strnlen(text, sizeof(text)) == sizeof(text);
   return is_text && object_u32(shader, NAME_OFFSET) && compiler_made(source.site) ? source.start
                                                                                   : 0;
}

/* Fills in the source if there is text at the address, and it is longer than what was found so far:
 * the other string that a shader can have is a label. */
static void
try_source(struct shader *shader, uintptr_t address, size_t limit)
{
   static unsigned char chunk[4096];
   uint64_t hash = HASH_BYTES_START;
   size_t length = 0;

   for (bool ended = false; !ended;) {
      size_t count = limit - length < sizeof(chunk) ? limit - length : sizeof(chunk);
      count = limit < LONGEST_SOURCE ? peek_block(address, limit, length, chunk, count)
                                     : peek(address + length, chunk, count);
      if (!count)
         return;

      size_t text = strnlen((const char *)chunk, count);
      ended = text < count;
      hash = hash_bytes(hash, chunk, text);
      length += text;
   }
   /* A pointer has a zero byte among its first eight, so this is no array of them. */
   if (length >= SHORTEST_SOURCE && length > shader->source_length) {
      shader->source = address;
      shader->source_length = length;
      shader->source_hash = hash;
   }
}

/* Mesa 24.3 leaves a pointer to what it has freed, and another tree can be there by now. A field
 * that owns a tree points to one in nearly every shader. */
static bool
field_owns_tree(size_t offset, bool points_to_root)
{
   static int64_t votes[MESA_LARGEST_SHADER / sizeof(void *)];

   votes[offset / sizeof(void *)] += points_to_root ? 1 : -4;
   return points_to_root && votes[offset / sizeof(void *)] > 0;
}

static void
follow_pointers(struct graph *graph, uint32_t id, struct shader *shader)
{
   const bool heap_is_recorded = !blocks_only_ralloc;

   for (size_t offset = 16; offset < object_length(graph_object(graph, id)); offset += 8) {
      uintptr_t address = object_word(graph_object(graph, id), offset);
      if (address < 1 << 16 || (uint64_t)address >> 48 || address % 8)
         continue;

      uint32_t target_id = trees_pull(graph, address);
      const struct object *target = graph_object(graph, target_id);
      /* The log is the shader's own child. A source is from malloc, or a root, or its sibling. */
      if (offset <= LAST_SOURCE_OFFSET && target->parent != id) {
         if (target_id)
            try_source(shader, address, object_length(target));
         else if (!heap_is_recorded || blocks_word(address))
            try_source(shader, address, LONGEST_SOURCE);
      }
      if (field_owns_tree(offset, target->is_ralloc && !target->parent && !target->owner &&
                                     object_length(target) >= SMALLEST_ADOPTED_ROOT))
         trees_adopt(graph, id, target_id);
   }

   uint32_t source = trees_pull(graph, shader->source);
   if (source) {
      trees_adopt(graph, id, source);
      object_set_type(graph_object(graph, source), types_intern("shader source", TYPE_OBJECT), 0);
   }
}

/* The parse state is the one large child that the shader itself does not point to. */
static bool
has_parse_state(const struct graph *graph, const struct object *shader)
{
   graph_foreach_child(graph, shader, child) {
      bool pointed_to = false;
      for (size_t offset = 16; offset < object_length(shader) && !pointed_to; offset += 8)
         pointed_to = object_word(shader, offset) == object_address(child);
      /* It starts with the GL context, where a string has text and a node has a vtable. */
      uintptr_t first = object_word(child, 0);
      if (!pointed_to && object_length(child) >= SMALLEST_PARSE_STATE && !((uint64_t)first >> 48) &&
          (!modules_find(first) || links_have_destructor(child) ||
           object_length(child) >= 2 * SMALLEST_PARSE_STATE))
         return true;
   }
   return false;
}

bool
shaders_could_be_one(const struct object *block)
{
   return block->size >= MESA_SMALLEST_SHADER && block->size <= MESA_LARGEST_SHADER &&
          stage_of(object_u32(block, 0), object_u32(block, STAGE_OFFSET));
}

void
shaders_find(struct graph *graph)
{
   const uint32_t block_count = graph->block_count;
   struct hinted hinted = {.hint = HINT_SHADER};

   for (uint32_t id; (id = hints_next(graph, &hinted)) && id <= block_count;) {
      struct object *block = graph_object(graph, id);
      struct shader shader = {.stage =
                                 stage_of(object_u32(block, 0), object_u32(block, STAGE_OFFSET)),
                              .name = object_u32(block, NAME_OFFSET),
                              .address = block->start};
      if (!shader.stage)
         continue;

      block->type = types_intern("gl_shader", TYPE_OBJECT);
      /* Such is the builtin function library's, which only points to its symbol table. */
      if (!shader.name && !graph_first_child(graph, block))
         continue;
      enum owner_state state = has_parse_state(graph, block) ? OWNER_IN_FLIGHT : OWNER_PLAIN;
      owners_add(graph, block, "shaders", state)->shader = graph->shaders.count;
      follow_pointers(graph, id, &shader);
      *must(vector_push(&graph->shaders)) = shader;
   }
}
