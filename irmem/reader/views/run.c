/* The run and its snapshot, as JSON. */
#include "reader/model/metric.h"
#include "reader/views/views.h"

void
put_moment(json_t *object, const struct snapshot *snapshot)
{
   if (!snapshot->of_compiles)
      put_number(object, "index", snapshot->index);
   put_text(object, "reason", snapshot->reason);
   put_text(object, "label", snapshot->label);
   if (!snapshot->of_compiles)
      put_real(object, "time", snapshot->time);
   put_number(object, "heap_bytes", snapshot->heap_bytes);
   put_flag(object, "ledger", snapshot->from_ledger);
   if (snapshot->from_ledger)
      put_nonzero(object, "milliseconds", snapshot->milliseconds);
   else
      put_number(object, "overhead_bytes", snapshot->overhead_bytes);
   put_nonzero(object, "stack_bytes", snapshot->stack_bytes);
   put_flag(object, "counts_blocks", snapshot->counts_blocks);
   if (!snapshot->reason)
      put_boolean(object, "has_tree", snapshot->has_rows);
}

static void
put_snapshot(json_t *object, const struct profile *profile, const struct snapshot *snapshot)
{
   put_moment(object, snapshot);
   put_nonzero(object, "hidden_bytes",
               snapshot_bytes_with(profile, snapshot, FRAME_BELOW_THRESHOLD));
   if (profile->format == PROFILE_IRMEM)
      put_number(object, "blocks", snapshot->blocks);
   if (profile->format == PROFILE_IRMEM && !snapshot->from_ledger) {
      put_boolean(object, "at_rest", !snapshot->in_flight);
      if (snapshot->has_resident)
         put_number(object, "resident_bytes", snapshot->resident_bytes);
      put_number(object, "shaders", snapshot->live_shaders);
      put_number(object, "programs", snapshot->live_programs);
   }
   if (snapshot->ralloc_bytes) {
      json_t *ralloc = put_object(object, "ralloc");
      put_number(ralloc, "bytes", snapshot->ralloc_bytes);
      put_number(ralloc, "untyped_bytes", snapshot->ralloc_untyped_bytes);
      put_number(ralloc, "overhead_bytes", snapshot->ralloc_overhead_bytes);
      put_real(ralloc, "named_percent", snapshot_named_percent(snapshot, true));
      put_real(ralloc, "named_percent_without_overhead", snapshot_named_percent(snapshot, false));
   }
}

static void
put_variables(json_t *object, const struct type_sum *sum)
{
   put_number(object, "variable", sum->bytes);
   put_number(object, "name", sum->name_bytes);
   put_number(object, "total", sum->total_bytes);
}

void
put_run(json_t *object, const struct report *report)
{
   const struct profile *profile = report->profile;
   bool has_figures = profile->snapshot_count || !profile->ended_in_exec;
   put_text(object, "file", profile->path);
   put_text(object, "format", profile->format == PROFILE_IRMEM ? "irmem" : "massif");
   put_boolean(object, "complete", !profile->incomplete);
   put_text(object, "incomplete_reason", profile->incomplete);
   put_flag(object, "exec", profile->ended_in_exec);
   put_text(object, "hidden", profile->bypassed);
   put_text(object, "not_understood", profile->not_understood);
   put_text(object, "scope", profile->scope);
   put_nonzero(object, "pointer_bits", profile->process.pointer_bits);
   put_text(object, "command", profile->command);
   put_text(object, "compiler", profile->compiler);
   put_text(object, "compiler_commit", profile->compiler_commit);
   put_nonzero(object, "merged_files", profile->file_count > 1 ? profile->file_count : 0);
   if (profile->parent_pid) {
      put_number(object, "parent", profile->parent_pid);
      put_number(object, "inherited_bytes", profile->inherited_bytes);
   }
   if (profile->format == PROFILE_IRMEM) {
      put_boolean(object, "ir_seen", profile_saw_ir(profile));
      put_boolean(object, "peak_is_exact", profile_peak_is_exact(profile));
   }
   if (profile->format == PROFILE_IRMEM && has_figures) {
      put_number(object, "allocations", profile->allocations);
      put_number(object, "allocated_bytes", profile->allocated_bytes);
   }
   if (!profile->is_xtree && has_figures)
      put_number(object, "peak_heap_bytes", profile->peak_heap_bytes);
   if (!profile->is_xtree)
      put_number(object, "snapshot_count", profile->snapshot_count);

   const struct snapshot *marked = profile_marked_peak(profile);
   if (marked) {
      json_t *peak = put_object(object, "marked_peak");
      put_number(peak, "index", marked->index);
      put_number(peak, "heap_bytes", marked->heap_bytes);
   }
   if (report->snapshot->metric != METRIC_LIVE) {
      json_t *metric = put_object(object, "metric");
      put_text(metric, "name", metric_names[report->snapshot->metric]);
      put_number(metric, "total", report->snapshot->heap_bytes);
   } else if (profile->snapshot_count) {
      put_snapshot(put_object(object, "snapshot"), profile, report->snapshot);
   }
   if (report->snapshot->compile) {
      struct call_trace *trace = trace_create(report);
      put_compile(put_object(object, "compile"), trace, profile, report->snapshot->compile);
      talloc_free(trace);
   }
   json_t *made = profile->used_api ? put_object(object, "made") : NULL;
   for (enum made_count i = 0; made && i < MADE_COUNT; i++)
      put_number(made, made_counts[i].key, profile->made[i]);
   put_flag(object, "shaders_uncounted", profile->units_uncounted);
   if (report->census != report->snapshot && report->census->has_rows)
      put_snapshot(put_object(object, "census"), profile, report->census);
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      if (report->variables[ir].type)
         put_variables(put_object(object, ir_kinds[ir].line_key), &report->variables[ir]);
   }
   if (report->library_bytes) {
      put_number(put_object(object, "builtin_library"), "bytes", report->library_bytes);
      put_variables(json_object_get(object, "builtin_library"), &report->library_variables);
   }
}
