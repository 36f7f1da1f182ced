/* The report's first lines: the run, the snapshot and the size of its heap. */
#include <inttypes.h>
#include <string.h>

#include "report/views/views.h"
#include "report/words.h"

#define JSON_SCHEMA_VERSION 1

static void
put_moment(json_t *object, const struct snapshot *snapshot)
{
   put_number(object, "index", snapshot->index);
   put_text(object, "reason", snapshot->reason);
   put_text(object, "label", snapshot->label);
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
   put_text(object, "scope", profile->scope);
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
   if (profile->snapshot_count)
      put_snapshot(put_object(object, "snapshot"), profile, report->snapshot);
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      if (report->variables[ir].type)
         put_variables(put_object(object, ir_kinds[ir].line_key), &report->variables[ir]);
   }
   if (report->library_bytes) {
      put_number(put_object(object, "builtin_library"), "bytes", report->library_bytes);
      put_variables(json_object_get(object, "builtin_library"), &report->library_variables);
   }
}

static void
say_run(struct document *document, const struct profile *profile, const struct snapshot *snapshot)
{
   const char *title = profile->command ? profile->command : profile->path;
   if (profile->file_count > 1)
      title = FORMAT(document, "The sum of %u profiles: %s", profile->file_count, profile->path);
   document_add(document, BLOCK_TITLE, STYLE_BOLD, title);

   const char *lead = profile->compiler ? FORMAT(document, "%s   ", profile->compiler) : "";
   if (profile->unit_count > 1)
      lead = FORMAT(document, "%s%s, %s   ", lead,
                    words_count(document, snapshot->live_shaders, "shader"),
                    words_count(document, snapshot->live_programs, "program"));
   if (profile->format == PROFILE_IRMEM && (profile->snapshot_count || profile->allocations))
      document_say(document, STYLE_PLAIN, "%s%s", lead,
                   words_count(document, profile->allocations, "allocation"));
   if (profile->incomplete)
      document_say(document, STYLE_RED, "This profile is %s: %s.",
                   profile->format == PROFILE_IRMEM ? "incomplete" : "partial",
                   profile->incomplete);
   if (profile->bypassed)
      document_say(document, STYLE_YELLOW, "%s", words_sentence(document, profile->bypassed));
   if (profile->parent_pid)
      document_say(document, STYLE_PLAIN,
                   "This forked child inherited %s, which only the profile of process %" PRIu64
                   " counts.",
                   words_size(document, profile->inherited_bytes), profile->parent_pid);
}

static const char *
peak_name(const void *context, const struct profile *profile)
{
   if (profile->format != PROFILE_IRMEM)
      return "largest heap";
   if ((profile->incomplete || profile->ended_in_exec) && !profile->ledger_is_final)
      return FORMAT(context, "peak as of allocation %s",
                    words_number(context, profile->allocations));
   return profile_peak_is_exact(profile) ? "exact peak" : "peak that irmem saw";
}

static void
say_moment(struct document *document, const struct profile *profile,
           const struct snapshot *snapshot)
{
   if (profile->is_xtree) {
      document_say(document, STYLE_PLAIN,
                   "Metric %s, one of %u in an xtree file; --snapshot picks another",
                   snapshot->label ? snapshot->label : "without a name", profile->snapshot_count);
      return;
   }

   uint64_t peak = profile->peak_heap_bytes;
   const char *share = peak ? words_share(document, snapshot->heap_bytes, peak) : "100.0%";
   if (profile->file_count > 1) {
      document_say(document, STYLE_PLAIN, "One snapshot of each, at %s of their summed peaks, %s",
                   share, words_size(document, peak));
      return;
   }

   const char *why = snapshot->label ? FORMAT(document, "'%s'", snapshot->label) : snapshot->reason;
   document_say(document, STYLE_PLAIN, "Snapshot %" PRIu64 " (%s%s%s in all) at %s of the %s, %s",
                snapshot->index, why ? why : "", why ? "; " : "",
                words_number(document, profile->snapshot_count), share,
                peak_name(document, profile), words_size(document, peak));

   const struct snapshot *marked = profile_marked_peak(profile);
   if (marked && marked != snapshot)
      document_say(document, STYLE_PLAIN, "Massif marked snapshot %" PRIu64 ", of %s, as the peak",
                   marked->index, words_size(document, marked->heap_bytes));
}

const char *
variables_line(const void *context, const struct report *report, size_t ir)
{
   const struct type_sum *sum = &report->variables[ir];
   if (!sum->type)
      return NULL;
   return FORMAT(context, "%s: variable usage / name / total: %" PRIu64 " %" PRIu64 " %" PRIu64,
                 ir_kinds[ir].line, sum->bytes, sum->name_bytes, sum->total_bytes);
}

static void
say_heap(struct document *document, const struct report *report)
{
   const struct profile *profile = report->profile;
   const struct snapshot *snapshot = report->snapshot;
   const char *what = snapshot->counts_blocks             ? "Blocks"
                      : !strcmp(profile->scope, "ralloc") ? "Heap in ralloc"
                      : !strcmp(profile->scope, "pages")  ? "Mapped pages"
                                                          : "Heap";
   const char *line =
      FORMAT(document, "%s %s", what, report_amount(document, report, snapshot->heap_bytes));
   if (snapshot->overhead_bytes)
      line = FORMAT(document, "%s (+%s malloc overhead)", line,
                    words_size(document, snapshot->overhead_bytes));
   if (snapshot->has_resident)
      line =
         FORMAT(document, "%s, %s resident", line, words_size(document, snapshot->resident_bytes));
   if (snapshot->stack_bytes)
      line = FORMAT(document, "%s, stacks %s", line, words_size(document, snapshot->stack_bytes));
   document_say(document, STYLE_PLAIN, "%s", line);

   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      if (report->variables[ir].type)
         document_add(document, BLOCK_LINE, STYLE_PLAIN, variables_line(document, report, ir));
   }
   if (report->library_bytes)
      document_say(document, STYLE_PLAIN,
                   "Builtin function library: %s, with %s of variables not in %s",
                   words_size(document, report->library_bytes),
                   words_size(document, report->library_variables.total_bytes), ir_kinds[0].line);
   if (profile->format == PROFILE_IRMEM && !profile_saw_ir(profile))
      document_say(document, STYLE_YELLOW, "No IR was seen, so this is an ordinary heap profile.");
   if (report->focus)
      document_say(document, STYLE_BOLD, "Focus on '%s': %s %s, %s of the whole",
                   report->options->focus, words_number(document, report->bytes),
                   snapshot->counts_blocks ? "blocks" : "bytes",
                   words_share(document, report->bytes, snapshot->heap_bytes));
}

void
view_summary(struct document *document)
{
   static const struct column figures[] = {
      {.type = COLUMN_BYTES, "snapshot.heap_bytes", "Heap"},
      {.type = COLUMN_BYTES, "focus.bytes", "In focus"},
      {.type = COLUMN_BYTES, "peak_heap_bytes", "Peak", .dash_for_zero = true},
      {.type = COLUMN_BYTES, "snapshot.resident_bytes", "Resident"},
      {.type = COLUMN_BYTES, "snapshot.hidden_bytes", "Below Massif's threshold"},
      {.type = COLUMN_COUNT, "allocations", "Allocations", .dash_for_zero = true},
      {.type = COLUMN_COUNT, "snapshot.shaders", "Shaders", .dash_for_zero = true},
      {0},
   };
   const struct report *report = document->report;
   const struct profile *profile = report->profile;
   put_number(document->json, "schema_version", JSON_SCHEMA_VERSION);
   put_run(document->json, report);
   if (report->focus) {
      json_t *focus = put_object(document->json, "focus");
      put_text(focus, "pattern", report->options->focus);
      put_number(focus, "bytes", report->bytes);
   }
   if (report->base)
      return;

   say_run(document, profile, report->snapshot);
   if (!profile->snapshot_count) {
      document_say(document, STYLE_PLAIN, "The run ended before its first snapshot%s.",
                   profile->ended_in_exec ? ": the process replaced itself by exec" : "");
      return;
   }
   say_moment(document, profile, report->snapshot);
   say_heap(document, report);
   struct table *table = document_table(document, "Run", NULL, figures);
   table->page_only = true;
   table_add_row(table, NULL, document->json);
}

void
view_timeline(struct document *document)
{
   const struct profile *profile = document->report->profile;
   put_text(document->json, "time_unit", profile->time_unit);
   json_t *timeline = put_array(document->json, "timeline");
   for (uint32_t i = 0; i < profile->snapshot_count; i++)
      put_moment(append_object(timeline), &profile->snapshots[i]);
   document_add(document, BLOCK_CHART, STYLE_PLAIN, NULL);
}
