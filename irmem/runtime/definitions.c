/* The records that give ids their meaning. Each call writes what is new since the last. */
#include "runtime/profile.h"

#include "decode/decode.h"
#include "record/modules.h"
#include "record/regions.h"
#include "runtime/json.h"
#include "runtime/units.h"

#include <stdio.h>

enum {
   ROWS_PER_RECORD = 1 << 14
};

static void
write_module(struct profile *profile, uint32_t id)
{
   const struct module *module = modules_get(id);
   char build_id[2 * MODULE_BUILD_ID_LIMIT + 1] = "";

   for (size_t i = 0; i < module->build_id_size; i++)
      sprintf(build_id + 2 * i, "%02x", module->build_id[i]);
   json_begin_record(&profile->output, "module");
   json_number("id", id);
   json_text("path", module->path);
   json_text("build_id", build_id);
   json_number("base", (int64_t)module->base);
   json_number("start", (int64_t)module->range.start);
   json_number("end", (int64_t)module->range.end);
   json_end_record();
}

static void
write_frame(uint32_t id)
{
   const struct frame *frame = tables_frame(id);
   uintptr_t base = frame->module ? modules_get(frame->module)->base : 0;
   JSON_ROW(frame->module, (frame->address - base) & INT64_MAX);
}

static void
write_stack(uint32_t id)
{
   JSON_ROW(tables_stack(id)->caller, tables_stack(id)->frame);
}

static void
write_site(uint32_t id)
{
   JSON_ROW(tables_site(id)->stack, tables_site(id)->region);
}

static void
write_table(struct profile *profile, const char *kind, const struct pool *table, uint32_t *written,
            void (*write_row)(uint32_t id))
{
   while (*written < table->count) {
      json_begin_record(&profile->output, kind);
      json_number("first", *written + 1);
      json_open("rows", '[');
      for (int i = 0; i < ROWS_PER_RECORD && *written < table->count; i++)
         write_row(++*written);
      json_close(']');
      json_end_record();
   }
}

static void
write_region(struct profile *profile, uint32_t id)
{
   const struct region *region = regions_get(id);

   json_begin_record(&profile->output, "region");
   json_number("id", id);
   json_number("parent", region->parent);
   json_text("name", region->name);
   json_text("file", region->file);
   json_number("line", region->line);
   json_end_record();
}

static void
write_type(struct profile *profile, uint32_t id)
{
   static const char *const kinds[] = {
      [TYPE_OBJECT] = "object", [TYPE_OVERHEAD] = "overhead", [TYPE_UNTYPED] = "untyped"};

   json_begin_record(&profile->output, "type");
   json_number("id", id);
   json_text("name", types_get(id)->name);
   json_text("kind", kinds[types_get(id)->kind]);
   json_end_record();
}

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
   if (unit->parent_name)
      json_number(unit->kind->parent->noun, unit->parent_name);
   if (unit->source_hash) {
      char hash[17];
      sprintf(hash, "%016llx", (unsigned long long)unit->source_hash);
      json_text("source_hash", hash);
   }
   if (record->source && record->added_in > profile->units_revision)
      json_text("source", record->source);
   write_holdings(&record->worst);
   json_flag("judged", record->judged);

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
   while (profile->modules < modules_all.count)
      write_module(profile, ++profile->modules);
   write_table(profile, "frames", &tables_frames, &profile->frames, write_frame);
   write_table(profile, "stacks", &tables_stacks, &profile->stacks, write_stack);
   while (profile->regions < regions_all.count)
      write_region(profile, ++profile->regions);
   write_table(profile, "sites", &tables_sites, &profile->sites, write_site);
   while (profile->types < types_all.count)
      write_type(profile, ++profile->types);
   while (profile->owner_kinds < types_owner_kinds.count)
      write_owner_kind(profile, ++profile->owner_kinds);

   for (uint32_t id = 1; id <= units_all.count; id++) {
      if (units_get(id)->changed_in > profile->units_revision)
         write_unit(profile, id);
   }
   profile->units_revision = units_revision;
}
