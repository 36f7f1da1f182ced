/* A gl_shader has its GL type and its GL name, which the call that compiles it tells. A compiler
 * with no such calls is taken to start it with the type, the stage and the name, as all have so
 * far. Its pointers are told apart by what they point to. */
#include "recorder/decode/mesa/shaders.h"

#include "recorder/census/attribution.h"
#include "recorder/census/owners.h"
#include "recorder/census/peek.h"
#include "recorder/census/trees.h"
#include "recorder/decode/hints.h"
#include "recorder/decode/mesa/layout.h"
#include "recorder/decode/ralloc/links.h"
#include "recorder/decode/ralloc/ralloc.h"
#include "recorder/heap/threads.h"
#include "recorder/stacks/modules.h"

enum {
   SMALLEST_SHADER = 16 * WORD,
   STAGE_OFFSET = 4,
   NAME_OFFSET = 8,
   UNRECORDED_SOURCE_REACH = 160, /* each try costs a system call */
   SHORTEST_SOURCE = 8,
   TEXT_SAMPLE = 32,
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
   const uint32_t type =
      object_u32(shader, field_offset_or(&mesa_layout_of(shader)->shader.mark, 0));
   unsigned index = 0;

   while (index < STAGE_LIMIT && stages[index].gl_type != type)
      index++;
   return index;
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
shaders_size_fits(size_t size)
{
   return size >= SMALLEST_SHADER && size <= MESA_LARGEST_SHADER;
}

enum shader_probe
shaders_probe(uintptr_t block)
{
   struct {
      uintptr_t links[LINK_COUNT];
      uint32_t fields[5]; /* they start in the header's padding, if it has none */
   } start = {0};

   threads_hold_frees();
   if (blocks_is_live(block))
      system_peek(block, &start, sizeof(start));
   threads_release_frees();

   const uintptr_t *links = links_at((uintptr_t)&start);
   const size_t header = links_are_wide((uintptr_t)&start, links) ? WIDE_HEADER : FULL_HEADER;
   const uint32_t *padded = &start.fields[(header - SHORT_HEADER) / sizeof(uint32_t)];
   if (!stage_of(padded[0], padded[1]) && !stage_of(start.fields[0], start.fields[1]))
      return PROBE_NO_SHADER;
   /* A compile always leaves a child behind, if only an empty log. */
   return links[LINK_CHILD] ? PROBE_COMPILED_SHADER : PROBE_NEW_SHADER;
}

/* No program's text starts with control characters, and an array of pointers has some. */
static bool
starts_like_text(const unsigned char *bytes, size_t count)
{
   for (size_t i = 0; i < count && i < TEXT_SAMPLE; i++) {
      if (!is_printable(bytes[i]) && bytes[i] < 128)
         return false;
   }
   return true;
}

/* Fills in the source if there is text at the address, and it is longer than what was found so far:
 * the other string that a shader can have is a label. */
static void
try_source(struct census_unit *shader, uintptr_t address, size_t limit)
{
   static unsigned char chunk[4096];
   uint64_t hash = HASH_BYTES_START;
   size_t length = 0;

   for (bool ended = false; !ended;) {
      size_t count = limit - length < sizeof(chunk) ? limit - length : sizeof(chunk);
      count = limit < LONGEST_SOURCE ? peek_block(address, limit, length, chunk, count)
                                     : system_peek(address + length, chunk, count);
      if (!count)
         return;

      size_t text = strnlen((const char *)chunk, count);
      if (!length && !starts_like_text(chunk, text))
         return;
      ended = text < count;
      if (!shader->record)
         hash = hash_bytes(hash, chunk, text);
      length += text;
   }
   if (length >= SHORTEST_SOURCE && length > shader->source_length) {
      shader->source = address;
      shader->source_length = length;
      shader->source_hash = shader->record ? shader->source_hash : hash;
   }
}

/* Mesa 24.3 leaves a pointer to what it has freed, and another tree can be there by now. A field
 * that owns a tree points to one in nearly every shader. */
static bool
field_owns_tree(const struct object *shader, size_t offset, bool points_to_root)
{
   int64_t *votes = &mesa_layout_of(shader)->tree_votes[offset / WORD];

   *votes += points_to_root ? 1 : -4;
   return points_to_root && *votes > 0;
}

static void
follow_pointers(struct graph *graph, uint32_t id, struct census_unit *shader)
{
   const bool heap_is_recorded = !state_only_ralloc;

   for (size_t offset = 0; offset < object_length(graph_object(graph, id)); offset += WORD) {
      uintptr_t address = object_word(graph_object(graph, id), offset);
      if (!could_be_pointer(address) || address % WORD)
         continue;

      uint32_t target_id = ralloc_pull(graph, address);
      const struct object *target = graph_object(graph, target_id);
      /* The log is the shader's own child. A source is from malloc, or a root, or its sibling. Only
       * a standalone compiler's can start in mid-block, as 32 bits of a checksum often seem to. */
      if (target_id && target->parent != id)
         try_source(shader, address, object_length(target));
      else if (!target_id && offset <= UNRECORDED_SOURCE_REACH &&
               (!heap_is_recorded || (!shader->name && blocks_word(address))))
         try_source(shader, address, LONGEST_SOURCE);
      if (field_owns_tree(graph_object(graph, id), offset,
                          target->is_ralloc && !target->parent && !target->owner &&
                             object_length(target) >= SMALLEST_ADOPTED_ROOT))
         trees_adopt(graph, id, target_id);
   }

   uint32_t source = ralloc_pull(graph, shader->source);
   if (source) {
      trees_adopt(graph, id, source);
      object_set_type(graph_object(graph, source), types_intern("shader source", TYPE_OBJECT), 0);
   }
}

static bool
is_long_text(const struct object *object)
{
   unsigned char bytes[TEXT_SAMPLE] = "";

   object_read(object, 0, bytes, sizeof(bytes));
   return !memchr(bytes, 0, sizeof(bytes)) && starts_like_text(bytes, sizeof(bytes));
}

/* The parse state is the one large child that the shader itself does not point to. */
static bool
has_parse_state(const struct graph *graph, const struct object *shader)
{
   graph_foreach_child(graph, shader, child) {
      bool pointed_to = false;
      for (size_t offset = 0; offset < object_length(shader) && !pointed_to; offset += WORD)
         pointed_to = object_word(shader, offset) == object_address(child);
      /* It starts with the GL context, where a string has text and a node has a vtable. */
      uintptr_t first = object_word(child, 0);
      if (!pointed_to && object_length(child) >= SMALLEST_PARSE_STATE && !((uint64_t)first >> 48) &&
          !is_long_text(child) &&
          (!modules_find(first) || links_have_destructor(child) ||
           object_length(child) >= 2 * SMALLEST_PARSE_STATE))
         return true;
   }
   return false;
}

bool
shaders_could_be_one(const struct object *block)
{
   return shaders_size_fits(block->size) &&
          (links_is_root(block) || stage_of(object_u32(block, 0), object_u32(block, STAGE_OFFSET)));
}

void
shaders_learn_gl_object(struct gl_object_layout *layout, const struct object *block, uint32_t mark,
                        uint32_t name)
{
   bool has_mark = false, has_name = false;

   for (size_t at = 0; at < object_length(block) && at < FIELD_REACH; at += 4) {
      has_mark |= object_u32(block, at) == mark;
      has_name |= object_u32(block, at) == name;
   }
   if (!has_mark || !has_name)
      return;
   field_learn(&layout->mark, at, 0, object_length(block), 4, object_u32(block, at) == mark);
   field_learn(&layout->name, at, 0, object_length(block), 4, object_u32(block, at) == name);
}

/* Its stage is NULL unless the block is a gl_shader. */
static struct census_unit
read_shader(const struct graph *graph, const struct object *block)
{
   struct gl_object_layout *layout = &mesa_layout_of(block)->shader;
   const struct handle *compiled = graph->span ? graph->span->subject : NULL;
   struct census_unit shader = {.kind = &attribution_program_shader, .address = block->start};

   for (int turn = 0; turn < 2; turn++) {
      const unsigned index = shaders_stage_index(block);
      shader.name = object_u32(block, field_offset_or(&layout->name, NAME_OFFSET));
      shader.stage = !field_is_known(&layout->mark)
                        ? stage_of(object_u32(block, 0), object_u32(block, STAGE_OFFSET))
                     : index < STAGE_LIMIT ? stages[index].name
                                           : NULL;
      if (turn || !compiled || compiled->kind != HANDLE_SHADER ||
          (unsigned)compiled->stage >= STAGE_LIMIT ||
          (shader.stage && shader.name == compiled->name))
         break;
      shaders_learn_gl_object(layout, block, stages[compiled->stage].gl_type, compiled->name);
   }
   return shader;
}

static void
add_known_shader(struct graph *graph, uint32_t id, const struct handle *handle)
{
   const uint32_t unit = attribution_unit(graph, &handle->sources->items[0]);
   struct owner *owner =
      owners_add(graph, graph_object(graph, id), "shaders",
                 attribution_is_busy(graph, handle) ? OWNER_IN_FLIGHT : OWNER_PLAIN);

   owner->unit = unit;
   owner->handle = handle->id;
   graph->units.items[unit].address = graph_object(graph, id)->start;
   follow_pointers(graph, id, &graph->units.items[unit]);
}

void
shaders_find(struct graph *graph)
{
   const uint32_t block_count = graph->block_count;

   hints_foreach(graph, HINT_SHADER, id) {
      struct object *block = graph_object(graph, id);
      struct census_unit shader = read_shader(graph, block);
      if (!shader.stage || id > block_count)
         continue;

      block->type = types_intern("gl_shader", TYPE_OBJECT);
      const struct handle *handle = attribution_handle_of(graph, block);
      if (handle && handle->kind == HANDLE_SHADER && handle->name == shader.name &&
          handle->sources) {
         add_known_shader(graph, id, handle);
         continue;
      }
      /* Such is the builtin function library's, which only points to its symbol table. */
      if (!shader.name && !graph_first_child(graph, block))
         continue;
      enum owner_state state = has_parse_state(graph, block) ? OWNER_IN_FLIGHT : OWNER_PLAIN;
      owners_add(graph, block, "shaders", state)->unit = graph->units.count;
      follow_pointers(graph, id, &shader);
      *must(vector_push(&graph->units)) = shader;
   }
}
