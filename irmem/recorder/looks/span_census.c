#include "recorder/looks/span_census.h"

#include "recorder/census/kept_types.h"
#include "recorder/census/not_understood.h"
#include "recorder/looks/judge.h"
#include "recorder/looks/snapshot.h"
#include "recorder/write/coverage.h"

enum {
   MOST_TO_COMPARE = 256,
};

PER_RUN static uint64_t time_now;
PER_RUN static struct map compiled_hashes;

static bool
is_in_span(uintptr_t start, const struct span *span)
{
   for (size_t i = 0; i < span->left.count; i++) {
      if (spans_entry_start(span->left.items[i]) == start)
         return true;
   }
   return false;
}

/* So that an object which is compiled again and again does not gather entries. */
static void
drop_stale_blocks(struct handle *handle, const struct span *span)
{
   size_t count = 0;

   vector_foreach(&handle->blocks, kept) {
      const uintptr_t start = spans_entry_start(kept->entry);
      if (blocks_is_live(start) &&
          (span->left.count * handle->blocks.count > (size_t)MOST_TO_COMPARE * MOST_TO_COMPARE ||
           !is_in_span(start, span)))
         handle->blocks.items[count++] = *kept;
   }
   handle->blocks.count = count;
}

bool
span_census_keep_all(const struct span *span)
{
   struct handle *subject = span->subject;

   if (subject->is_gone)
      return true;
   drop_stale_blocks(subject, span);
   if (!vector_reserve(&subject->blocks, subject->blocks.count + span->left.count) ||
       !origins_begin(span))
      return false;
   time_now++;
   vector_foreach(&span->left, entry) {
      subject->blocks.items[subject->blocks.count++] = (struct kept_block){*entry, time_now};
      origins_add(*entry);
   }
   return true;
}

/* A compile also leaves what all shaders share, such as types, and a draw leaves its vertices. */
static void
keep_roots(const struct graph *graph, const struct span *span, size_t own_entries)
{
   time_now++;
   must(origins_begin(span));
   for (size_t i = 0; i < own_entries; i++) {
      const uint64_t entry = span->left.items[i];
      const struct object *block = graph_find_block(graph, spans_entry_start(entry));
      if (!block || block->start != spans_entry_start(entry) || block->parent ||
          !spans_entry_is_of(entry, block->site))
         continue;
      origins_add(entry);
      if (span->kind == SPAN_LINK || (span->kind == SPAN_DRAW && graph_owner(graph, block)->handle))
         *must(vector_push(&span->subject->blocks)) = (struct kept_block){entry, time_now};
   }
}

/* The object's own block is from an earlier call. */
static void
judge_span(struct judgement *judgement, struct span *span, bool is_repeat)
{
   const size_t own_entries = span->left.count;

   if (span->kind != SPAN_DRAW) {
      drop_stale_blocks(span->subject, span);
      vector_foreach(&span->subject->blocks, kept)
         *must(vector_push(&span->left)) = kept->entry;
   }
   *judgement = (struct judgement){.idle = {true, true}, .sightings.is_repeat = is_repeat};
   decode_span(&judgement->graph, span);
   judge(judgement);
   kept_types_add(&judgement->graph);
   keep_roots(&judgement->graph, span, own_entries);
   span->left.count = own_entries;

   graph_foreach_block(&judgement->graph, block) {
      if (block->is_ralloc) {
         snapshot_note_ir();
         break;
      }
   }
}

/* What could not be made out of a unit's memory, or of any that is the subject's. */
static const char *
why_unreadable(const struct graph *graph, uint32_t record)
{
   vector_foreach(&graph->owners, owner) {
      if (owner->state == OWNER_UNREADABLE && owner->handle &&
          (!owner->unit || graph->units.items[owner->unit].record == record))
         return owner->why;
   }
   return NULL;
}

/* Any compile leaves a log, if an empty one. */
static bool
has_any_result(const struct graph *graph, uint32_t unit)
{
   graph_foreach_child(graph, graph_find_block(graph, graph->units.items[unit].address), child) {
      if (child->is_ralloc)
         return true;
   }
   return false;
}

static void
judge_compile(struct span *span)
{
   const uint32_t id = span->sources->items[0].unit;
   struct unit_record *record = units_get(id);
   struct judgement judgement;

   judge_span(&judgement, span, record->judged);
   const uint32_t unit = map_get(&judgement.graph.unit_ids, id);
   const bool has_ir = unit && units_has_ir(&judgement.sightings.all.items[unit]);

   record->has_failed = span->subject->has_failed;
   record->is_cached = unit && !has_ir && !record->has_failed &&
                       !(spans_have_compiled(span) && has_any_result(&judgement.graph, unit));
   record->why = why_unreadable(&judgement.graph, id);
   if (!has_ir && !record->has_failed && !record->is_cached && !record->why) {
      record->why = "their IR was not found";
      not_understood_add("the IR of some shaders was not found");
   }
   record->judged = !record->is_cached;
   units_touch(record);
   judge_free(&judgement);
}

/* A link that misses the cache compiles the shaders that hit it. */
static void
judge_late_compile(struct span *link, const struct source *source)
{
   struct span compile = {.kind = SPAN_COMPILE,
                          .subject = source->shader,
                          .sources = source->shader->sources,
                          .left = {link->left.items, link->left.count, link->left.bytes}};

   if (source->shader->is_gone || compile.sources->items[0].unit != source->unit)
      return;
   judge_compile(&compile);
   link->left = compile.left;
}

/* Returns whether a cache has spared the link the compile of this source. */
static bool
finish_source(struct span *span, const struct source *source, const char *why)
{
   struct unit_record *record = units_get(source->unit);
   const bool is_compiled_here = !source->shader->sources && !source->is_from_library;
   const bool is_hit = is_compiled_here ? !spans_have_compiled(span) && !span->subject->has_failed
                                        : record->is_cached;

   record->open_links--;
   record->why = why ? why : record->why;
   if (is_compiled_here) {
      /* What this run has compiled, it has judged. */
      uint32_t *was_compiled = must(map_at(&compiled_hashes, source->hash + 1));
      *was_compiled |= spans_have_compiled(span);
      record->is_cached = is_hit && (record->is_cached || !record->judged);
      record->judged |= *was_compiled || span->subject->has_failed;
   }
   units_touch(record);
   return is_hit;
}

static void
judge_link(struct span *span)
{
   const struct sources *sources = span->sources;
   struct judgement judgement = {0};
   uint64_t link = 0;
   size_t hits = 0, own = 0;

   for (size_t i = 0; i < sources->count; i++) {
      const struct source *source = &sources->items[i];
      link = hash_add(link, source->unit ? source->unit : source->hash);
      if (source->unit && source->shader->sources && units_get(source->unit)->is_cached)
         judge_late_compile(span, source);
   }
   if (!span->subject->is_gone)
      judge_span(&judgement, span, span->subject->counted_link == link);
   span->subject->counted_link = link;

   for (size_t i = 0; i < sources->count; i++) {
      const struct source *source = &sources->items[i];
      if (!source->unit)
         continue;
      const bool is_hit = finish_source(
         span, source,
         span->subject->is_gone ? "they were deleted before the driver was done with them"
                                : why_unreadable(&judgement.graph, source->unit));
      own += !source->is_from_library;
      hits += is_hit && !source->is_from_library;
   }
   coverage_cached_links += own && hits == own;
   judge_free(&judgement);
}

static void
take(void *data)
{
   struct span *span = data;

   if (span->kind == SPAN_LINK) {
      judge_link(span);
   } else if (span->kind == SPAN_COMPILE && !span->subject->is_gone) {
      judge_compile(span);
   } else if (!span->subject->is_gone) {
      struct judgement judgement;
      judge_span(&judgement, span, false);
      judge_free(&judgement);
   }
}

bool
span_census_take(struct span *span)
{
   snapshot_begin_profile();
   return snapshot_with_frees_held(take, span);
}
