/* A gl_shader_program has the mark 0x9999 and its GL name. Its pointers are told apart
 * by what they point to: an array of gl_shaders, a small root for each linked stage, which starts
 * with the stage and points to a large root, and a root with the results of the link. */
#include "recorder/decode/mesa/programs.h"

#include "recorder/census/owners.h"
#include "recorder/census/peek.h"
#include "recorder/census/trees.h"
#include "recorder/decode/hints.h"
#include "recorder/decode/ralloc/links.h"

enum {
   PROGRAM_MARK = 0x9999,
   NAME_OFFSET = 4,
   LARGEST_LINKED_SHADER = 256,
   MOST_SHADERS = 1024,
   SMALLEST_GL_PROGRAM = WORD == 8 ? 768 : 512,
};

static struct {
   uint16_t program, linked_shader, gl_program, data;
} types;

struct program *
programs_named(struct programs *programs, uint32_t name)
{
   uint32_t *id = must(map_at(&programs->ids, (uint64_t)name + 1));

   if (!*id) {
      must(vector_push(&programs->all));
      *id = programs->all.count;
   }
   return &programs->all.items[*id - 1];
}

static uint32_t
name_of(const struct object *block)
{
   return object_u32(block, field_offset_or(&mesa_layout_of(block)->program.name, NAME_OFFSET));
}

static struct object *
root_at(const struct graph *graph, const struct object *from, size_t offset)
{
   struct object *block = graph_pointee(graph, from, offset);
   return block && block->is_ralloc && !block->parent && !block->owner ? block : NULL;
}

static struct object *
gl_program_of(const struct graph *graph, const struct object *linked_shader)
{
   if (object_length(linked_shader) > LARGEST_LINKED_SHADER ||
       object_u32(linked_shader, 0) >= STAGE_LIMIT)
      return NULL;
   for (size_t offset = WORD; offset < object_length(linked_shader); offset += WORD) {
      struct object *block = root_at(graph, linked_shader, offset);
      if (block && object_length(block) >= SMALLEST_GL_PROGRAM)
         return block;
   }
   return NULL;
}

static void
adopt(struct graph *graph, const struct object *parent, struct object *root, uint16_t type)
{
   object_set_type(root, type, 0);
   trees_adopt(graph, graph_id(graph, parent), graph_id(graph, root));
}

/* Returns a bit for each stage. */
static unsigned
adopt_linked_stages(struct graph *graph, const struct object *block)
{
   unsigned stages = 0;

   for (size_t offset = WORD; offset < object_length(block); offset += WORD) {
      struct object *stage = root_at(graph, block, offset);
      struct object *gl_program = stage ? gl_program_of(graph, stage) : NULL;
      if (gl_program) {
         stages |= 1u << object_u32(stage, 0);
         adopt(graph, stage, gl_program, types.gl_program);
         adopt(graph, block, stage, types.linked_shader);
      }
   }
   return stages;
}

/* It starts with a count of its users: the program and each stage. */
static void
adopt_link_results(struct graph *graph, const struct object *block)
{
   for (size_t offset = WORD; offset < object_length(block); offset += WORD) {
      struct object *data = root_at(graph, block, offset);
      if (data && object_u32(data, 0) - 1 <= STAGE_LIMIT && graph_first_child(graph, data)) {
         adopt(graph, block, data, types.data);
         return;
      }
   }
}

static struct owner *
shader_in(const struct graph *graph, uintptr_t slot)
{
   const struct object *array = graph_find_block(graph, slot);
   const uintptr_t address = array && slot >= object_address(array)
                                ? object_word(array, slot - object_address(array))
                                : peek_word(slot);
   const struct object *block = address ? graph_object_at(graph, address) : NULL;
   return block && graph_owner(graph, block)->unit ? graph_owner(graph, block) : NULL;
}

static void
mark_attached(struct graph *graph, struct owner *owner, struct program *program, uint32_t name)
{
   struct census_unit *shader = &graph->units.items[owner->unit];
   uint32_t *first =
      &program->shaders[shaders_stage_index(graph_object(graph, owner->root)) % STAGE_LIMIT];

   *first = *first ? *first : owner->unit;
   if (!shader->parent_name || name < shader->parent_name)
      shader->parent_name = name;
   owner->is_consumed |= !owner->handle;
}

/* The array follows its length, with or without padding. It is from malloc, and so may be outside
 * the graph. */
static void
mark_attached_shaders(struct graph *graph, const struct object *block, struct program *program)
{
   for (size_t offset = 2 * WORD; offset < object_length(block); offset += WORD) {
      const uint32_t unpadded = object_u32(block, offset - 4);
      const uint32_t count = unpadded ? unpadded : object_u32(block, offset - WORD);
      const uintptr_t array = object_word(block, offset);
      if (count - 1 >= MOST_SHADERS || !could_be_pointer(array) || !shader_in(graph, array))
         continue;

      for (uint32_t i = 0; i < count; i++) {
         struct owner *owner = shader_in(graph, array + i * WORD);
         if (owner)
            mark_attached(graph, owner, program, name_of(block));
      }
      return;
   }
}

bool
programs_could_be_one(const struct object *block)
{
   return shaders_size_fits(block->size) && links_is_root(block);
}

/* The two come first, unless a link shows otherwise. */
static bool
is_program(const struct graph *graph, const struct object *block)
{
   struct gl_object_layout *layout = &mesa_layout_of(block)->program;
   const struct handle *linked = graph->span ? graph->span->subject : NULL;

   if (linked && linked->kind == HANDLE_PROGRAM &&
       (object_u32(block, field_offset_or(&layout->mark, 0)) != PROGRAM_MARK ||
        name_of(block) != linked->name))
      shaders_learn_gl_object(layout, block, PROGRAM_MARK, linked->name);
   return object_u32(block, field_offset_or(&layout->mark, 0)) == PROGRAM_MARK;
}

/* A driver can hold on to a deleted program's NIR, which still has that name in it. */
static void
add_deleted_namesakes(struct programs *programs)
{
   handles_foreach(handle)
   {
      if (handle->kind != HANDLE_PROGRAM || !handle->is_gone || !handle->sources ||
          !handle->group->live_contexts)
         continue;
      struct program *program = programs_named(programs, handle->name);
      *program = (struct program){.deleted = program->deleted + 1, .stages = program->stages};
   }
}

void
programs_find(struct graph *graph, struct programs *programs)
{
   if (!types.program) {
      types.program = types_intern("gl_shader_program", TYPE_OBJECT);
      types.linked_shader = types_intern("gl_linked_shader", TYPE_OBJECT);
      types.gl_program = types_intern("gl_program", TYPE_OBJECT);
      types.data = types_intern("gl_shader_program_data", TYPE_OBJECT);
   }

   uint32_t newest = 0;
   hints_foreach(graph, HINT_PROGRAM, id) {
      struct object *block = graph_object(graph, id);
      if (block->parent || block->owner || block->type || !is_program(graph, block))
         continue;
      object_set_type(block, types.program, 0);
      const struct handle *handle = attribution_handle_of(graph, block);
      owners_add(graph, block, "programs", OWNER_PLAIN)->handle = handle ? handle->id : 0;
      graph->parent_units++;

      const uint32_t name = name_of(block);
      const unsigned stages = adopt_linked_stages(graph, block);
      adopt_link_results(graph, block);
      if (!stages)
         continue;
      struct program *program = programs_named(programs, name);
      program->handle = program->count++ ? NULL : handle;
      program->stages |= stages;
      mark_attached_shaders(graph, block, program);
      if (program->count > 1)
         memset(program->shaders, 0, sizeof(program->shaders));
      newest = name > newest ? name : newest;
   }

   if (graph->whole)
      add_deleted_namesakes(programs);
   graph->has_finished_parent |= newest;
   vector_foreach(&graph->owners, owner) {
      if (!owner->handle)
         owner->is_just_consumed =
            owner->is_consumed && graph->units.items[owner->unit].parent_name == newest;
   }
}

void
programs_free(struct programs *programs)
{
   vector_free(&programs->all);
   map_free(&programs->ids);
}
