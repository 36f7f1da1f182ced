/* The records that give ids their meaning. Each call writes what is new since the last. */
#include "runtime/profile.h"

#include "base/json.h"
#include "decode/decode.h"
#include "ledger/store.h"
#include "runtime/units.h"

#include <stdio.h>

static void
write_owner_kind(struct profile *profile, uint32_t id)
{
   json_begin_record(&profile->output, "owner");
   json_number("id", id);
   json_text("name", types_owner_kind(id));
   json_end_record();
}

static void
write_holdings(const struct holdings *holdings)
{
   char key[32];

   json_number("bytes", (int64_t)holdings->bytes);
   for (enum ir_kind ir = 1; ir < IR_KINDS; ir++) {
      snprintf(key, sizeof(key), "%s_bytes", decode_irs[ir].key);
      json_number(key, (int64_t)holdings->ir_bytes[ir]);
      snprintf(key, sizeof(key), "%s_copies", decode_irs[ir].key);
      if (decode_irs[ir].has_instances)
         json_number(key, holdings->ir_instances[ir]);
   }
}

/* To the application, a shader object is the shader itself. */
static void
write_names(const struct unit_record *record)
{
   const struct handle *parent = record->parent;
   const bool is_part = parent && parent->kind != HANDLE_SHADER_OBJECT;
   const char *label = parent && !is_part ? parent->label : record->shader->label;
   char key[32];

   if (label)
      json_text("label", label);
   if (!is_part)
      return;
   json_number(handles_noun(parent->kind), parent->name);
   snprintf(key, sizeof(key), "%s_label", handles_noun(parent->kind));
   if (parent->label)
      json_text(key, parent->label);
}

static void
write_unit(struct profile *profile, uint32_t id)
{
   const struct unit_record *record = units_get(id);
   const struct unit *unit = &record->unit;

   json_begin_record(&profile->output, unit->kind->noun);
   json_number("id", id);
   json_text("stage", unit->stage);
   if (unit->name)
      json_number("name", unit->name);
   if (record->shader)
      write_names(record);
   else if (unit->parent_name)
      json_number(unit->kind->parent->noun, unit->parent_name);
   if (unit->source_hash) {
      char hash[17];
      sprintf(hash, "%016llx", (unsigned long long)unit->source_hash);
      json_text("source_hash", hash);
   }
   if (record->source && record->added_in > profile->units_revision)
      json_text("source", record->source);
   write_holdings(&record->worst);
   json_flag("judged", units_is_judged(record));
   if (record->has_failed)
      json_flag("failed", true);
   if (record->is_cached)
      json_flag("cached", true);

   json_open("findings", '{');
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      const struct tally tally = record->verdict.rules[rule].tally;
      if (!tally.count)
         continue;
      json_open(rule_traits(rule)->name, '[');
      json_number(NULL, (int64_t)tally.count);
      json_number(NULL, (int64_t)tally.bytes);
      json_close(']');
   }
   json_close('}');
   json_end_record();
}

void
profile_write_definitions(struct profile *profile)
{
   types_publish();
   records_write_definitions(&profile->records);
   while (profile->owner_kinds < types_owner_kinds.count)
      write_owner_kind(profile, ++profile->owner_kinds);

   for (uint32_t id = 1; id <= units_all.count; id++) {
      if (units_get(id)->changed_in > profile->units_revision)
         write_unit(profile, id);
   }
   profile->units_revision = units_revision;
}
