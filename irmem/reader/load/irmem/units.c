/* The records of an irmem profile that describe shaders. */
#include "reader/load/irmem/reader.h"
#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "reader/model/text.h"

static int64_t
api_name(struct reader *reader, const json_t *object, const char *key)
{
   return json_object_get(object, key) ? (int64_t)reader_number(reader, object, key) : -1;
}

static struct findings
unit_findings(struct reader *reader, json_t *object)
{
   struct findings findings = {0};
   const char *rule;
   json_t *pair;
   json_object_foreach(object, rule, pair) {
      struct finding *finding =
         findings_add(reader->profile, &findings, profile_text(reader->profile, rule));
      finding->count = record_number(&reader->record, json_array_get(pair, 0), "findings");
      finding->bytes = record_number(&reader->record, json_array_get(pair, 1), "findings");
      finding->status = finding->count ? FINDING_FOUND : FINDING_CLEAN;
   }
   return findings;
}

void
read_shader(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   uint32_t *slot = reader_slot(reader, ID_UNIT, object);
   struct unit *unit = FIND_OR_APPEND(profile, profile->units, profile->unit_count, slot);
   const char *source = record_string(&reader->record, json_object_get(object, "source"), "source");
   bool is_in_pipeline = json_object_get(object, "pipeline");
   const char *parent = is_in_pipeline ? "pipeline" : "program";
   talloc_free(unit->findings.items);
   *unit = (struct unit){
      .stage = reader_name_at(reader, object, "stage"),
      .self = {"shader", api_name(reader, object, "name"), reader_text(reader, object, "label")},
      .parent = {parent, api_name(reader, object, parent),
                 reader_text(reader, object, is_in_pipeline ? "pipeline_label" : "program_label")},
      .failed = json_is_true(json_object_get(object, "failed")),
      .cached = json_is_true(json_object_get(object, "cached")),
      .source_hash = reader_text(reader, object, "source_hash"),
      .source = source ? text_clean_lines(profile, source) : unit->source,
      .bytes = reader_number(reader, object, "bytes"),
      .judged = json_is_true(json_object_get(object, "judged")),
      .findings = unit_findings(reader, json_object_get(object, "findings")),
   };
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      unit->irs[ir].bytes = reader_number(reader, object, ir_kinds[ir].bytes_key);
      if (ir_kinds[ir].copies_key)
         unit->irs[ir].copies = reader_number(reader, object, ir_kinds[ir].copies_key);
   }
}

/* The row as the object that a `shader` record would be. */
static json_t *
unit_in_row(const json_t *row, const json_t *keys, const json_t *rules)
{
   const size_t first_rule = json_array_size(keys);
   json_t *unit = json_pack("{s:{}}", "findings"), *name;
   size_t i;
   json_array_foreach(rules, i, name) {
      if (json_is_array(json_array_get(row, first_rule + i)))
         json_object_set(json_object_get(unit, "findings"), json_string_value(name),
                         json_array_get(row, first_rule + i));
   }
   json_array_foreach(keys, i, name) {
      if (!json_is_null(json_array_get(row, i)))
         json_object_set(unit, json_string_value(name), json_array_get(row, i));
   }
   json_object_update(unit, json_array_get(row, first_rule + json_array_size(rules)));
   return unit;
}

void
read_shaders(struct reader *reader, const json_t *object)
{
   json_t *rows = record_table_json(&reader->record, &reader->record.rows), *row;
   size_t i;
   json_array_foreach(rows, i, row) {
      json_t *unit = unit_in_row(row, reader_array(reader, object, "keys"),
                                 reader_array(reader, object, "rules"));
      read_shader(reader, unit);
      json_decref(unit);
   }
   json_decref(rows);
}
