/* What a report cannot tell, in sentences. */
#include <string.h>

#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/views/views.h"

static void
add_item(struct document *document, const char *sentence)
{
   if (document->blocks[document->block_count - 1].section != SECTION_UNCHECKED)
      document_add(document, BLOCK_HEADING, STYLE_BOLD, "Not checked");
   document_add(document, BLOCK_ITEM, STYLE_PLAIN, sentence);
}

/* The JSON has the reasons of unchecked rules in their findings, and all else in "notes". */
static void
add_note(struct document *document, const char *sentence)
{
   json_array_append_new(json_object_get(document->json, "notes"), json_string(sentence));
   add_item(document, sentence);
}

static bool
is_unchecked_because(const struct verdict *verdict, const char *reason)
{
   return verdict->status == FINDING_UNCHECKED && !strcmp(verdict->reason, reason);
}

/* Rules that share a reason share an item, at the place of the first of them. */
static void
add_unchecked_rules(struct document *document, const struct verdict *verdicts, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      const char *reason = verdicts[i].reason, *rules = NULL;
      if (verdicts[i].status == FINDING_CLEAN && reason)
         add_item(document, FORMAT(document, "%s, in part: %s.", verdicts[i].rule.name, reason));
      for (uint32_t j = 0; verdicts[i].status == FINDING_UNCHECKED && j < count; j++) {
         if (is_unchecked_because(&verdicts[j], reason) && j < i)
            break;
         if (is_unchecked_because(&verdicts[j], reason))
            rules = words_join(document, rules, ", ", verdicts[j].rule.name);
      }
      if (rules)
         add_item(document, FORMAT(document, "%s: %s.", rules, reason));
   }
}

static const char *
how_to_get_symbols(const void *context, const struct report *report, const struct module *module)
{
   if (report->profile->format != PROFILE_IRMEM)
      return "";
   if (!*module->build_id)
      return ", nor a build ID to find a debug file by";
   if (report->options->sought_debug_files)
      return FORMAT(context, "; nothing more was found by its build ID, %s", module->build_id);
   return "; try --debuginfod or --debug-dir";
}

/* Names the module that allocates most without function names, or else without source lines. */
static void
add_missing_symbols(struct document *document, const struct report *report)
{
   const struct profile *profile = report->profile;
   struct call_trace *trace = trace_create(document);
   uint64_t *nameless = NEW_ARRAY(trace, uint64_t, profile->module_count);
   uint64_t *lineless = NEW_ARRAY(trace, uint64_t, profile->module_count);
   uint32_t most_nameless = 0, most_lineless = 0;

   for (uint32_t i = 0; i < report->row_count; i++) {
      trace_read(trace, profile, report->rows[i].stack);
      const struct step *step = trace->count ? &trace->steps[trace->first] : NULL;
      uint32_t module = step ? step->frame->module : 0;
      if (!module)
         continue;
      if (!*step_function(step))
         nameless[module] += report->rows[i].bytes;
      else if (!step->place->line)
         lineless[module] += report->rows[i].bytes;
      if (nameless[module] > nameless[most_nameless])
         most_nameless = module;
      if (lineless[module] > lineless[most_lineless])
         most_lineless = module;
   }

   const struct module *no_names = &profile->modules[most_nameless];
   const struct module *no_lines = &profile->modules[most_lineless];
   uint32_t block_count = document->block_count;
   if (nameless[most_nameless] > report->bytes / 10)
      add_note(document,
               FORMAT(document,
                      "Function names, passes and source lines in %s, which has no symbols%s.",
                      path_base(no_names->path), how_to_get_symbols(document, report, no_names)));
   else if (lineless[most_lineless] > report->bytes / 10)
      add_note(document,
               FORMAT(document,
                      "Source lines and inlined calls in %s, which has no debug information%s.",
                      path_base(no_lines->path), how_to_get_symbols(document, report, no_lines)));
   /* It limits every other part, so the page also has it at the top. */
   if (document->block_count > block_count)
      document->blocks[document->block_count - 1].style = STYLE_YELLOW;
   talloc_free(trace);
}

static void
add_cut_stacks(struct document *document, const struct report *report)
{
   static const char *const causes[FRAME_CODE] = {
      [FRAME_PAST_LIMIT] = "are cut at the frame limit. Their callers and passes may be missing",
      [FRAME_GAP] = "are cut in the middle. A function or pass that was only there is missing "
                    "from the report",
      [FRAME_NOT_UNWOUND] =
         "are cut at a frame that could not be unwound. Their callers and passes may be missing",
      [FRAME_BELOW_THRESHOLD] = "Massif's threshold cuts short. Figures by function, type and pass "
                                "are lower bounds; --threshold=0 in Massif keeps them whole",
   };
   for (enum frame_kind kind = 0; kind < FRAME_CODE; kind++) {
      uint64_t bytes = snapshot_bytes_with(report->profile, report->snapshot, kind);
      if (bytes)
         add_note(document,
                  FORMAT(document, "The full stacks of %s (%s), which %s.",
                         report_amount(document, report, bytes),
                         words_share(document, bytes, report->snapshot->heap_bytes), causes[kind]));
   }
}

static void
add_cached(struct document *document, const struct profile *profile)
{
   const char *list = NULL;
   for (enum made_count i = MADE_CACHED_SHADERS; i <= MADE_CACHED_LINKS; i++) {
      if (profile->made[i])
         list = words_join(document, list, " and ",
                           words_count(document, profile->made[i], made_counts[i].noun));
   }
   if (list)
      add_note(document,
               FORMAT(document, "What it takes to compile %s, which a cache skipped.", list));
}

/* The recorder keeps only so many sites for a compile, and sums the rest with no stack or type. */
static void
add_summed_sites(struct document *document, const struct snapshot *snapshot)
{
   uint64_t bytes = 0;
   for (uint32_t i = 0; snapshot->of_compiles && i < snapshot->row_count; i++)
      bytes += snapshot->rows[i].stack ? 0 : snapshot->rows[i].bytes;
   if (bytes)
      add_note(document,
               FORMAT(document,
                      "The stacks and types of %s (%s), from more small sites than a profile keeps "
                      "for a compile. They count as untyped.",
                      words_size(document, bytes),
                      words_share(document, bytes, snapshot->heap_bytes)));
}

void
view_unchecked(struct document *document)
{
   const struct report *report = document->report;
   const struct profile *profile = report->profile;
   const struct snapshot *snapshot = report->snapshot;
   put_array(document->json, "notes");
   if (!report_is_since(report) && snapshot->metric == METRIC_LIVE && !snapshot->of_compiles)
      add_unchecked_rules(document, report->verdicts, report->verdict_count);
   add_cached(document, profile);
   add_missing_symbols(document, report);
   if (profile->snapshot_count && !snapshot->has_rows)
      add_note(document, "Who allocated the heap: this snapshot has no tree.");
   add_cut_stacks(document, report);
   add_summed_sites(document, snapshot);
   if (snapshot->shared_stacks)
      add_note(
         document,
         "Where each object in a linear buffer or gc slab was allocated: it carries the stack of "
         "its buffer or slab. A compiler linked with libralloc gives each its own.");
   if (profile->process.skipped_snapshots)
      add_note(document,
               FORMAT(document,
                      "The heap at %s when a snapshot was due, and a 32-bit process had no address "
                      "space to spare for one.",
                      words_count(document, profile->process.skipped_snapshots, "moment")));
   if (profile->process.unseen_heap_bytes)
      add_note(document,
               FORMAT(document,
                      "The holders and owners of a heap of %s, before the program deleted its "
                      "objects: a snapshot would have held up an API call for over 100 ms. Record "
                      "with IR_MEM_LONG_PAUSES=1 to get one.",
                      words_size(document, profile->process.unseen_heap_bytes)));
   if (snapshot->in_flight)
      add_note(document, "The compile that was in flight when this snapshot was taken.");
   for (uint32_t i = 0; i < snapshot->note_count; i++)
      add_note(document, snapshot->notes[i]);
   for (uint32_t i = 0; i < profile->note_count; i++)
      add_note(document, profile->notes[i]);
}
