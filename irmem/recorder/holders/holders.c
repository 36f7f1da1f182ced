#include "recorder/holders/holders.h"

#include "recorder/holders/nodes.h"
#include "recorder/stacks/modules.h"

#include <stdio.h>
#include <sys/auxv.h>

enum {
   NAME_LIMIT = 256,
   MOST_PATH_STEPS = 1 << 16,
};

PER_RUN struct pool holders_all;

uint32_t
holders_program_module(void)
{
   return modules_find(getauxval(AT_PHDR));
}

static void
name_keeper(char *text, size_t room, const struct root *keeper)
{
   const char *path = keeper->module ? modules_get(keeper->module)->path : "";
   const char *slash = strrchr(path, '/');

   if (keeper->module)
      snprintf(text, room, "%s globals", slash ? slash + 1 : path);
   else
      snprintf(text, room, "%s", keeper->kind ? objects_name(keeper->kind) : "threads");
}

/* "a, b and c" */
static void
name_holder(char text[NAME_LIMIT], uint32_t kinds, const struct root *keeper)
{
   size_t length = 0;

   for (enum object_kind kind = 0; kinds && length < NAME_LIMIT / 2; kind++) {
      if (!(kinds >> kind & 1))
         continue;
      kinds &= ~(1u << kind);
      const int left = __builtin_popcount(kinds) + !!keeper;
      length += snprintf(text + length, NAME_LIMIT - length, "%s%s", objects_name(kind),
                         left > 1 ? ", "
                         : left   ? " and "
                                  : "");
   }
   if (kinds)
      snprintf(text + length, NAME_LIMIT - length, "others");
   else if (keeper)
      name_keeper(text + length, NAME_LIMIT - length, keeper);
}

static uint16_t
intern(enum holder_class class, uint32_t kinds, const struct root *keeper)
{
   const uint32_t module = class == HELD_BY_GLOBALS ? keeper->module : 0;
   const uint64_t key =
      hash_add((uint64_t)kinds << 8 | class, keeper ? keeper->module << 8 | keeper->kind : 0);
   char name[NAME_LIMIT];

   if (map_get(&holders_all.ids, key) || holders_all.count == UINT16_MAX)
      return map_get(&holders_all.ids, key);
   if (class == HELD_BY_NOTHING || class == HELD_BY_UNKNOWN)
      strcpy(name, class == HELD_BY_NOTHING ? "nothing" : "large mappings, or nothing");
   else
      name_holder(name, kinds, keeper);
   const struct holder_entry holder = {must(memory_strdup(name)), class, module};
   return must(pool_intern(&holders_all, key, &holder, sizeof(holder)));
}

uint16_t
holders_of_kind(enum object_kind kind)
{
   return kind == KIND_CONTEXT || kind == KIND_DEVICE
             ? intern(HELD_BY_DRIVER, 0, &(struct root){.kind = kind})
             : intern(HELD_BY_OBJECTS, 1u << kind, NULL);
}

static bool
is_shared(const struct node *node)
{
   return node->kinds & (node->kinds - 1) || node->is_shared_with_keeper;
}

uint32_t
holders_root_of(const struct node *node)
{
   return is_shared(node) ? 0 : node->kinds ? node->object : node->keeper;
}

static uint16_t
holder_of(const struct holders *holders, const struct node *node)
{
   const struct root *keeper = &holders->roots.items[node->keeper];

   if (node->kinds)
      return intern(is_shared(node) ? HELD_TOGETHER : HELD_BY_OBJECTS, node->kinds,
                    node->is_shared_with_keeper ? keeper : NULL);
   if (keeper->kind)
      return holders_of_kind(keeper->kind);
   if (node->is_lost)
      return intern(HELD_BY_NOTHING, 0, NULL);
   if (node->keeper || holders->knows_leaks)
      return intern(keeper->module ? HELD_BY_GLOBALS : HELD_BY_THREADS, 0, keeper);
   return intern(holders->is_partial ? HELD_BY_UNKNOWN : HELD_BY_NOTHING, 0, NULL);
}

void
holders_find(struct holders *holders, struct graph *graph, const struct pointer_scan *leak_roots,
             bool is_last)
{
   *holders = (struct holders){.graph = graph};
   needs_find(&holders->needs, 1, is_last);
   nodes_make(holders);
   nodes_read_likely_edges(holders);
   holders->knows_leaks = leak_roots && lost_find(holders, *leak_roots);
   starts_find(holders);
   spread_from_roots(holders);

   for (uint32_t id = 1; id < holders->nodes.count; id++)
      nodes_get(holders, id)->holder = holder_of(holders, nodes_get(holders, id));
   must(vector_reserve(&holders->of_objects, graph->objects.count));
   graph_foreach(graph, object)
      holders->of_objects.items[graph_id(graph, object)] = holders_node_of(holders, object)->holder;
   vector_free(&holders->edges);
}

void
holders_find_path(const struct holders *holders, const struct object *object,
                  uint32_t sites[HOLDING_PATH_LIMIT])
{
   const struct graph *graph = holders->graph;
   uint32_t site_group = object->site ? tables_account(object->site)->site_group : 0;

   memset(sites, 0, HOLDING_PATH_LIMIT * sizeof(*sites));
   for (unsigned steps = 0, count = 0; count < HOLDING_PATH_LIMIT && steps < MOST_PATH_STEPS;
        steps++) {
      object =
         object->parent
            ? graph_parent(graph, object)
            : graph_object(graph, nodes_get(holders, holders_node_of(holders, object)->via)->top);
      if (!object->site)
         return;
      if (tables_account(object->site)->site_group != site_group)
         sites[count++] = object->site;
      site_group = tables_account(object->site)->site_group;
   }
}

void
holders_free(struct holders *holders)
{
   vector_free(&holders->nodes);
   vector_free(&holders->roots);
   vector_free(&holders->of_objects);
   vector_free(&holders->node_ids);
   vector_free(&holders->needs.all);
}
