#include "recorder/write/profile.h"

#include "recorder/census/attribution.h"
#include "recorder/census/kept_types.h"
#include "recorder/census/not_understood.h"
#include "recorder/heap/blocks.h"
#include "recorder/heap/fold.h"
#include "recorder/rules/units.h"
#include "recorder/state/state.h"
#include "recorder/write/coverage.h"
#include "recorder/write/profile_name.h"
#include "shared/base/json.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"

#include <stdio.h>
#include <unistd.h>

enum {
   COMMAND_LIMIT = 4096
};

struct profile_parent profile_parent;

static void
write_run_totals(void)
{
   const struct ledger_moment totals = fold_totals();

   json_number("allocations", (int64_t)totals.allocations);
   json_number("allocated_bytes", (int64_t)totals.allocated_bytes);
   json_number("peak_heap_bytes", (int64_t)ledger.header->peak.heap_bytes);
   if (state_hidden_calls)
      json_text("hidden", state_hidden_calls);
}

static void
write_command(void)
{
   static char words[COMMAND_LIMIT + 1];
   const size_t length = system_read_text("/proc/self/cmdline", words, sizeof(words));

   json_open("command", '[');
   for (const char *word = words; word < words + length; word += strlen(word) + 1)
      json_text(NULL, word);
   json_close(']');
}

void
profile_write_header(struct profile_writer *profile)
{
   profile->records = (struct records){.ledger = &ledger, .output = &profile->output};
   json_begin_record(&profile->output, "header");
   json_text("format", "irmem");
   json_number("version", PROFILE_FORMAT_VERSION);
   json_text("scope", state_only_ralloc ? "ralloc" : "heap");
   json_number("pointer_bits", 8 * sizeof(void *));
   profile_name_put_identity();
   json_number("run", ledger.header->run);
   if (profile_parent.pid) {
      json_number("parent", profile_parent.pid);
      json_number("inherited_bytes", (int64_t)profile_parent.heap_bytes);
   }
   write_command();
   json_number("frame_limit", CALLS_FRAME_LIMIT);
   json_end_record();
   json_flush();
}

static void
write_group(const struct group *group)
{
   json_open(NULL, '{');
   json_number("type", group->type);
   json_number("site", group->site);
   if (group->name[0])
      json_text("name", group->name);
   json_number("count", (int64_t)group->tally.count);
   json_number("bytes", (int64_t)group->tally.bytes);
   json_number("resident_bytes", (int64_t)group->resident_bytes);

   if (group->holder)
      json_number("holder", group->holder);
   if (group->made_by)
      json_number("made_by", group->made_by);
   if (group->through[0]) {
      json_open("through", '[');
      for (size_t i = 0; i < HOLDING_PATH_LIMIT && group->through[i]; i++)
         json_number(NULL, group->through[i]);
      json_close(']');
   }

   json_open("path", '[');
   for (const char *step = group->path; *step;) {
      size_t length = strcspn(step, "\n");
      json_bytes(NULL, step, length);
      step += length + (step[length] != '\0');
   }
   json_close(']');
   json_close('}');
}

static void
write_findings(const struct rule_findings *findings, bool is_of_run)
{
   json_open("findings", '[');
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      const struct rule_finding *finding = &findings->rules[rule];
      if (!rule_is_in_record(rule_traits(rule), is_of_run))
         continue;
      json_open(NULL, '{');
      json_text("rule", rule_traits(rule)->name);
      json_text("status", check_status(finding));
      if (finding->unchecked_reason)
         json_text("reason", finding->unchecked_reason);
      if (finding->is_partial)
         json_flag("partial", true);
      if (finding->checked || finding->tally.count) {
         json_number("count", (int64_t)finding->tally.count);
         json_number("bytes", (int64_t)finding->tally.bytes);
         json_number("resident_bytes", (int64_t)finding->resident_bytes);
         json_number("shaders", finding->units);
      }
      if (finding->cycle) {
         json_text("cycle", finding->cycle);
         json_number("cycles", (int64_t)finding->cycles);
      }
      if (finding->used_bytes)
         json_number("used_bytes", (int64_t)finding->used_bytes);
      json_open("groups", '[');
      for (size_t i = 0; i < finding->groups.count; i++)
         write_group(&finding->groups.items[i]);
      json_close(']');
      json_close('}');
   }
   json_close(']');
}

static void
write_heap(const struct profile_snapshot *snapshot)
{
   const struct graph *graph = snapshot->graph;
   const struct rows *rows = snapshot->rows;
   uint32_t last_site = 0;

   json_number("heap_bytes", (int64_t)rows->heap_bytes);
   json_number("blocks", (int64_t)rows->blocks);
   json_number("overhead_bytes", (int64_t)graph->overhead_bytes);
   if (snapshot->resident_known)
      json_number("resident_bytes", (int64_t)rows->resident_bytes);
   json_number("ralloc_bytes", (int64_t)rows->ralloc_bytes);
   json_number("ralloc_untyped_bytes", (int64_t)rows->ralloc_untyped_bytes);
   json_number("ralloc_overhead_bytes", (int64_t)rows->ralloc_overhead_bytes);
   json_number("shaders", snapshot->shaders);
   json_number("programs", graph->parent_units);
   if (graph->compiler[0])
      json_text("compiler", graph->compiler);
   if (graph->compiler_commit[0])
      json_text("compiler_commit", graph->compiler_commit);
   json_flag("shared_stacks", graph->shared_stacks);

   json_open("allocator_frames", '[');
   for (size_t i = 0; i < graph->allocator_frames.count; i++)
      json_number(NULL, graph->allocator_frames.items[i]);
   json_close(']');
   json_open("notes", '[');
   for (size_t i = 0; i < graph->notes.count; i++)
      json_text(NULL, graph->notes.items[i]);
   json_close(']');

   json_open("rows", '[');
   for (const struct census_row *row = rows->all.items; row < rows->all.items + rows->all.count;
        row++)
      JSON_ROW(row->type, records_step(&last_site, row->site), row->owner_kind, row->unit,
               row->count, row->bytes, row->name_bytes, row->holder);
   json_close(']');
   json_open("holdings", '[');
   for (size_t i = 0; snapshot->holdings && i < snapshot->holdings->groups.count; i++)
      write_group(&snapshot->holdings->groups.items[i]);
   json_close(']');
}

static void
ask_for_groups(struct profile_writer *profile, const struct rule_finding *finding)
{
   vector_foreach(&finding->groups, group) {
      records_ask_for_site(&profile->records, group->site);
      records_ask_for_stack(&profile->records, group->made_by);
      for (size_t i = 0; i < HOLDING_PATH_LIMIT; i++)
         records_ask_for_site(&profile->records, group->through[i]);
   }
}

static void
write_kept_types(void)
{
   json_open("kept_types", '[');
   vector_foreach(&kept_types.all, type) {
      if (type->bytes)
         JSON_ROW(type - kept_types.all.items, type->count, type->bytes);
   }
   json_close(']');
}

static void
ask_for_sites(struct profile_writer *profile, const struct rule_findings *findings)
{
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++)
      ask_for_groups(profile, &findings->rules[rule]);
}

void
profile_write_snapshot(struct profile_writer *profile, const struct profile_snapshot *snapshot)
{
   vector_foreach(&snapshot->rows->all, row)
      records_ask_for_site(&profile->records, row->site);
   ask_for_sites(profile, snapshot->findings);
   if (snapshot->holdings)
      ask_for_groups(profile, snapshot->holdings);
   profile_write_definitions(profile);

   records_begin_relative(&profile->output, "snapshot");
   json_number("index", profile->snapshots++);
   json_text("reason", snapshot->reason);
   if (snapshot->label)
      json_text("label", snapshot->label);
   json_flag("at_rest", snapshot->at_rest);
   write_run_totals();
   write_heap(snapshot);
   write_findings(snapshot->findings, false);
   json_end_record();
   json_flush();
}

static void
write_region_totals(void)
{
   json_open("regions", '[');
   for (uint32_t id = 1; id <= regions_all.count; id++) {
      const struct region_figures *region = regions_get(id);
      JSON_ROW(id, region->calls, region->allocations, region->bytes, region->kept, region->peak);
   }
   json_close(']');

   json_open("counters", '[');
   for (uint32_t id = 1; id <= regions_counters.count; id++) {
      const struct region_counter *counter = regions_counter(id);
      json_open(NULL, '[');
      json_text(NULL, counter->name);
      json_number(NULL, counter->region);
      json_text(NULL, counter->file);
      json_number(NULL, counter->line);
      json_number(NULL, (int64_t)counter->calls);
      json_number(NULL, (int64_t)counter->sum);
      json_close(']');
   }
   json_close(']');
}

static void
put_more_totals(void)
{
   threads_foreach(thread)
      regions_hand_in(thread);

   calls_gather_peaks();
   json_open("calls", '[');
   for (uint32_t id = 1; id <= calls_peaks.count; id++) {
      const struct call_peaks *peaks = calls_peaks_of(id);
      const uint64_t of_function =
         peaks->function ? calls_peaks_of(peaks->function)->of_function : 0;
      if (peaks->from_here || of_function)
         JSON_ROW(id, peaks->from_here, peaks->function ? (int64_t)of_function : -1);
   }
   json_close(']');
   write_region_totals();
}

void
profile_publish_notes(const struct profile_writer *profile)
{
   struct ledger_header *header = ledger.header;
   const char *hidden = state_hidden_calls ? state_hidden_calls
                        : fold_lost_sites
                           ? "The program wrote past the end of some blocks. Those that it has "
                             "freed still count in the ledger."
                           : NULL;

   if (hidden && !*header->hidden)
      snprintf(header->hidden, sizeof(header->hidden), "%s", hidden);
   if (strcmp(header->profile, profile->output.path) != 0)
      strcpy(header->profile, profile->output.path);
}

/* If the process is killed before this, irmem-run defines those ids again. */
static void
flush_and_note(struct profile_writer *profile)
{
   json_flush();
   if (!profile->output.error)
      ledger.header->written = profile->records.written;
}

static void
write_counts(const struct coverage *coverage)
{
   json_open("made", '{');
   json_number("shaders", coverage->made[HANDLE_SHADER]);
   json_number("programs", coverage->made[HANDLE_PROGRAM]);
   json_number("pipelines", coverage->made[HANDLE_PIPELINE]);
   json_number("shader_objects", coverage->made[HANDLE_SHADER_OBJECT]);
   json_number("contexts", (int64_t)spans_counts.contexts);
   json_number("frames", (int64_t)spans_counts.frames);
   json_number("cached_shaders", coverage->cached);
   json_number("cached_links", coverage_cached_links);
   json_close('}');
}

void
profile_write_run(struct profile_writer *profile, bool is_last)
{
   struct coverage coverage;

   coverage_find(&coverage, is_last);
   ask_for_sites(profile, &coverage.findings);
   profile_write_definitions(profile);
   json_begin_record(&profile->output, "run_findings");
   json_number("shaders", coverage.judged);
   if (attribution_is_known() || (handles_all.count && !units_all.count))
      write_counts(&coverage);
   if (coverage.has_uncounted)
      json_flag("uncounted", true);
   if (is_last && handles_all.count && coverage.judged && !state_saw_ir)
      not_understood_add("no ralloc tree was found in what it compiled");
   if (*not_understood)
      json_text("not_understood", not_understood);
   write_findings(&coverage.findings, true);
   write_kept_types();
   json_end_record();
   flush_and_note(profile);
}

void
profile_write_code(struct profile_writer *profile)
{
   records_write_code(&profile->records);
   flush_and_note(profile);
}

void
profile_write_ledger(struct profile_writer *profile, bool is_final)
{
   profile_publish_notes(profile);
   records_write_state(&profile->records, is_final);
   if (is_final)
      records_write_totals(&profile->records, put_more_totals);
   flush_and_note(profile);
}

void
profile_write_failure(struct profile_writer *profile, const struct profile_failure *failure)
{
   records_ask_for_stack(&profile->records, failure->stack);
   records_write_definitions(&profile->records);
   json_begin_record(&profile->output, "failed_allocation");
   json_number("bytes", failure->bytes < INT64_MAX ? (int64_t)failure->bytes : INT64_MAX);
   json_number("stack", failure->stack);
   if (failure->is_mapping)
      json_flag("mapping", true);
   write_run_totals();
   records_put_sample(&ledger, "process", failure->sample);
   json_end_record();
   flush_and_note(profile);
}

void
profile_write_end(struct profile_writer *profile, const char *failure)
{
   json_begin_record(&profile->output, "end");
   json_flag("complete", !failure);
   if (failure)
      json_text("reason", failure);
   write_run_totals();
   json_end_record();
   json_flush();
   records_free(&profile->records);
}
