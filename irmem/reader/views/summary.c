/* The report's first lines: the run, the snapshot and the size of its heap. */
#include <inttypes.h>
#include <string.h>

#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/views/views.h"

#define JSON_SCHEMA_VERSION 1

/* What the ledger still knows of a run that did not reach its end. */
static const char *
what_survived(const void *context, const struct profile *profile)
{
   const struct snapshot *last = profile_ledger(profile, "last");
   if (profile->ledger_is_final)
      return " The peak and --snapshot last were read after it ended, and miss nothing.";
   if (!last)
      return "";
   return FORMAT(context,
                 " Its figures are as of allocation %s, %s into the run; the heap may have "
                 "gone higher since.",
                 words_number(context, (uint64_t)last->time),
                 words_duration(context, last->milliseconds));
}

const char *
coverage_phrase(const void *context, const struct profile *profile)
{
   uint64_t count = profile->unit_count - 1;
   uint64_t judged = MIN(profile->judged_units, count);
   if (profile->units_uncounted)
      return FORMAT(context, "%s, of a number that irmem could not count",
                    words_count(context, judged, "shader"));
   return FORMAT(context, "%s of %s", words_number(context, judged),
                 words_count(context, count, "shader"));
}

/* "120 shaders, 60 programs", over the whole run, or NULL. */
static const char *
made_phrase(const void *context, const struct profile *profile)
{
   const char *list = NULL;
   for (enum made_count i = 0; i <= MADE_FRAMES; i++) {
      if (profile->made[i] > (i >= MADE_CONTEXTS))
         list = words_join(context, list, ", ",
                           words_count(context, profile->made[i], made_counts[i].noun));
   }
   /* A run that was cut off has the counts of when its findings were last written. */
   return list && profile->incomplete ? FORMAT(context, "at least %s", list) : list;
}

static void
say_run(struct document *document, const struct profile *profile, const struct snapshot *snapshot)
{
   const char *title = profile->command ? profile->command : profile->path;
   if (profile->file_count > 1)
      title = FORMAT(document, "The sum of %u profiles: %s", profile->file_count, profile->path);
   document_add(document, BLOCK_TITLE, STYLE_BOLD, title);

   const char *lead = profile->compiler ? FORMAT(document, "%s   ", profile->compiler) : "";
   if (profile->process.pointer_bits == 32)
      lead = FORMAT(document, "%s32-bit   ", lead);
   if (profile->used_api && made_phrase(document, profile))
      lead = FORMAT(document, "%s%s   ", lead, made_phrase(document, profile));
   else if (profile->unit_count > 1 &&
            (!snapshot->has_rows || snapshot->from_ledger || !snapshot->live_shaders))
      lead = FORMAT(document, "%s%s in the run   ", lead,
                    words_count(document, profile->unit_count - 1, "shader"));
   else if (profile->unit_count > 1)
      lead = FORMAT(document, "%s%s, %s   ", lead,
                    words_count(document, snapshot->live_shaders, "shader"),
                    words_count(document, snapshot->live_programs, "program"));
   if (profile->format == PROFILE_IRMEM && (profile->snapshot_count || profile->allocations))
      document_say(document, STYLE_PLAIN, "%s%s", lead,
                   words_count(document, profile->allocations, "allocation"));
   if (profile->not_understood)
      document_say(document, STYLE_RED,
                   "This %s is not understood: %s. The rules that depend on that are unchecked.",
                   profile->compiler ? "Mesa" : "compiler", profile->not_understood);
   if (profile->incomplete)
      document_say(document, STYLE_RED, "This profile is %s: %s.%s",
                   profile->format == PROFILE_IRMEM ? "incomplete" : "partial", profile->incomplete,
                   what_survived(document, profile));
   if (document->topics & (TOPIC_OVERVIEW | TOPIC_COMPILES))
      say_unfinished_compiles(document);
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

static bool
is_the_peak(const struct profile *profile, const struct snapshot *snapshot)
{
   return snapshot == profile_ledger(profile, "peak") && profile->file_count == 1 &&
          snapshot->heap_bytes == profile->peak_heap_bytes;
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
   if (is_the_peak(profile, snapshot)) {
      document_say(document, STYLE_PLAIN, "The heap at the %s: %s in %s, %s into the run",
                   peak_name(document, profile), words_size(document, peak),
                   words_count(document, snapshot->blocks, "block"),
                   words_duration(document, snapshot->milliseconds));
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
   if (snapshot->from_ledger)
      line = FORMAT(document, "%s in %s", line, words_count(document, snapshot->blocks, "block"));
   if (!is_the_peak(profile, snapshot) || strcmp(profile->scope, "heap") != 0)
      document_say(document, STYLE_PLAIN, "%s", line);
   if (process_sentence(document, report))
      document_say(document, STYLE_PLAIN, "%s", process_sentence(document, report));
}

/* What only a census can tell. */
static void
say_census(struct document *document, const struct report *report)
{
   const struct profile *profile = report->profile;
   const struct snapshot *census = report->census;
   if (census != report->snapshot && !(document->topics & TOPIC_OVERVIEW))
      return;
   if (census != report->snapshot && census->has_rows && profile_saw_ir(profile))
      document_say(document, STYLE_PLAIN, "%s from %s, at %s of the peak",
                   report->variables[0].type || report->variables[1].type
                      ? "The next lines and the findings are"
                      : "The findings are",
                   snapshot_label(document, census),
                   words_share(document, census->heap_bytes, profile->peak_heap_bytes));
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
}

static void
say_metric(struct document *document, const struct snapshot *snapshot)
{
   static const char *const words[METRIC_COUNT] = {
      [METRIC_ALLOCATED] = "allocated",
      [METRIC_ALLOCATIONS] = "allocations",
      [METRIC_TEMPORARY] = "blocks that their thread freed before it allocated another",
   };
   if (snapshot->metric == METRIC_MAPPED)
      document_say(document, STYLE_PLAIN,
                   "Anonymous memory that the program mapped, at its most: %s in %s",
                   words_size(document, snapshot->heap_bytes),
                   words_count(document, snapshot->blocks, "mapping"));
   else
      document_say(document, STYLE_PLAIN, "Over the whole run: %s %s",
                   report_amount(document, document->report, snapshot->heap_bytes),
                   words[snapshot->metric]);
}

const char *
focus_phrase(const void *context, const struct report *report)
{
   const char *focus = report->options->focus, *ignore = report->options->ignore;
   return !ignore  ? FORMAT(context, "Focus on '%s'", focus)
          : !focus ? FORMAT(context, "Without '%s'", ignore)
                   : FORMAT(context, "Focus on '%s', without '%s'", focus, ignore);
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
      {.type = COLUMN_COUNT, "snapshot.shaders", "Live shaders", .dash_for_zero = true},
      {0},
   };
   const struct report *report = document->report;
   const struct profile *profile = report->profile;
   put_number(document->json, "schema_version", JSON_SCHEMA_VERSION);
   put_run(document->json, report);
   if (report->focus) {
      json_t *focus = put_object(document->json, "focus");
      put_text(focus, "pattern", report->options->focus);
      put_text(focus, "ignored", report->options->ignore);
      put_number(focus, "bytes", report->bytes);
   }
   if (report->base)
      return;

   say_run(document, profile, report->census);
   if (!profile->snapshot_count && !report->snapshot->has_rows) {
      document_say(document, STYLE_PLAIN, "The run ended before its first snapshot%s.",
                   profile->ended_in_exec ? ": the process replaced itself by exec" : "");
      return;
   }
   if (report->snapshot->metric != METRIC_LIVE) {
      say_metric(document, report->snapshot);
   } else if (report->snapshot->of_compiles) {
      say_compile(document);
   } else {
      say_moment(document, profile, report->snapshot);
      say_heap(document, report);
      say_census(document, report);
   }
   if (report->focus)
      document_say(document, STYLE_BOLD, "%s: %s %s, %s of the whole",
                   focus_phrase(document, report), words_number(document, report->bytes),
                   report->snapshot->counts_blocks ? "blocks" : "bytes",
                   words_share(document, report->bytes, report->snapshot->heap_bytes));
   struct table *table = document_table(document, "Run", NULL, figures);
   table->page_only = true;
   table_add_row(table, NULL, document->json);
}
