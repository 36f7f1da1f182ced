/* Each step goes to the object's holder on the shortest path from a symbol table or an IR root, and
 * otherwise to its parent. Steps through plain lists and buffers are passed over. */
#include "recorder/rules/path.h"

#include "recorder/census/edges.h"
#include "recorder/census/rows.h"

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
   else if (object_is_container(object) && object->is_ralloc)
      what =
         graph_container(graph, object)->kind == CONTAINER_GC_SLAB ? "gc slab" : "linear buffer";
   else if (!object->type || object_is_container(object))
      what = object->is_ralloc ? "ralloc block" : "block from malloc";
   if (!step[0])
      snprintf(step, STEP_LIMIT, "%s", what);
}

static const struct object *
next_step(const struct graph *graph, const struct object *object)
{
   const uint32_t holder = object->form == FORM_SINGLE ? object->holder
                           : object->form == FORM_NAME ? object->named
                                                       : 0;
   return graph_object(graph, holder ? holder : object->parent);
}

static void
describe_unit(const struct unit *unit, char *text, size_t room)
{
   if (unit->name)
      snprintf(text, room, "\n%s %u (%s)", unit->kind->noun, unit->name, unit->stage);
   else if (unit->parent_name)
      snprintf(text, room, "\n%s %u (%s)", unit->kind->parent->noun, unit->parent_name,
               unit->stage);
   else
      snprintf(text, room, "\n%s %s", unit->stage, unit->kind->noun);
}

void
path_end_at_unit(const char *steps, const struct unit *unit, char *path, size_t room)
{
   const size_t length = snprintf(path, room, "%s", steps);

   if (length < room)
      describe_unit(unit, path + length, room - length);
}

void
path_describe(struct graph *graph, const struct object *object, char *path, size_t room)
{
   const struct owner *owner = graph_owner(graph, object);
   const struct unit *unit = &graph->units.items[owner->unit];
   char step[STEP_LIMIT];

   describe_step(graph, object, step);
   size_t length = snprintf(path, room, "%s", step);

   const struct object *at = next_step(graph, object);
   for (int i = 0; i < MOST_STEPS && graph_id(graph, at); i++, at = next_step(graph, at)) {
      if (owner->unit && at->start == unit->address)
         break;
      bool telling = at->is_described || at->roles & (IRMEM_NODE | IRMEM_SYMTAB) ||
                     graph_id(graph, at) == owner->root || (!at->parent && !owner->unit);
      if (!telling)
         continue;
      describe_step(graph, at, step);
      if (length + 1 + strlen(step) + OWNER_ROOM < room)
         length += snprintf(path + length, room - length, "\n%s", step);
   }
   if (owner->unit)
      describe_unit(unit, path + length, room - length);
}
