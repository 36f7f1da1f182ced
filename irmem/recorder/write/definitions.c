/* The records that give ids their meaning. Each call writes what is new since the last. */
#include "recorder/write/profile.h"

#include "recorder/decode/decode.h"
#include "recorder/rules/units.h"
#include "recorder/stacks/modules.h"
#include "shared/base/json.h"
#include "shared/ledger/store.h"

#include <stdio.h>

enum {
   UNITS_PER_RECORD = 256
};

static void
write_owner_kind(struct profile_writer *profile, uint32_t id)
{
   json_begin_record(&profile->output, "owner");
   json_number("id", id);
   json_text("name", types_owner_kind(id));
   json_end_record();
}

static void
write_holder(struct profile_writer *profile, uint32_t id)
{
   const struct holder_entry *holder = holders_get(id);

   json_begin_record(&profile->output, "holder");
   json_number("id", id);
   json_text("name", holder->name);
   json_text("kind", holder_class_name(holder->class));
   if (holder->module)
      json_number("module", holder->module);
   json_end_record();
}

/* The rules that have found something in any unit. */
PER_RUN static bool has_column[RULE_COUNT];

/* The keys that nearly every unit has are columns, and so is each rule's finding. */
static void
begin_units(struct profile_writer *profile)
{
   static const char *const keys[] = {"id",       "stage",       "name",   "program",
                                      "pipeline", "source_hash", "judged", "bytes"};
   char key[32];

   json_begin_record(&profile->output, "shaders");
   json_open("keys", '[');
   for (size_t i = 0; i < sizeof(keys) / sizeof(keys[0]); i++)
      json_text(NULL, keys[i]);
   for (enum ir_kind ir = 1; ir < IR_KINDS; ir++) {
      json_bytes(NULL, key, snprintf(key, sizeof(key), "%s_bytes", decode_irs[ir].key));
      if (decode_irs[ir].has_instances)
         json_bytes(NULL, key, snprintf(key, sizeof(key), "%s_copies", decode_irs[ir].key));
   }
   json_close(']');
   json_open("rules", '[');
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      if (has_column[rule])
         json_text(NULL, rule_traits(rule)->name);
   }
   json_close(']');
   json_open("rows", '[');
}

static void
put_name(uint32_t name)
{
   if (name)
      json_number(NULL, name);
   else
      json_nothing();
}

/* To the application, a shader object is the shader itself. */
static const struct handle *
parent_of(const struct unit_record *record)
{
   return record->parent && record->parent->kind != HANDLE_SHADER_OBJECT ? record->parent : NULL;
}

static void
put_identity(const struct unit_record *record)
{
   const struct census_unit *unit = &record->unit;
   const struct handle *parent = parent_of(record);
   const uint32_t parent_name = parent ? parent->name : record->shader ? 0 : unit->parent_name;
   const bool is_in_pipeline = parent && parent->kind == HANDLE_PIPELINE;
   char hash[17];

   json_text(NULL, unit->stage);
   put_name(unit->name);
   put_name(is_in_pipeline ? 0 : parent_name);
   put_name(is_in_pipeline ? parent_name : 0);
   if (unit->source_hash)
      json_bytes(NULL, hash, sprintf(hash, "%016llx", (unsigned long long)unit->source_hash));
   else
      json_nothing();
}

static void
put_figures(const struct unit_record *record)
{
   json_flag(NULL, units_is_judged(record));
   json_number(NULL, (int64_t)record->worst.bytes);
   for (enum ir_kind ir = 1; ir < IR_KINDS; ir++) {
      json_number(NULL, (int64_t)record->worst.ir_bytes[ir]);
      if (decode_irs[ir].has_instances)
         json_number(NULL, record->worst.ir_instances[ir]);
   }
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      const struct tally tally = record->verdict.rules[rule].tally;
      if (has_column[rule] && tally.count)
         JSON_ROW(tally.count, tally.bytes);
      else if (has_column[rule])
         json_number(NULL, 0);
   }
}

static void
put_other_keys(const struct profile_writer *profile, const struct unit_record *record)
{
   const struct handle *parent = parent_of(record);
   const struct handle *self = record->parent && !parent ? record->parent : record->shader;

   json_open(NULL, '{');
   if (self && self->label)
      json_text("label", self->label);
   if (parent && parent->label)
      json_text(parent->kind == HANDLE_PIPELINE ? "pipeline_label" : "program_label",
                parent->label);
   if (record->source && record->added_in > profile->units_revision)
      json_text("source", record->source);
   if (record->has_failed)
      json_flag("failed", true);
   if (record->is_cached)
      json_flag("cached", true);
   json_close('}');
}

static uint32_t
next_changed_unit(const struct profile_writer *profile, uint32_t id)
{
   while (++id <= units_all.count) {
      if (units_get(id)->changed_in > profile->units_revision && !units_get(id)->is_unlisted)
         return id;
   }
   return 0;
}

static void
write_units(struct profile_writer *profile)
{
   for (uint32_t id = 0; (id = next_changed_unit(profile, id));) {
      for (enum rule_id rule = 0; rule < RULE_COUNT; rule++)
         has_column[rule] |= units_get(id)->verdict.rules[rule].tally.count > 0;
   }
   for (uint32_t id = next_changed_unit(profile, 0); id;) {
      begin_units(profile);
      for (int i = 0; i < UNITS_PER_RECORD && id; i++, id = next_changed_unit(profile, id)) {
         json_open(NULL, '[');
         json_number(NULL, id);
         put_identity(units_get(id));
         put_figures(units_get(id));
         put_other_keys(profile, units_get(id));
         json_close(']');
      }
      json_close(']');
      json_end_record();
   }
   profile->units_revision = units_revision;
}

void
profile_write_definitions(struct profile_writer *profile)
{
   types_publish();
   must(modules_publish());
   records_write_definitions(&profile->records);
   while (profile->owner_kinds < types_owner_kinds.count)
      write_owner_kind(profile, ++profile->owner_kinds);
   while (profile->holders < holders_all.count)
      write_holder(profile, ++profile->holders);
   write_units(profile);
}
