/* Each step goes to the object's holder on the shortest path from a symbol table or an IR root, and
 * otherwise to its parent. Steps through plain lists and buffers are passed over. */
#include "check/path.h"

#include "census/edges.h"
#include "census/rows.h"

#include <stdio.h>

enum {
   STEP_LIMIT = 64,
   MOST_STEPS = 256,
   OWNER_ROOM = 64
};

static void
describe_step(struct graph *graph, const struct object *object, char step[STEP_LIMIT])
{
   step[0] = '\0';
   if (object->roles & IRMEM_VARIABLE)
      edges_read_name(graph, object, step, STEP_LIMIT);

   const char *what = types_get(rows_type_of(graph, object))->name;
   if (object->roles & IRMEM_SYMTAB)
      what = "symbol table";
   else if (object->is_container)
      what =
         graph_container(graph, object)->kind == CONTAINER_GC_SLAB ? "gc slab" : "linear buffer";
   else if (!object->type)
      what = object->is_ralloc ? "ralloc context" : "block from malloc";
   if (!step[0])
      snprintf(step, STEP_LIMIT, "%s", what);
}

static const struct object *
next_step(const struct graph *graph, const struct object *object)
{
   bool has_holder = object->link && !object->is_container;
   return graph_object(graph, has_holder ? object->link : object->parent);
}

static void
describe_shader(const struct shader *shader, char *text, size_t room)
{
   if (shader->name)
      snprintf(text, room, "\nshader %u (%s)", shader->name, shader->stage);
   else if (shader->program)
      snprintf(text, room, "\nprogram %u (%s)", shader->program, shader->stage);
   else
      snprintf(text, room, "\n%s shader", shader->stage);
}

void
path_describe(struct graph *graph, const struct object *object, char *path, size_t room)
{
   const struct owner *owner = graph_owner(graph, object);
   const struct shader *shader = &graph->shaders.items[owner->shader];
   char step[STEP_LIMIT];

   describe_step(graph, object, step);
   size_t length = snprintf(path, room, "%s", step);

   const struct object *at = next_step(graph, object);
   for (int i = 0; i < MOST_STEPS && graph_id(graph, at); i++, at = next_step(graph, at)) {
      if (owner->shader && at->start == shader->address)
         break;
      bool telling = at->is_described || at->roles & (IRMEM_NODE | IRMEM_SYMTAB) ||
                     graph_id(graph, at) == owner->root || (!at->parent && !owner->shader);
      if (!telling)
         continue;
      describe_step(graph, at, step);
      if (length + 1 + strlen(step) + OWNER_ROOM < room)
         length += snprintf(path + length, room - length, "\n%s", step);
   }
   if (owner->shader)
      describe_shader(shader, path + length, room - length);
}
