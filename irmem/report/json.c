/* The JSON report's outline: the run, the snapshot, its types, and what changed. */
#include "model/memory.h"
#include "report/diff.h"
#include "report/formats.h"
#include "report/json_parts.h"

#define REPORT_VERSION 1

static void
put_run(json_t *root, const struct profile *profile)
{
   put_text(root, "file", profile->path);
   put_text(root, "format", profile->format == PROFILE_IRMEM ? "irmem" : "massif");
   json_object_set_new(root, "complete", json_boolean(!profile->incomplete));
   put_text(root, "incomplete_reason", profile->incomplete);
   put_flag(root, "exec", profile->ended_in_exec);
   put_text(root, "hidden", profile->bypassed);
   put_text(root, "scope", profile->scope);
   put_text(root, "command", profile->command);
   put_text(root, "compiler", profile->compiler);
   put_text(root, "compiler_commit", profile->compiler_commit);
   if (profile->parent_pid) {
      put_number(root, "parent", profile->parent_pid);
      put_number(root, "inherited_bytes", profile->inherited_bytes);
   }
   put_nonzero(root, "merged_files", profile->file_count > 1 ? profile->file_count : 0);
   if (profile->format == PROFILE_IRMEM) {
      json_object_set_new(root, "ir_seen", json_boolean(profile_saw_ir(profile)));
      json_object_set_new(root, "peak_is_exact", json_boolean(profile_peak_is_exact(profile)));
      put_number(root, "allocations", profile->allocations);
      put_number(root, "allocated_bytes", profile->allocated_bytes);
   }
   if (!profile->is_metrics) {
      put_number(root, "peak_heap_bytes", profile->peak_heap_bytes);
      put_number(root, "snapshot_count", profile->snapshot_count);
   }

   const struct snapshot *marked = profile_marked_peak(profile);
   if (marked) {
      json_t *object = put_object(root, "marked_peak");
      put_number(object, "index", marked->index);
      put_number(object, "heap_bytes", marked->heap_bytes);
   }
}

static void
put_moment(json_t *object, const struct snapshot *snapshot)
{
   put_number(object, "index", snapshot->index);
   put_text(object, "reason", snapshot->reason);
   put_text(object, "label", snapshot->label);
   json_object_set_new(object, "time", json_real(snapshot->time));
   put_number(object, "heap_bytes", snapshot->heap_bytes);
   put_number(object, "overhead_bytes", snapshot->extra_bytes);
   put_nonzero(object, "stack_bytes", snapshot->stack_bytes);
   put_flag(object, "counts_blocks", snapshot->counts_blocks);
   if (!snapshot->reason)
      json_object_set_new(object, "has_tree", json_boolean(snapshot->has_rows));
}

static void
put_ralloc(json_t *object, const struct snapshot *snapshot)
{
   put_number(object, "bytes", snapshot->ralloc_bytes);
   put_number(object, "untyped_bytes", snapshot->ralloc_untyped_bytes);
   put_number(object, "overhead_bytes", snapshot->ralloc_overhead_bytes);
   json_object_set_new(object, "named_percent", json_real(snapshot_named_percent(snapshot, true)));
   json_object_set_new(object, "named_percent_without_overhead",
                       json_real(snapshot_named_percent(snapshot, false)));
}

static void
put_variables(json_t *object, const struct type_sum *sum)
{
   put_number(object, "variable", sum->bytes);
   put_number(object, "name", sum->name_bytes);
   put_number(object, "total", sum->total_bytes);
}

static void
put_types(json_t *holder, const struct profile *profile, const struct type_sum *sums,
          uint32_t count)
{
   static const char *const kinds[] = {"untyped", "object", "overhead"};
   json_t *array = put_array(holder, "types");
   for (uint32_t i = 0; i < count; i++) {
      json_t *object = append_object(array);
      put_text(object, "type", sums[i].type->name);
      put_text(object, "kind", kinds[sums[i].type->kind]);
      put_flag(object, "inferred", sums[i].type->inferred);
      if (profile->format == PROFILE_IRMEM)
         put_number(object, "count", sums[i].count);
      put_number(object, "bytes", sums[i].bytes);
      put_number(object, "name_bytes", sums[i].name_bytes);
      put_number(object, "total_bytes", sums[i].total_bytes);
   }
}

static void
put_snapshot(json_t *root, const struct report *report)
{
   const struct snapshot *snapshot = report->snapshot;
   if (!report->profile->snapshot_count)
      return;

   json_t *object = put_object(root, "snapshot");
   put_moment(object, snapshot);
   put_nonzero(object, "hidden_bytes",
               snapshot_bytes_with(report->profile, snapshot, FRAME_BELOW_THRESHOLD));
   if (report->profile->format == PROFILE_IRMEM) {
      json_object_set_new(object, "at_rest", json_boolean(!snapshot->in_flight));
      put_number(object, "blocks", snapshot->blocks);
      if (snapshot->has_resident)
         put_number(object, "resident_bytes", snapshot->resident_bytes);
      put_number(object, "shaders", snapshot->shaders);
      put_number(object, "programs", snapshot->programs);
   }
   if (snapshot->ralloc_bytes)
      put_ralloc(put_object(object, "ralloc"), snapshot);
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      if (report->variables[ir].type)
         put_variables(put_object(root, ir_kinds[ir].key), &report->variables[ir]);
   }
   if (report->library_bytes) {
      json_t *library = put_object(root, "builtin_library");
      put_number(library, "bytes", report->library_bytes);
      put_variables(library, &report->library_variables);
   }
}

static void
put_pair(json_t *holder, const char *key, const uint64_t pair[2], const bool unchecked[2])
{
   json_t *object = put_object(holder, key);
   if (!unchecked[BEFORE])
      put_number(object, "before", pair[BEFORE]);
   if (!unchecked[AFTER])
      put_number(object, "after", pair[AFTER]);
   if (!unchecked[BEFORE] && !unchecked[AFTER])
      json_object_set_new(object, "change", json_integer((json_int_t)(pair[AFTER] - pair[BEFORE])));
}

static void
put_diff(const void *scratch, json_t *diff, const struct report *report)
{
   static const struct {
      const char *list, *key;
   } names[DIFF_KIND_COUNT] = {{"types", "type"},
                               {"sites", "function"},
                               {"shaders", "shader"},
                               {"passes", "pass"},
                               {"findings", "rule"}};
   static const bool checked[2];
   const struct report *base = report->base;

   put_run(put_object(diff, "base"), base->profile);
   put_snapshot(json_object_get(diff, "base"), base);
   put_pair(diff, "heap_bytes",
            (uint64_t[]){base->snapshot->heap_bytes, report->snapshot->heap_bytes}, checked);
   put_pair(diff, "peak_heap_bytes",
            (uint64_t[]){base->profile->peak_heap_bytes, report->profile->peak_heap_bytes},
            checked);

   for (unsigned kind = 0; kind < DIFF_KIND_COUNT; kind++) {
      struct changes changes = diff_changes(scratch, report, kind);
      json_t *array = put_array(diff, names[kind].list);
      for (uint32_t i = 0; i < changes.count; i++) {
         const struct change *change = &changes.items[i];
         json_t *object = append_object(array);
         put_text(object, names[kind].key, change->name);
         put_pair(object, "bytes", change->bytes, change->unchecked);
         if (!diff_has_counts(report))
            continue;
         put_pair(object, kind == DIFF_PASS ? "allocations" : "count", change->count,
                  change->unchecked);
         if (kind == DIFF_PASS)
            put_pair(object, "peak_bytes", change->peak_bytes, checked);
      }
   }
}

static json_t *
report_json(const struct report *report)
{
   const struct profile *profile = report->profile;
   void *scratch = NEW(NULL, char);
   json_t *root = memory_check(json_object());

   put_number(root, "schema_version", REPORT_VERSION);
   put_run(root, profile);
   put_snapshot(root, report);
   if (profile->snapshot_count)
      put_types(root, profile, report->all_types, report->all_type_count);
   if (report->focus) {
      json_t *focus = put_object(root, "focus");
      put_text(focus, "pattern", report->options->focus);
      put_number(focus, "bytes", report->bytes);
      put_types(focus, profile, report->types, report->type_count);
   }
   put_findings(scratch, root, report);
   if (report->base)
      put_diff(scratch, put_object(root, "diff"), report);
   put_tables(scratch, root, report);

   put_text(root, "time_unit", profile->time_unit);
   json_t *timeline = put_array(root, "timeline");
   for (uint32_t i = 0; i < profile->snapshot_count; i++)
      put_moment(append_object(timeline), &profile->snapshots[i]);
   json_t *notes = put_array(root, "notes");
   for (const char **note = report_notes(scratch, report); *note; note++)
      json_array_append_new(notes, json_string(*note));

   talloc_free(scratch);
   return root;
}

void
json_write(const struct report *report, FILE *file)
{
   json_t *root = report_json(report);
   json_dumpf(root, file, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
   fputc('\n', file);
   json_decref(root);
}
