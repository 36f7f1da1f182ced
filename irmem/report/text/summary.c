/* The report's first lines: the run, the snapshot and the size of its heap. */
#include <inttypes.h>
#include <string.h>

#include "model/memory.h"
#include "report/text/sections.h"
#include "report/words.h"

static void
write_subject(struct page *page, const struct report *report)
{
   const struct profile *profile = report->profile;
   const struct snapshot *snapshot = report->snapshot;
   const char *command = profile->command ? profile->command : profile->path;
   if (profile->file_count > 1)
      command = FORMAT(page, "The sum of %u profiles: %s", profile->file_count, profile->path);
   page_put(page, STYLE_BOLD, text_fit(page, command, page->width));
   page_gap(page);

   const char *lead = profile->compiler ? FORMAT(page, "%s   ", profile->compiler) : "";
   if (profile->shader_count > 1)
      lead = FORMAT(page, "%s%s, %s   ", lead, words_count(page, snapshot->shaders, "shader"),
                    words_count(page, snapshot->programs, "program"));
   if (profile->format == PROFILE_IRMEM && (profile->snapshot_count || profile->allocations))
      page_say(page, STYLE_PLAIN, "%s%s", lead,
               words_count(page, profile->allocations, "allocation"));
   if (profile->incomplete)
      page_say(page, STYLE_RED, "This profile is %s: %s.",
               profile->format == PROFILE_IRMEM ? "incomplete" : "partial", profile->incomplete);
   if (profile->bypassed)
      page_say(page, STYLE_YELLOW, "%s", words_sentence(page, profile->bypassed));
   if (profile->parent_pid)
      page_say(page, STYLE_PLAIN,
               "This forked child inherited %s, which only the profile of process %" PRIu64
               " counts.",
               words_size(page, profile->inherited_bytes), profile->parent_pid);
}

static const char *
peak_name(const void *context, const struct profile *profile)
{
   if (profile->format != PROFILE_IRMEM)
      return "largest heap";
   if (profile->incomplete || profile->ended_in_exec)
      return FORMAT(context, "peak as of allocation %s",
                    words_number(context, profile->allocations));
   return profile_peak_is_exact(profile) ? "exact peak" : "peak that irmem saw";
}

static void
write_moment(struct page *page, const struct report *report)
{
   const struct profile *profile = report->profile;
   const struct snapshot *snapshot = report->snapshot;
   if (profile->is_metrics) {
      page_say(page, STYLE_PLAIN, "Metric %s, one of %u in an xtree file; --snapshot picks another",
               snapshot->label ? snapshot->label : "without a name", profile->snapshot_count);
      return;
   }

   uint64_t peak = profile->peak_heap_bytes;
   const char *share = peak ? words_share(page, snapshot->heap_bytes, peak) : "100.0%";
   if (profile->file_count > 1) {
      page_say(page, STYLE_PLAIN, "One snapshot of each, at %s of their summed peaks, %s", share,
               words_size(page, peak));
      return;
   }

   const char *why = snapshot->label ? FORMAT(page, "'%s'", snapshot->label) : snapshot->reason;
   page_say(page, STYLE_PLAIN, "Snapshot %" PRIu64 " (%s%s%s in all) at %s of the %s, %s",
            snapshot->index, why ? why : "", why ? "; " : "",
            words_number(page, profile->snapshot_count), share, peak_name(page, profile),
            words_size(page, peak));

   const struct snapshot *marked = profile_marked_peak(profile);
   if (marked && marked != snapshot)
      page_say(page, STYLE_PLAIN, "Massif marked snapshot %" PRIu64 ", of %s, as the peak",
               marked->index, words_size(page, marked->heap_bytes));
}

static void
write_heap(struct page *page, const struct report *report)
{
   const struct profile *profile = report->profile;
   const struct snapshot *snapshot = report->snapshot;
   const char *what = snapshot->counts_blocks             ? "Blocks"
                      : !strcmp(profile->scope, "ralloc") ? "Heap in ralloc"
                      : !strcmp(profile->scope, "pages")  ? "Mapped pages"
                                                          : "Heap";
   const char *line = FORMAT(page, "%s %s", what, amount_text(page, report, snapshot->heap_bytes));
   if (snapshot->extra_bytes)
      line =
         FORMAT(page, "%s (+%s malloc overhead)", line, words_size(page, snapshot->extra_bytes));
   if (snapshot->has_resident)
      line = FORMAT(page, "%s, %s resident", line, words_size(page, snapshot->resident_bytes));
   if (snapshot->stack_bytes)
      line = FORMAT(page, "%s, stacks %s", line, words_size(page, snapshot->stack_bytes));
   page_say(page, STYLE_PLAIN, "%s", line);
}

void
write_summary(struct page *page, const struct report *report)
{
   const struct profile *profile = report->profile;
   write_subject(page, report);
   if (!profile->snapshot_count) {
      page_say(page, STYLE_PLAIN, "The run ended before its first snapshot%s.",
               profile->ended_in_exec ? ": the process replaced itself by exec" : "");
      return;
   }

   write_moment(page, report);
   write_heap(page, report);
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      const char *line = variables_line(page, report, ir);
      if (line)
         fprintf(page->file, "%s\n", line);
   }
   if (report->library_bytes)
      page_say(page, STYLE_PLAIN, "%s", library_line(page, report));
   if (profile->format == PROFILE_IRMEM && !profile_saw_ir(profile))
      page_say(page, STYLE_YELLOW, "No IR was seen, so this is an ordinary heap profile.");
   if (report->focus)
      page_say(page, STYLE_BOLD, "Focus on '%s': %s %s, %s of the whole", report->options->focus,
               words_number(page, report->bytes),
               report->snapshot->counts_blocks ? "blocks" : "bytes",
               words_share(page, report->bytes, report->snapshot->heap_bytes));
}
