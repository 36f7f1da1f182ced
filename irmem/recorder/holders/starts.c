/* Finds the block of each of the application's objects. A Vulkan handle points to it. A GL object's
 * block has its name, at the place where all objects of its kind have theirs. */
#include "recorder/holders/nodes.h"

#include "recorder/api/jobs.h"
#include "recorder/census/peek.h"

struct start_search {
   struct holders *holders;
   id_list root_ids;       /* by handle */
   VECTOR(bool) has_start; /* by handle */
};

uint32_t
starts_add_root(struct holders *holders, struct root root)
{
   *must(vector_push(&holders->roots)) = root;
   return holders->roots.count - 1;
}

static void
mark(struct node *node, uint32_t root, uint32_t kinds)
{
   node->is_own = node->is_start = true;
   node->object = root;
   node->kinds = kinds;
}

static bool
is_alive(const struct handle *handle)
{
   /* Vulkan destroys an object at once. A group whose last context is being deleted is not gone. */
   return !handle->is_gone && needs_kind_of(handle) &&
          !(handle->is_deleted && handle != handle->group && handle->group->kind == HANDLE_DEVICE);
}

/* A shader that is deleted and still attached goes with its program. */
static void
add_handle_roots(struct start_search *search)
{
   struct holders *holders = search->holders;

   handles_foreach(handle)
   {
      if (is_alive(handle) && !(handle->kind == HANDLE_SHADER && handle->is_deleted))
         search->root_ids.items[handle->id] =
            starts_add_root(holders, (struct root){needs_kind_of(handle), handle, 0,
                                                   needs_of(&holders->needs, handle->id)->made_by});
   }
   handles_foreach(handle)
   {
      for (size_t i = 0; handle->kind == HANDLE_PROGRAM && i < handle->parts.count; i++) {
         uint32_t *root = &search->root_ids.items[handle->parts.items[i].handle->id];
         *root = *root ? *root : search->root_ids.items[handle->id];
      }
   }
}

static void
mark_handle(struct start_search *search, struct node *node, const struct handle *handle)
{
   const uint32_t root = search->root_ids.items[handle->id];
   const bool is_attached =
      handle->kind == HANDLE_SHADER && handle->users && handle->group->kind == HANDLE_CONTEXT;

   mark(node, root,
        1u << search->holders->roots.items[root].kind | (is_attached ? 1u << KIND_PROGRAM : 0));
   search->has_start.items[handle->id] = true;
}

/* The live object whose own call has made the node, or NULL. */
static const struct handle *
maker_of(const struct start_search *search, const struct node *node)
{
   const struct block_origin *origin = nodes_origin(node);

   return origin && !origin->variant && search->root_ids.items[origin->handle]
             ? handles_get(origin->handle)
             : NULL;
}

static uint32_t
places_of_name(const struct start_search *search, const struct node *node,
               const struct handle *handle)
{
   const struct object *block = graph_object(search->holders->graph, node->top);
   uint32_t words[ORIGINS_NAME_WORDS];

   /* Only the call that gave the name can have made the object. */
   if (handle->group->kind != HANDLE_CONTEXT || handle->kind == HANDLE_CONTEXT ||
       nodes_origin(node)->call != handle->call)
      return 0;
   const size_t size = peek_block(block->start, block->size, block->payload, words, sizeof(words));
   return origins_find_name(words, size / sizeof(*words), handle->name);
}

static void
mark_by_names(struct start_search *search)
{
   struct named_node {
      struct node *node;
      uint32_t places;
   };
   VECTOR(struct named_node) candidates = {0};
   uint32_t agreed[HANDLE_KINDS];
   id_list places = {0}; /* by handle: where any block that was made for it has its name */

   must(vector_reserve(&places, (size_t)handles_all.count + 1));
   vector_foreach(&search->holders->nodes, node) {
      const struct handle *handle = maker_of(search, node);
      const uint32_t found = handle ? places_of_name(search, node, handle) : 0;
      if (found) {
         places.items[handle->id] |= found;
         *must(vector_push(&candidates)) = (struct named_node){node, found};
      }
   }
   memset(agreed, 0xff, sizeof(agreed));
   vector_foreach(&candidates, named)
      agreed[maker_of(search, named->node)->kind] &= places.items[nodes_made_for(named->node)];
   vector_foreach(&candidates, named) {
      if (named->places & agreed[maker_of(search, named->node)->kind])
         mark_handle(search, named->node, maker_of(search, named->node));
   }
   vector_free(&candidates);
   vector_free(&places);
}

static void
mark_by_pointers(struct start_search *search)
{
   handles_foreach(handle)
   {
      if (!search->root_ids.items[handle->id] || handle->group->kind != HANDLE_DEVICE ||
          handle == handle->group || handle->key != (uintptr_t)handle->key)
         continue;
      const struct object *block = graph_find_block(search->holders->graph, handle->key);
      struct node *node = block ? holders_node_of(search->holders, block) : NULL;
      if (node &&
          nodes_made_for(node) == (handle->first_in_call ? handle->first_in_call : handle)->id)
         mark_handle(search, node, handle);
   }
}

/* That leaves contexts and devices, and objects whose handles a layer below has wrapped. */
static void
mark_the_rest(struct start_search *search)
{
   vector_foreach(&search->holders->nodes, node) {
      const struct handle *handle = maker_of(search, node);
      if (!handle || node->is_start || search->has_start.items[handle->id])
         continue;
      mark_handle(search, node, handle);
      search->has_start.items[handle->id] = false;
      const struct object *block = graph_object(search->holders->graph, node->top);
      if (handles_is_group(handle->kind))
         *node = (struct node){node->top,
                               node->origin,
                               .keeper = node->object,
                               .bytes = node->bytes,
                               .is_own = true,
                               .is_firmly_kept = true,
                               .is_lost = node->is_lost,
                               .is_batched = jobs_are_batched_in(block->start, block->size)};
   }
}

/* A resource that the application has no more of is the driver's leak, and no object. */
static void
mark_resources(struct holders *holders)
{
   vector_foreach(&holders->nodes, node) {
      const uint32_t site = graph_object(holders->graph, node->top)->site;
      const enum object_kind kind =
         site < origins.resource_sites.bytes ? origins.resource_sites.items[site] : KIND_NONE;
      if (kind >= FIRST_VULKAN_RESOURCE ? origins.resources[kind] > 0
                                        : kind && handles_alive[HANDLE_CONTEXT] && !node->is_lost)
         mark(node,
              starts_add_root(holders, (struct root){kind, NULL, 0, tables_api_call_of(site)}),
              1u << kind);
   }
}

void
starts_find(struct holders *holders)
{
   struct start_search search = {.holders = holders};

   starts_add_root(holders, (struct root){0});
   must(vector_reserve(&search.root_ids, (size_t)handles_all.count + 1));
   must(vector_reserve(&search.has_start, (size_t)handles_all.count + 1));
   add_handle_roots(&search);
   mark_by_names(&search);
   mark_by_pointers(&search);
   mark_the_rest(&search);
   mark_resources(holders);
   vector_free(&search.root_ids);
   vector_free(&search.has_start);
}
