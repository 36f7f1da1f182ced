#include "recorder/rules/units.h"

#include "recorder/census/attribution.h"
#include "recorder/state/settings.h"
#include "shared/base/system.h"

/* How many units of a snapshot get rows of their own. */
enum {
   UNITS_WITH_ROWS = 32
};

PER_RUN struct pool units_all;
PER_RUN uint64_t units_revision;
PER_RUN struct rule_findings units_findings;

static uint64_t
key_of(const struct handle *shader, uint64_t hash, enum stage stage)
{
   return hash_add(hash, (uint64_t)shader->id << 8 | stage);
}

uint32_t
units_add(const struct source *source)
{
   const uint64_t key = key_of(source->shader, source->hash, source->stage);
   const uint32_t known = map_get(&units_all.ids, key);
   if (known)
      return known;

   units_revision++;
   const struct unit_record record = {attribution_describe(source), source->shader->text,
                                      .added_in = units_revision, .changed_in = units_revision,
                                      .shader = source->shader};
   return must(pool_intern(&units_all, key, &record, sizeof(record)));
}

void
units_begin_link(uint32_t id, const struct handle *parent)
{
   if (!id)
      return;

   struct unit_record *record = units_get(id);
   record->open_links++;
   if (!record->parent)
      record->parent = parent;
   units_touch(record);
}

void
units_touch(struct unit_record *record)
{
   record->changed_in = ++units_revision;
}

/* A module has no sources, and can have a unit for each stage. */
void
units_note_label(const struct handle *handle)
{
   const struct sources *sources = handle->sources;

   for (size_t i = 0; sources && i < sources->count; i++) {
      if (sources->items[i].unit)
         units_touch(units_get(sources->items[i].unit));
   }
   for (enum stage stage = 0; !sources && stage < STAGE_UNKNOWN; stage++) {
      const uint32_t id = map_get(&units_all.ids, key_of(handle, handle->source_hash, stage));
      if (id)
         units_touch(units_get(id));
   }
}

static void
measure(struct sightings *sightings, const struct graph *graph)
{
   vector_foreach(&graph->owners, owner) {
      struct unit_sighting *seen = &sightings->all.items[owner->unit];
      seen->has_ir[owner->ir] = true;
      seen->now.ir_instances[owner->ir] += owner->is_ir_instance;
      seen->in_flight |= owner->state == OWNER_IN_FLIGHT && !owner->is_ir_instance;
   }

   graph_foreach(graph, object) {
      const struct owner *owner = graph_owner(graph, object);
      if (!owner->unit)
         continue;
      const struct census_unit *unit = &graph->units.items[owner->unit];
      struct holdings *now = &sightings->all.items[owner->unit].now;
      now->bytes += graph_own_bytes(graph, object);
      if (object->start != unit->address && object_address(object) != unit->source)
         now->ir_bytes[owner->ir] += graph_own_bytes(graph, object);
   }
}

static uint32_t
record_for(const struct census_unit *unit)
{
   PER_RUN static bool has_seen_shaders;
   uint64_t key = hash_add(hash_text(unit->stage), unit->source_hash);
   /* A standalone compiler gives its units no names, and can compile one source twice. */
   key = hash_add(key, unit->name      ? unit->name
                       : unit->address ? unit->address
                                       : (uint64_t)unit->parent_name << 32);
   const uint32_t id = map_get(&units_all.ids, key);
   if (id)
      return id;

   struct unit_record record = {*unit, .added_in = units_revision, .changed_in = units_revision};
   record.is_unlisted = !unit->address && has_seen_shaders;
   has_seen_shaders |= unit->address != 0;
   if (settings.sources && unit->source) {
      char *source = must(memory_alloc(unit->source_length + 1));
      system_peek(unit->source, source, unit->source_length);
      record.source = source;
   }
   return must(pool_intern(&units_all, key, &record, sizeof(record)));
}

/* Names, unlike addresses, are the same in every run. */
static bool
comes_before(const struct unit_sighting *one, const struct unit_sighting *other)
{
   if (one->now.bytes != other->now.bytes)
      return one->now.bytes > other->now.bytes;

   const uint32_t name = units_get(one->id)->unit.name,
                  other_name = units_get(other->id)->unit.name;
   return name != other_name ? name - 1 < other_name - 1 : one->id < other->id;
}

static void
choose_units_with_rows(struct sightings *sightings, size_t count)
{
   const struct unit_sighting *all = sightings->all.items;
   int32_t *column = sightings->column.items;

   for (size_t i = 1; i < count; i++)
      column[i] = -1;
   for (int chosen = 0; chosen < UNITS_WITH_ROWS; chosen++) {
      size_t best = 0;
      for (size_t i = 1; i < count; i++) {
         if (all[i].id && column[i] < 0 && !units_get(all[i].id)->is_unlisted &&
             (!best || comes_before(&all[i], &all[best])))
            best = i;
      }
      if (!best)
         break;
      column[best] = (int32_t)all[best].id;
   }
}

bool
units_has_ir(const struct unit_sighting *seen)
{
   return memchr(&seen->has_ir[1], true, IR_KIND_LIMIT - 1);
}

static uint32_t
identify(const struct census_unit *unit, const struct unit_sighting *seen)
{
   if (seen->in_flight)
      return 0;
   if (unit->record || attribution_is_known())
      return unit->record;
   return units_has_ir(seen) ? record_for(unit) : 0;
}

/* With an API, the run's findings come from spans alone. */
static void
recall_verdict(struct unit_verdict *verdict, const struct sightings *sightings,
               const struct graph *graph, uint32_t id)
{
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      struct rule_verdict *now = &verdict->rules[rule];
      const struct rule_verdict *before = id ? &units_get(id)->verdict.rules[rule] : NULL;
      now->was_found = before && before->was_found;
      for (enum unit_part part = 0; part < UNIT_PARTS; part++)
         now->was_counted[part] = attribution_is_known() ? !graph->span || sightings->is_repeat
                                                         : before && before->was_counted[part];
   }
}

void
units_sight(struct sightings *sightings, const struct graph *graph)
{
   const size_t count = graph->units.count;

   must(vector_reserve(&sightings->all, count));
   must(vector_reserve(&sightings->verdicts, count));
   must(vector_reserve(&sightings->column, count));
   units_revision++;
   measure(sightings, graph);

   for (size_t i = 0; i < count; i++) {
      struct unit_sighting *seen = &sightings->all.items[i];
      sightings->alive += graph->units.items[i].address != 0;
      seen->id = i ? identify(&graph->units.items[i], seen) : 0;
      recall_verdict(&sightings->verdicts.items[i], sightings, graph, seen->id);
   }
   if (graph->whole)
      choose_units_with_rows(sightings, count);
}

/* A link's graph has only the copies that it made. */
static void
add_compiled_part(struct unit_sighting *seen, struct unit_verdict *verdict,
                  const struct unit_record *record)
{
   seen->now.bytes += record->compiled.holdings.bytes;
   for (size_t ir = 0; ir < IR_KIND_LIMIT; ir++) {
      seen->now.ir_bytes[ir] += record->compiled.holdings.ir_bytes[ir];
      seen->now.ir_instances[ir] += record->compiled.holdings.ir_instances[ir];
   }
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      verdict->rules[rule].tally.count += record->compiled.tallies[rule].count;
      verdict->rules[rule].tally.bytes += record->compiled.tallies[rule].bytes;
   }
}

/* A unit that has spans has its figures from them, whenever a whole census happens to come. */
static void
keep_to_retention(struct unit_sighting *seen, struct unit_verdict *verdict)
{
   seen->now.bytes = 0;
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      if (rule_traits(rule)->scope == SCOPE_COMPILE && rule != RULE_RETAINED_IR)
         verdict->rules[rule].tally = (struct tally){0};
   }
}

/* Returns whether that changed what a profile says of the unit. */
static bool
keep_worst(struct unit_record *record, const struct unit_sighting *seen,
           const struct unit_verdict *verdict)
{
   bool changed = seen->now.bytes > record->worst.bytes;

   if (changed)
      record->worst = seen->now;
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      struct rule_verdict *worst = &record->verdict.rules[rule];
      worst->was_found = verdict->rules[rule].was_found;
      for (enum unit_part part = 0; part < UNIT_PARTS; part++)
         worst->was_counted[part] |= verdict->rules[rule].is_counted[part];
      if (verdict->rules[rule].tally.bytes > worst->tally.bytes) {
         worst->tally = verdict->rules[rule].tally;
         changed = true;
      }
   }
   return changed;
}

static void
update(struct unit_sighting *seen, struct unit_verdict *verdict, const struct graph *graph,
       const struct census_unit *unit)
{
   struct unit_record *record = units_get(seen->id);

   if (graph->span && graph->span->kind == SPAN_COMPILE) {
      record->compiled.holdings = seen->now;
      for (enum rule_id rule = 0; rule < RULE_COUNT; rule++)
         record->compiled.tallies[rule] = verdict->rules[rule].tally;
   } else if (graph->span) {
      add_compiled_part(seen, verdict, record);
   } else if (record->shader) {
      keep_to_retention(seen, verdict);
   }

   bool changed = keep_worst(record, seen, verdict);
   if (!record->shader) {
      changed |= seen->judged > record->judged || (unit->parent_name && !record->unit.parent_name);
      record->judged |= seen->judged;
      if (!record->unit.parent_name)
         record->unit.parent_name = unit->parent_name;
   }
   if (changed)
      record->changed_in = units_revision;
}

void
units_update(struct sightings *sightings, const struct graph *graph)
{
   vector_foreach(&graph->owners, owner)
      sightings->all.items[owner->unit].judged |= owner->state == OWNER_AT_REST;

   for (size_t i = 1; i < graph->units.count; i++) {
      if (sightings->all.items[i].id)
         update(&sightings->all.items[i], &sightings->verdicts.items[i], graph,
                &graph->units.items[i]);
   }
}

void
units_free_sightings(struct sightings *sightings)
{
   vector_free(&sightings->all);
   vector_free(&sightings->verdicts);
   vector_free(&sightings->column);
}
