#include "recorder/rules/holdings.h"

#include "recorder/holders/nodes.h"

#include <stdio.h>

enum {
   MOST_SHADERS = 8
};

static void
add_line(struct rule_finding *lines, const char *name, uint64_t key, struct group line)
{
   strcpy(line.name, name);
   check_add_group(lines, hash_add(hash_add(hash_text(name), line.holder), key), &line);
}

/* Its fragment or compute shader, as a rule. */
static const struct source *
last_shader_of(const struct handle *handle)
{
   const struct source *last = NULL;

   for (size_t i = 0; handle->sources && i < handle->sources->count; i++) {
      const struct source *source = &handle->sources->items[i];
      last = source->unit && (!last || source->stage > last->stage) ? source : last;
   }
   return last;
}

static void
add_largest_shaders(struct rule_finding *holdings, struct rule_finding *shaders)
{
   for (int i = 0; i < MOST_SHADERS; i++) {
      struct group *largest = NULL;
      vector_foreach(&shaders->groups, group) {
         if (group->tally.count > 1 && (!largest || group->tally.bytes > largest->tally.bytes))
            largest = group;
      }
      if (!largest)
         return;
      add_line(holdings, "one shader", i, *largest);
      largest->tally.count = 0;
   }
}

static void
list_objects(struct rule_finding *holdings, const struct holders *holders,
             const uint64_t *root_bytes)
{
   static const char *const names[NEED_KINDS] = {"objects", "used",           "never used",
                                                 "deleted", "no longer used", "copies",
                                                 "failed",  "never used",     "outlived"};
   struct rule_finding shaders = {0};

   vector_foreach(&holders->roots, root) {
      if (!root->kind)
         continue;
      const struct handle *handle = root->handle;
      struct group line = {.holder = holders_of_kind(root->kind),
                           .made_by = root->made_by,
                           .tally = {1, root_bytes[root - holders->roots.items]}};
      add_line(holdings, names[handle ? needs_of(&holders->needs, handle->id)->need : NEED_UNKNOWN],
               root->made_by, line);

      const struct source *shader =
         handle && handles_is_parent(handle->kind) ? last_shader_of(handle) : NULL;
      if (shader) {
         snprintf(line.path, sizeof(line.path), "%s\n%016llx", handles_stage_name(shader->stage),
                  (unsigned long long)shader->hash);
         add_line(&shaders, "", shader->hash, line);
      }
   }
   add_largest_shaders(holdings, &shaders);
   check_free_finding(&shaders);
}

static void
list_variants(struct rule_finding *holdings, const struct holders *holders)
{
   struct map counted = {0};

   vector_foreach(&holders->nodes, node) {
      const struct block_origin *origin = nodes_origin(node);
      if (!origin || !origin->variant || !node->is_own || !holders_root_of(node))
         continue;
      struct group line = {.holder = node->holder,
                           .tally = {!(*must(map_at(&counted, origin->variant)))++, node->bytes}};
      snprintf(line.path, sizeof(line.path), "%s", origin->call);
      add_line(holdings, "variants", (uintptr_t)origin->call, line);
   }
   map_free(&counted);
}

void
holdings_describe(struct group *group, const struct holders *holders, const struct object *object)
{
   const struct node *node = holders_node_of(holders, object);

   group->holder = node->holder;
   group->made_by = holders->roots.items[holders_root_of(node)].made_by;
   holders_find_path(holders, object, group->through);
}

/* For what is not the application's: the code that has made most of each holder's bytes. */
static void
list_largest_parts(struct rule_finding *holdings, const struct holders *holders)
{
   struct part_sum {
      struct tally tally;
      const struct node *example;
   };
   VECTOR(struct part_sum) parts = {0}, largest = {0};
   struct map ids = {0};

   must(vector_reserve(&parts, 1));
   must(vector_reserve(&largest, (size_t)holders_all.count + 1));
   vector_foreach(&holders->nodes, node) {
      const uint32_t site = graph_object(holders->graph, node->top)->site;
      if (node->kinds || !site)
         continue;
      uint32_t *id =
         must(map_at(&ids, (uint64_t)node->holder << 32 | tables_account(site)->site_group));
      if (!*id) {
         must(vector_push(&parts))->example = node;
         *id = parts.count;
      }
      struct part_sum *part = &parts.items[*id - 1];
      part->tally = (struct tally){part->tally.count + 1, part->tally.bytes + node->bytes};
   }
   vector_foreach(&parts, part) {
      if (part->tally.bytes > largest.items[part->example->holder].tally.bytes)
         largest.items[part->example->holder] = *part;
   }

   for (uint32_t holder = 1; holder <= holders_all.count; holder++) {
      const struct part_sum *part = &largest.items[holder];
      if (!part->example)
         continue;
      const struct object *top = graph_object(holders->graph, part->example->top);
      struct group line = {.site = top->site, .tally = part->tally};
      holdings_describe(&line, holders, top);
      add_line(holdings, "largest part", 0, line);
   }
   vector_free(&parts);
   vector_free(&largest);
   map_free(&ids);
}

void
holdings_list(struct rule_finding *holdings, const struct holders *holders)
{
   VECTOR(uint64_t) root_bytes = {0};

   must(vector_reserve(&root_bytes, holders->roots.count));
   vector_foreach(&holders->nodes, node)
      root_bytes.items[holders_root_of(node)] += node->bytes;
   list_objects(holdings, holders, root_bytes.items);
   list_variants(holdings, holders);
   list_largest_parts(holdings, holders);
   vector_free(&root_bytes);
}
