#include "recorder/census/attribution.h"

#include "recorder/census/owners.h"
#include "recorder/heap/threads.h"

static const struct unit_kind program_kind = {"program", NULL}, pipeline_kind = {"pipeline", NULL};
const struct unit_kind attribution_program_shader = {"shader", &program_kind};
const struct unit_kind attribution_pipeline_shader = {"shader", &pipeline_kind};

void
attribution_load(struct graph *graph)
{
   VECTOR(uint64_t) times = {0}; /* by block */
   size_t kept_count = 0;

   handles_foreach(handle) kept_count += handle->blocks.count;
   must(map_reserve(&graph->handle_ids,
                    kept_count < graph->block_count ? kept_count : graph->block_count));
   must(vector_reserve(&times, graph->block_count + 1));
   handles_foreach(handle)
   {
      vector_foreach(&handle->blocks, kept) {
         const uintptr_t start = spans_entry_start(kept->entry);
         const struct object *block = graph_find_block(graph, start);
         if (!block || block->start != start || !spans_entry_is_of(kept->entry, block->site))
            continue;

         const uint32_t id = graph_id(graph, block);
         if (times.items[id] <= kept->time) {
            times.items[id] = kept->time;
            *must(map_at(&graph->handle_ids, id)) = handle->id;
         }
      }
   }
   vector_free(&times);
}

struct handle *
attribution_handle_of(const struct graph *graph, const struct object *object)
{
   if (graph->span)
      return graph->span->subject;

   for (; graph->handle_ids.count && graph_id(graph, object);
        object = graph_parent(graph, object)) {
      const uint32_t id = map_get(&graph->handle_ids, graph_id(graph, object));
      if (id)
         return handles_get(id);
   }
   return NULL;
}

bool
attribution_is_busy(const struct graph *graph, const struct handle *handle)
{
   if (graph->span)
      return false;
   threads_foreach(thread) {
      const struct span *span = thread->spans.current;
      if (span && span->subject == handle)
         return true;
   }
   return handle->open_spans;
}

struct census_unit
attribution_describe(const struct source *source)
{
   return (struct census_unit){.kind = source->shader->group->kind == HANDLE_DEVICE
                                          ? &attribution_pipeline_shader
                                          : &attribution_program_shader,
                               .name = source->shader->name,
                               .stage = handles_stage_name(source->stage),
                               .source_hash = source->hash,
                               .record = source->unit};
}

uint32_t
attribution_unit(struct graph *graph, const struct source *source)
{
   if (!source->unit)
      return 0;

   uint32_t *id = must(map_at(&graph->unit_ids, source->unit));
   if (!*id) {
      *id = graph->units.count;
      *must(vector_push(&graph->units)) = attribution_describe(source);
   }
   return *id;
}

static const char *
owner_kind_of(const struct handle *handle)
{
   static const char *const kinds[HANDLE_KINDS] = {
      "contexts", "devices", "programs", "shaders", "programs", "pipelines", "shader objects"};
   return kinds[handle->kind];
}

static uint32_t
add_owner(struct graph *graph, struct object *root, const struct handle *handle)
{
   owners_add(graph, root, owner_kind_of(handle), OWNER_PLAIN)->handle = handle->id;
   graph->parent_units += handle->kind == HANDLE_PIPELINE && !handle->has_outlived_group;
   return root->owner;
}

void
attribution_add_owners(struct graph *graph)
{
   struct map owner_ids = {0};

   for (size_t i = 0; i < graph->handle_ids.capacity; i++) {
      const struct map_entry entry = graph->handle_ids.entries[i];
      struct object *block = graph_object(graph, entry.key);
      if (!entry.key || block->parent || block->owner)
         continue;
      uint32_t *id = must(map_at(&owner_ids, entry.value));
      block->owner = *id = *id ? *id : add_owner(graph, block, handles_get(entry.value));
   }
   map_free(&owner_ids);
}
