/* What a report cannot tell, in sentences. */
#include <inttypes.h>

#include "model/memory.h"
#include "model/stack.h"
#include "report/names.h"
#include "report/report.h"
#include "report/words.h"

struct notes {
   const char **lines;
   uint32_t count;
};

static void
add(const void *context, struct notes *notes, const char *sentence)
{
   *APPEND(context, notes->lines, notes->count) = sentence;
}

static const char *
remedy(const void *context, const struct report *report, const struct module *module)
{
   if (report->profile->format != PROFILE_IRMEM)
      return "";
   if (!*module->build_id)
      return ", nor a build ID to find a debug file by";
   if (report->options->sought_debug_files)
      return FORMAT(context, "; nothing more was found by its build ID, %s", module->build_id);
   return "; try --debuginfod or --debug-dir";
}

/* Speaks of the module that allocates most without names, or else without lines. */
static void
add_missing_symbols(const void *context, struct notes *notes, const struct report *report)
{
   const struct profile *profile = report->profile;
   struct trace *trace = trace_create(context);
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
   if (nameless[most_nameless] > report->bytes / 10)
      add(context, notes,
          FORMAT(context, "Function names, passes and source lines in %s, which has no symbols%s.",
                 path_base(no_names->path), remedy(context, report, no_names)));
   else if (lineless[most_lineless] > report->bytes / 10)
      add(context, notes,
          FORMAT(context, "Source lines and inlined calls in %s, which has no debug information%s.",
                 path_base(no_lines->path), remedy(context, report, no_lines)));
   talloc_free(trace);
}

static void
add_cut_stacks(const void *context, struct notes *notes, const struct report *report)
{
   static const char *const causes[FRAME_CODE] = {
      [FRAME_PAST_LIMIT] = "are cut at the frame limit. Their callers and passes may be missing",
      [FRAME_GAP] = "are cut in the middle, at the frame limit. A function or pass that was only "
                    "there is missing",
      [FRAME_NOT_UNWOUND] =
         "are cut at a frame that could not be unwound. Their callers and passes may be missing",
      [FRAME_BELOW_THRESHOLD] = "Massif's threshold cuts short. Figures by function, type and pass "
                                "are lower bounds; --threshold=0 in Massif keeps them whole",
   };
   for (enum frame_kind kind = 0; kind < FRAME_CODE; kind++) {
      uint64_t bytes = snapshot_bytes_with(report->profile, report->snapshot, kind);
      if (bytes)
         add(context, notes,
             FORMAT(context, "The full stacks of %s (%s), which %s.", words_size(context, bytes),
                    words_share(context, bytes, report->snapshot->heap_bytes), causes[kind]));
   }
}

const char **
report_notes(const void *context, const struct report *report)
{
   const struct profile *profile = report->profile;
   const struct snapshot *snapshot = report->snapshot;
   struct notes notes = {0};

   add_missing_symbols(context, &notes, report);
   if (profile->snapshot_count && !snapshot->has_rows)
      add(context, &notes, "Who allocated the heap: this snapshot has no tree.");
   add_cut_stacks(context, &notes, report);
   if (snapshot->shared_stacks)
      add(context, &notes,
          "Where each object in a linear buffer or gc slab was allocated: it carries the stack of "
          "its buffer or slab. A compiler linked with libralloc gives each its own.");
   if (snapshot->in_flight)
      add(context, &notes, "The compile that was in flight when this snapshot was taken.");
   for (uint32_t i = 0; i < snapshot->note_count; i++)
      add(context, &notes, snapshot->notes[i]);
   for (uint32_t i = 0; i < profile->note_count; i++)
      add(context, &notes, profile->notes[i]);
   add(context, &notes, NULL);
   return notes.lines;
}
