#include "recorder/decode/tags.h"

#include "recorder/census/inner.h"

static void
add_carvings(struct graph *graph, uint32_t id, const struct site *site)
{
   const uintptr_t start = graph_object(graph, id)->start;
   const struct carvings *carvings = blocks_read(start).carvings;
   if (!carvings)
      return;

   const struct carving *slots = carvings->slots.items;
   const size_t count = carvings->slots.count;

   inner_add_container(graph, id,
                       site->kind == SITE_GC_SLAB ? CONTAINER_GC_SLAB : CONTAINER_LINEAR_BUFFER,
                       site->payload, count ? slots[count - 1].offset + slots[count - 1].size : 0);

   for (size_t i = 0; i < count; i++) {
      if (!slots[i].site)
         continue;
      struct object *object = inner_add(graph, start + slots[i].offset, slots[i].size,
                                        tables_site(slots[i].site)->payload);
      if (object)
         object->site = slots[i].site;
   }
}

static void
add_all_carvings(struct graph *graph)
{
   for (uint32_t id = 1; id <= graph->block_count; id++) {
      const struct object *block = graph_object(graph, id);
      const struct site *site = block->is_ralloc && block->site ? tables_site(block->site) : NULL;
      if (site && (site->kind == SITE_LINEAR_BUFFER || site->kind == SITE_GC_SLAB))
         add_carvings(graph, id, site);
   }
}

static void
apply_tags(struct graph *graph)
{
   VECTOR(uint16_t) types = {0};
   must(vector_reserve(&types, tables_tags.count + 1));

   graph_foreach(graph, object) {
      if (!object->site)
         continue;
      const struct site *site = tables_site(object->site);
      object->roles |= site->roles;
      if (!site->tag)
         continue;

      const struct tag *tag = tables_tag(site->tag);
      if (!types.items[site->tag])
         types.items[site->tag] = types_intern(tag->name, TYPE_OBJECT);
      if (tag->described || !object->type)
         object->type = types.items[site->tag];
      object->roles |= tag->roles;
      object->is_described = tag->described;
   }
   vector_free(&types);
}

static void
decode(struct graph *graph)
{
   if (tables_have_tagged_sites) {
      add_all_carvings(graph);
      apply_tags(graph);
   }
}

const struct decoder tags_decoder = {.steps[DECODE_CONTAINERS] = decode};
