#include "recorder/assert/metric.h"

#include "recorder/decode/rtti.h"

/* One object, as a metric sees it. */
struct item {
   uint16_t type;
   uint32_t site;
   uint64_t bytes;
   bool is_slab;
   bool is_in_member; /* it lies inside a block that is itself part of the subject */
   uint32_t count;
};

struct meter {
   const struct asserted_metric *metric;
   uint16_t type;
   struct rows *rows;
};

/* What lies inside a block adds no bytes to those of the block. An empty slab that a
 * gc context keeps for later is no object. */
static uint64_t
weigh(const struct meter *meter, const struct item *item)
{
   if (meter->type)
      return item->type != meter->type ? 0 : meter->metric->in_bytes ? item->bytes : item->count;
   if (meter->metric->in_bytes)
      return item->is_in_member ? 0 : item->bytes;
   return item->is_slab ? 0 : item->count;
}

static uint64_t
add_row(const struct meter *meter, const struct item *item)
{
   uint64_t weight = weigh(meter, item);

   if (weight)
      rows_add(meter->rows,
               &(struct census_row){.type = item->type ? item->type : types_untyped(),
                                    .site = item->site,
                                    .owner_kind = types_intern_owner_kind("the assertion"),
                                    .count = item->count,
                                    .bytes = item->bytes});
   return weight;
}

static struct item
item_of_object(const struct subject *subject, const struct graph *graph,
               const struct object *object)
{
   bool is_slab =
      object_is_container(object) && graph_container(graph, object)->kind == CONTAINER_GC_SLAB;
   return (struct item){object->type,
                        object->site,
                        object->size,
                        is_slab,
                        graph_is_inner(graph, object) &&
                           subject_has(subject, graph, graph_parent(graph, object)),
                        object_count(object)};
}

/* The same order of trust as in a census: irmem_tag(), then RTTI, then the macro. */
static struct item
item_of_entry(const struct subject *subject, const struct graph *graph,
              const struct journal_entry *entry)
{
   const struct site *site = tables_site(entry->site);
   const struct tag *tag = site->tag ? tables_tag(site->tag) : NULL;
   struct item item = {0,
                       entry->site,
                       entry->size,
                       site->kind == SITE_GC_SLAB,
                       entry->container && subject->scope &&
                          subject_has_entry(subject, entry->container - 1),
                       1};

   const struct object *object = entry->live ? graph_find(graph, entry->start) : NULL;
   if (object) {
      item.type = object->type;
      return item;
   }
   if (!tag || !tag->described)
      item.type = rtti_more_derived(entry->early_word, entry->last_word);
   if (!item.type && tag)
      item.type = types_intern(tag->name, TYPE_OBJECT);
   return item;
}

static uint64_t
measure_live(const struct meter *meter, const struct subject *subject, const struct graph *graph)
{
   uint64_t value = 0;

   graph_foreach(graph, object) {
      struct item item = item_of_object(subject, graph, object);
      value += subject_has(subject, graph, object) ? add_row(meter, &item) : 0;
   }
   return value;
}

/* Replays the journal, and returns how many events lead up to the peak. */
static size_t
find_peak(const struct meter *meter, const struct subject *subject, const struct item *items)
{
   uint64_t live = 0, peak = 0;
   size_t peak_events = 0;

   for (size_t i = 0; i < journal.events.count; i++) {
      struct journal_event event = journal.events.items[i];
      uint64_t weight =
         subject_has_entry(subject, event.entry) ? weigh(meter, &items[event.entry]) : 0;
      live = event.is_free ? live - weight : live + weight;
      if (live > peak) {
         peak = live;
         peak_events = i + 1;
      }
   }
   return peak_events;
}

static uint64_t
measure_history(const struct meter *meter, const struct subject *subject, const struct graph *graph,
                bool *type_was_seen)
{
   const bool is_peak = meter->metric->span == METRIC_PEAK;
   VECTOR(struct item) items = {0};
   VECTOR(bool) counted = {0};
   uint64_t value = 0;

   must(vector_reserve(&items, journal.entries.count + 1));
   must(vector_reserve(&counted, journal.entries.count + 1));
   for (size_t i = 0; i < journal.entries.count; i++) {
      items.items[i] = item_of_entry(subject, graph, &journal.entries.items[i]);
      *type_was_seen |= items.items[i].type == meter->type;
   }

   if (meter->metric->span != METRIC_LIVE) {
      size_t events = is_peak ? find_peak(meter, subject, items.items) : journal.events.count;
      for (size_t i = 0; i < events; i++)
         counted.items[journal.events.items[i].entry] =
            !is_peak || !journal.events.items[i].is_free;
      for (size_t i = 0; i < journal.entries.count; i++)
         value +=
            counted.items[i] && subject_has_entry(subject, i) ? add_row(meter, &items.items[i]) : 0;
   }
   vector_free(&items);
   vector_free(&counted);
   return value;
}

/* Whether the program has named the type, or has such an object now. Types that only a census can
 * recognise are not in the journal, so they have no history. */
static bool
is_known(const struct meter *meter, const struct graph *graph)
{
   for (uint32_t id = 1; id <= tables_tags.count; id++) {
      if (types_intern(tables_tag(id)->name, TYPE_OBJECT) == meter->type)
         return true;
   }
   graph_foreach(graph, object) {
      if (object->type == meter->type)
         return meter->metric->span == METRIC_LIVE || rtti_class_of(object_word(object, 0)).type;
   }
   return false;
}

uint64_t
metric_measure(const struct asserted_metric *metric, const struct subject *subject,
               struct graph *graph, struct rows *rows, bool *type_was_seen)
{
   const struct meter meter = {metric, metric->type ? types_intern(metric->type, TYPE_OBJECT) : 0,
                               rows};

   *type_was_seen = !metric->type || is_known(&meter, graph);
   if (metric->span != METRIC_LIVE)
      return measure_history(&meter, subject, graph, type_was_seen);
   if (!*type_was_seen)
      measure_history(&meter, subject, graph, type_was_seen);
   return measure_live(&meter, subject, graph);
}
