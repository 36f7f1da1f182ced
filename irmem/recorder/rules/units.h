/* Every unit that the run has seen, each in its worst state, since programs delete them as they go.
 * The API tells of each. Without one, a unit is the same from one census to the next if its name,
 * stage and source are. */
#ifndef IRMEM_RECORDER_RULES_UNITS_H
#define IRMEM_RECORDER_RULES_UNITS_H

#include "recorder/api/handles.h"
#include "recorder/rules/check.h"

/* What a unit keeps. */
struct holdings {
   uint64_t bytes;
   uint64_t ir_bytes[IR_KIND_LIMIT];
   unsigned ir_instances[IR_KIND_LIMIT];
};

struct unit_record {
   struct census_unit unit;
   const char *source; /* a copy, if sources were asked for */
   struct holdings worst;
   bool judged;
   /* With no API: a program's stage whose shader is no longer attached. That shader has a record of
    * its own, so this one only keeps the stage's findings from being counted twice. */
   bool is_unlisted;
   struct unit_verdict verdict;
   uint64_t added_in, changed_in; /* values of units_revision */

   /* For one that the API has told of. */
   const struct handle *shader, *parent;
   bool has_failed, is_cached;
   unsigned open_links;
   const char *why; /* some of it could not be judged */
   struct {
      struct holdings holdings;
      struct tally tallies[RULE_COUNT];
   } compiled; /* before any link */
   struct {
      uint32_t type, site;
      uint64_t bytes;
   } if_retained; /* what retained-ir would find */
};

extern struct pool units_all;
extern uint64_t units_revision;
extern struct rule_findings units_findings; /* summed over all of them */

static inline struct unit_record *
units_get(uint32_t id)
{
   return pool_item(&units_all, id, sizeof(struct unit_record));
}

static inline bool
units_is_judged(const struct unit_record *record)
{
   return record->judged && !record->why && !record->open_links;
}

/* The id for a shader with this source and stage. Needs must_attempt(). */
uint32_t units_add(const struct source *source);

/* `id` may be 0. */
void units_begin_link(uint32_t id, const struct handle *parent);

/* The profile is to have the record again. */
void units_touch(struct unit_record *record);
void units_note_label(const struct handle *handle);

/* One of a graph's units, as it is now. */
struct unit_sighting {
   uint32_t id; /* 0 for one that is being compiled, or has not been yet */
   bool in_flight, judged;
   bool has_ir[IR_KIND_LIMIT];
   struct holdings now;
};

/* By their index in the graph. */
struct sightings {
   VECTOR(struct unit_sighting) all;
   VECTOR(struct unit_verdict) verdicts;
   VECTOR(int32_t) column; /* for rows_sum() */
   unsigned alive;
   bool is_repeat; /* for the caller to set: the graph is of a span like one that was counted */
};

bool units_has_ir(const struct unit_sighting *seen);

/* Before the rules run, and after. */
void units_sight(struct sightings *sightings, const struct graph *graph);
void units_update(struct sightings *sightings, const struct graph *graph);
void units_free_sightings(struct sightings *sightings);

#endif
