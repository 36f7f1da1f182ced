#include "runtime/units.h"

#include "base/system.h"
#include "runtime/settings.h"

/* How many units of a snapshot get rows of their own. */
enum {
   UNITS_WITH_ROWS = 32
};

PER_RUN struct pool units_all;
PER_RUN uint64_t units_revision;
PER_RUN struct findings units_findings;
PER_RUN unsigned units_judged;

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
      const struct unit *unit = &graph->units.items[owner->unit];
      struct holdings *now = &sightings->all.items[owner->unit].now;
      now->bytes += graph_own_bytes(graph, object);
      if (object->start != unit->address && object_address(object) != unit->source)
         now->ir_bytes[owner->ir] += graph_own_bytes(graph, object);
   }
}

static uint32_t
record_for(const struct unit *unit)
{
   uint64_t key = hash_add(hash_text(unit->stage), unit->source_hash);
   /* A standalone compiler gives its units no names, and can compile one source twice. */
   key = hash_add(key, unit->name      ? unit->name
                       : unit->address ? unit->address
                                       : (uint64_t)unit->parent_name << 32);
   const uint32_t id = map_get(&units_all.ids, key);
   if (id)
      return id;

   struct unit_record record = {*unit, .added_in = units_revision, .changed_in = units_revision};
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
         if (all[i].id && column[i] < 0 && (!best || comes_before(&all[i], &all[best])))
            best = i;
      }
      if (!best)
         break;
      column[best] = (int32_t)all[best].id;
   }
}

static bool
has_any_ir(const struct unit_sighting *seen)
{
   return memchr(&seen->has_ir[1], true, IR_KIND_LIMIT - 1);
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

   for (size_t i = 1; i < count; i++) {
      struct unit_sighting *seen = &sightings->all.items[i];
      sightings->alive += graph->units.items[i].address != 0;
      if (seen->in_flight || !has_any_ir(seen))
         continue;
      seen->id = record_for(&graph->units.items[i]);
      for (enum rule_id rule = 0; rule < RULE_COUNT; rule++)
         memcpy(sightings->verdicts.items[i].rules[rule].was_counted,
                units_get(seen->id)->verdict.rules[rule].was_counted, UNIT_PARTS);
   }
   choose_units_with_rows(sightings, count);
}

/* Returns whether that changed what a profile says of the unit. */
static bool
keep_worst(struct unit_record *record, const struct unit_sighting *seen,
           const struct verdict *verdict)
{
   bool changed = seen->now.bytes > record->worst.bytes || seen->judged > record->judged;

   if (seen->now.bytes > record->worst.bytes)
      record->worst = seen->now;
   units_judged += seen->judged > record->judged;
   record->judged |= seen->judged;

   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      struct rule_verdict *worst = &record->verdict.rules[rule];
      for (enum unit_part part = 0; part < UNIT_PARTS; part++)
         worst->was_counted[part] |= verdict->rules[rule].is_counted[part];
      if (verdict->rules[rule].tally.bytes > worst->tally.bytes) {
         worst->tally = verdict->rules[rule].tally;
         changed = true;
      }
   }
   return changed;
}

void
units_update(struct sightings *sightings, const struct graph *graph)
{
   vector_foreach(&graph->owners, owner)
      sightings->all.items[owner->unit].judged |= owner->state == OWNER_AT_REST;

   for (size_t i = 1; i < graph->units.count; i++) {
      if (!sightings->all.items[i].id)
         continue;
      struct unit_record *record = units_get(sightings->all.items[i].id);
      const uint32_t parent_name = graph->units.items[i].parent_name;
      if (keep_worst(record, &sightings->all.items[i], &sightings->verdicts.items[i]) ||
          (parent_name && !record->unit.parent_name))
         record->changed_in = units_revision;
      if (!record->unit.parent_name)
         record->unit.parent_name = parent_name;
   }
}

void
units_free_sightings(struct sightings *sightings)
{
   vector_free(&sightings->all);
   vector_free(&sightings->verdicts);
   vector_free(&sightings->column);
}
