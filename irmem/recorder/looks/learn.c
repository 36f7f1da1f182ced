/* A graph's blocks are first summed by site group and type, into lessons. Each lesson then gives
 * its site group a type, or a mix of them. */
#include "recorder/looks/learn.h"
#include "recorder/heap/fold.h"

#include "recorder/heap/threads.h"
#include "recorder/stacks/site_groups.h"
#include "recorder/state/settings.h"

#include <stdio.h>

enum {
   /* Of linked blocks from one call to malloc, before it counts as being inside ralloc. */
   FEWEST_WITNESSES = 8,
   /* A site group with less than this part of the heap keeps the mix that it has. */
   SMALLEST_PART = 4096,
};

/* What one graph shows of one site group. Its tallies are a list, with one for each type. */
struct lesson {
   uint32_t site_group, first_tally;
   double blocks, bytes;
   bool is_certain;  /* some block was typical, so that another would show the same type */
   bool is_surveyed; /* the blocks stand for all that are alive */
};

struct type_share {
   uint32_t type, next;
   double bytes, objects;
};

struct lessons {
   VECTOR(struct lesson) all;
   VECTOR(struct type_share) tallies;
   struct map ids;
};

static struct lesson *
lesson_for(struct lessons *lessons, uint32_t site)
{
   const uint32_t site_group = tables_account(site)->site_group;
   uint32_t *id = must(map_at(&lessons->ids, site_group));

   if (!*id) {
      *must(vector_push(&lessons->all)) = (struct lesson){.site_group = site_group};
      *id = lessons->all.count;
   }
   return &lessons->all.items[*id - 1];
}

static void
add(struct lessons *lessons, struct lesson *lesson, uint32_t type, double objects, double bytes)
{
   uint32_t id = lesson->first_tally;

   while (id && lessons->tallies.items[id - 1].type != type)
      id = lessons->tallies.items[id - 1].next;
   if (!id) {
      *must(vector_push(&lessons->tallies)) = (struct type_share){type, lesson->first_tally, 0, 0};
      id = lesson->first_tally = lessons->tallies.count;
   }
   lessons->tallies.items[id - 1].bytes += bytes;
   lessons->tallies.items[id - 1].objects += objects;
   lesson->bytes += bytes;
}

static void
add_object(struct lessons *lessons, struct lesson *lesson, const struct graph *graph,
           const struct object *object, double weight)
{
   add(lessons, lesson, rows_type_of(graph, object),
       object->form == FORM_NAME ? 0 : weight * object_count(object),
       weight * (double)object->size);
}

/* `weight` is the number of live blocks that this one stands for. */
static void
add_block(struct lessons *lessons, struct lesson *lesson, const struct graph *graph,
          const struct object *block, double weight)
{
   lesson->blocks += weight;
   if (!object_is_container(block)) {
      add_object(lessons, lesson, graph, block, weight);
      return;
   }

   const struct container *container = graph_container(graph, block);
   struct census_row parts[ROWS_CONTAINER_PARTS];
   rows_split_container(container, block->size, parts);
   for (int i = 0; i < ROWS_CONTAINER_PARTS; i++)
      add(lessons, lesson, parts[i].type, parts[i].bytes ? weight : 0,
          weight * (double)parts[i].bytes);
   for (uint32_t i = 0; i < container->count; i++)
      add_object(lessons, lesson, graph, graph_object(graph, container->first + i), weight);
}

/* Returns the mix of the lesson's largest types, largest first, and uses up its tallies. */
static struct mix
mix_of(struct lessons *lessons, const struct lesson *lesson)
{
   struct mix mix = {0};

   for (struct mix_share *share = mix.shares; share < mix.shares + LEDGER_MIX_TYPES; share++) {
      struct type_share *largest = NULL;
      for (uint32_t id = lesson->first_tally; id; id = lessons->tallies.items[id - 1].next) {
         struct type_share *tally = &lessons->tallies.items[id - 1];
         largest = tally->bytes > (largest ? largest->bytes : 0) ? tally : largest;
      }
      if (!largest)
         break;
      *share = (struct mix_share){(float)(largest->bytes / lesson->bytes),
                                  (float)(largest->objects / lesson->blocks), largest->type};
      largest->bytes = 0;
   }
   return mix;
}

/* Gives each lesson to its site group, and frees them. A site group that has had a mix keeps its
 * earlier ones, for the moments of their time. Any other is taken to have always made what it makes
 * now. */
static void
teach(struct lessons *lessons, const struct graph *graph)
{
   const uint64_t allocations = fold_totals().allocations;

   types_publish();
   vector_foreach(&lessons->all, lesson) {
      struct site_group *site_group = site_groups_get(lesson->site_group);
      struct mix mix = lesson->blocks ? mix_of(lessons, lesson) : (struct mix){0};
      const bool had_mix = site_groups_has_mix(site_group);

      mix.since = allocations;
      if (!mix.shares[0].type ||
          (had_mix && graph->whole && lesson->bytes * SMALLEST_PART < (double)graph->heap_bytes))
         continue;
      if (mix.shares[1].type || (had_mix && site_group->is_settled)) {
         must(site_groups_set_mix(site_group, &mix, had_mix && site_group->is_settled));
         site_group->is_settled = lesson->is_surveyed;
      } else {
         must(site_groups_set_type(site_group, mix.shares[0].type, mix.shares[0].objects == 0));
         site_group->is_settled =
            lesson->is_certain && mix.shares[0].type != ledger.header->untyped;
      }
   }
   vector_free(&lessons->all);
   vector_free(&lessons->tallies);
   map_free(&lessons->ids);
}

static void
publish_allocator_frame(uint32_t frame)
{
   must(ledger_intern(&ledger.allocator_frames, frame + 1, &frame));
}

static void
publish_compiler(const struct graph *graph)
{
   if (*graph->compiler)
      snprintf(ledger.header->compiler, sizeof(ledger.header->compiler), "%s", graph->compiler);
}

static bool
is_carved(uint32_t site)
{
   return tables_site(site)->kind == SITE_CARVED;
}

/* libralloc gives a site to each object that it carves from a slab or buffer. The ledger knows only
 * the container, so the object counts for the container's site group. */
static void
add_carvings(struct lessons *lessons, const struct graph *graph)
{
   graph_foreach(graph, object) {
      const uint32_t site = graph_parent(graph, object)->site;
      if (graph_is_inner(graph, object) && object->site && is_carved(object->site) && site)
         add_object(lessons, lesson_for(lessons, site), graph, object, 1);
   }
}

void
learn_from_census(const struct graph *graph, const struct rows *rows)
{
   struct lessons lessons = {0};

   vector_foreach(&graph->allocator_frames, frame)
      publish_allocator_frame(*frame);
   publish_compiler(graph);
   /* In verify mode, learn no types from a census, so that the check covers the samples alone. */
   if (settings.verify)
      return;

   vector_foreach(&rows->all, row) {
      if (!row->site || is_carved(row->site))
         continue;
      struct lesson *lesson = lesson_for(&lessons, row->site);
      if (&rows->all.items[rows->sites.items[row->site].first - 1] == row)
         lesson->blocks += tables_account(row->site)->blocks;
      lesson->is_certain = lesson->is_surveyed = true;
      add(&lessons, lesson, row->type, (double)row->count, (double)(row->bytes + row->name_bytes));
   }
   if (tables_have_tagged_sites)
      add_carvings(&lessons, graph);
   teach(&lessons, graph);
}

/* A string can be the name of a node that only its tree shows to be one. */
bool
learn_needs_tree(const struct object *block)
{
   static uint16_t string;

   return block->is_ralloc && block->form == FORM_SINGLE &&
          (!block->type || block->type == types_once(&string, "string"));
}

/* A sample that finds no type has not shown that there is none, so it teaches nothing. */
static bool
shows_type(const struct object *block, const struct learn_sample *sample)
{
   return block->site && (block->type || block->form != FORM_SINGLE) &&
          (sample->has_trees || !learn_needs_tree(block));
}

/* A destructor leaves an object with its base class, and an empty array looks like a context. */
static bool
is_typical(const struct object *block, const struct learn_sample *sample)
{
   return block->start != sample->dying && object_length(block);
}

/* A call to malloc whose blocks have ralloc's links is inside ralloc, and reports fold it away. */
static void
note_witness(const struct object *block)
{
   PER_RUN static struct map witnesses;

   if (!block->parent || !block->is_ralloc || !block->site ||
       tables_site(block->site)->kind != SITE_MALLOC)
      return;
   const uint32_t frame = tables_stack(tables_site(block->site)->stack)->frame;
   if (frame && ++*must(map_at(&witnesses, frame)) == FEWEST_WITNESSES)
      publish_allocator_frame(frame);
}

void
learn_from_sample(const struct graph *graph, const struct learn_sample *sample)
{
   struct lessons lessons = {0};

   for (size_t i = 0; i < sample->count; i++) {
      const struct object *block = graph_find_block(graph, sample->starts[i]);
      if (!block || block->start != sample->starts[i])
         continue;
      note_witness(block);
      if (!shows_type(block, sample) ||
          (!sample->stride && site_groups_of_site(block->site)->is_settled))
         continue;

      struct lesson *lesson = lesson_for(&lessons, block->site);
      lesson->is_certain |= is_typical(block, sample);
      lesson->is_surveyed = sample->stride;
      add_block(&lessons, lesson, graph, block,
                block->size < sample->stride ? (double)sample->stride / (double)block->size : 1);
   }

   /* The blocks that were loaded with them teach too, one for each site group that has no type. */
   graph_foreach_block(graph, block) {
      if (!shows_type(block, sample) || site_groups_of_site(block->site)->is_settled ||
          site_groups_has_mix(site_groups_of_site(block->site)))
         continue;
      struct lesson *lesson = lesson_for(&lessons, block->site);
      if (!lesson->blocks) {
         lesson->is_certain = is_typical(block, sample);
         add_block(&lessons, lesson, graph, block, 1);
      }
   }
   publish_compiler(graph);
   teach(&lessons, graph);
}
