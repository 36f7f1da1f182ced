/* Each step goes to the object's holder on the shortest path from a symbol table or an IR root, and
 * otherwise to its parent. Steps through plain lists and buffers are passed over. */
#include "recorder/rules/path.h"

#include "recorder/census/edges.h"
#include "recorder/census/rows.h"
#include "recorder/rules/check.h"

#include <stdio.h>

enum {
   STEP_LIMIT = 64,
   MOST_STEPS = 256,
   MOST_TOLD_STEPS = 32,
   OWNER_ROOM = 64
};

PER_RUN static struct pool examples;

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
describe_unit(const struct census_unit *unit, char *text, size_t room)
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
path_end_at_unit(const char *steps, const struct census_unit *unit, char *path, size_t room)
{
   const size_t length = snprintf(path, room, "%s", steps);

   if (unit->kind && length < room)
      describe_unit(unit, path + length, room - length);
}

/* Lists the steps after the object itself that are worth telling, and returns how many. */
static unsigned
find_steps(const struct graph *graph, const struct object *object,
           const struct object *steps[MOST_TOLD_STEPS])
{
   const struct owner *owner = graph_owner(graph, object);
   const struct object *at = next_step(graph, object);
   unsigned count = 0;

   for (int i = 0; i < MOST_STEPS && graph_id(graph, at) && count < MOST_TOLD_STEPS;
        i++, at = next_step(graph, at)) {
      if (owner->unit && at->start == graph->units.items[owner->unit].address)
         break;
      if (at->is_described || at->roles & (IRMEM_NODE | IRMEM_SYMTAB) ||
          graph_id(graph, at) == owner->root || (!at->parent && !owner->unit))
         steps[count++] = at;
   }
   return count;
}

/* Two steps with the same key have the same text. */
static uint64_t
key_of_step(struct graph *graph, const struct object *object, char name[GROUP_NAME_LIMIT])
{
   *name = '\0';
   if (object->roles & IRMEM_VARIABLE)
      edges_read_name(graph, object, name, GROUP_NAME_LIMIT);
   return hash_add(hash_text(name), rows_type_of(graph, object) << 16 | object->roles << 8 |
                                       object->form << 1 | object->is_ralloc);
}

uint32_t
path_find_example(struct graph *graph, const struct object *object, uint16_t type)
{
   const struct object *steps[MOST_TOLD_STEPS];
   const unsigned count = find_steps(graph, object, steps);
   char name[GROUP_NAME_LIMIT], step[STEP_LIMIT], text[GROUP_PATH_LIMIT - OWNER_ROOM];
   uint64_t key = hash_add(key_of_step(graph, object, name), (uint64_t)object->site << 16 | type);

   for (unsigned i = 0; i < count; i++)
      key = hash_add(key, key_of_step(graph, steps[i], step));
   const uint32_t known = map_get(&examples.ids, key);
   if (known)
      return known;

   describe_step(graph, object, text);
   for (size_t i = 0, length = strlen(text); i < count; i++) {
      describe_step(graph, steps[i], step);
      if (length + 1 + strlen(step) < sizeof(text))
         length += snprintf(text + length, sizeof(text) - length, "\n%s", step);
   }
   const struct example example = {
      .group_key = hash_add(hash_text(name), (uint64_t)object->site << 16 | type),
      .type = type,
      .site = object->site,
      .name = must(memory_strdup(name)),
      .steps = must(memory_strdup(text))};
   return must(pool_intern(&examples, key, &example, sizeof(example)));
}

const struct example *
path_example(uint32_t id)
{
   return pool_item(&examples, id, sizeof(struct example));
}
