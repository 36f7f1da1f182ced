/* The table of compiles, and the lines on one of them. */
#include <inttypes.h>

#include "reader/model/compiles.h"
#include "reader/model/names.h"
#include "reader/model/text.h"
#include "reader/model/words.h"
#include "reader/verdict/origin.h"
#include "reader/views/views.h"

#define BRIEF_COMPILES 3
#define MOST_COMPILES 16
#define SHORT_HASH 8
#define WIDEST_PASS 24
#define NAMED_CALLS 3
#define NAMED_UNFINISHED 4

json_t *
put_compile(json_t *record, struct call_trace *trace, const struct profile *profile,
            const struct compile *compile)
{
   put_number(record, "index", compile->index);
   put_text(record, "call", compile->call);
   put_flag(record, "job", compile->is_job);
   put_text(record, "noun", compile->noun);
   put_nonzero(record, "name", compile->name);
   put_text(record, "label", compile->label);
   put_text(record, "file", compile->file);
   json_t *hashes = put_array(record, "source_hashes");
   json_t *files = profile->source_files ? put_array(record, "source_files") : NULL;
   for (uint32_t i = 0; i < compile->source_count; i++) {
      const char *file = profile_source_file(profile, compile->source_hashes[i]);
      json_array_append_new(hashes, json_string(compile->source_hashes[i]));
      if (files)
         json_array_append_new(files, file ? json_string(file) : json_null());
   }
   put_boolean(record, "finished", compile->finished);
   put_number(record, "peak_bytes", compile->peak_bytes);
   put_number(record, "kept_bytes", compile->kept_bytes);
   put_number(record, "allocations", compile->allocations);
   if (compile->looked_at_bytes) {
      put_number(record, "abandoned_bytes", compile->abandoned_bytes);
      put_number(record, "avoidable_bytes", compile_avoidable_bytes(compile));
      put_number(record, "looked_at_bytes", compile->looked_at_bytes);
   }
   trace_read(trace, profile, compile->stack);
   put_text(record, "pass", trace_pass(trace, LEVEL_PASS));
   put_flag(record, "has_detail", compile->row_count);
   return record;
}

/* "in some_pass", or where it has none "at f <- g", or NULL. */
static const char *
where_it_peaked(const void *context, const struct report *report, const struct compile *compile)
{
   struct call_trace *trace = trace_create(context);
   trace_read(trace, report->profile, compile->stack);
   const char *pass = trace_pass(trace, LEVEL_PASS);
   if (pass || !trace->count)
      return pass ? FORMAT(context, "in %s", pass) : NULL;
   return FORMAT(context, "at %s", origin_phrase(context, report->blame, trace, NAMED_CALLS, true));
}

void
put_abandoned(json_t *record, const struct report *report, uint64_t bytes, uint64_t abandoned_bytes)
{
   if (report_has_abandoned(report)) {
      put_number(record, "needed_bytes", bytes - abandoned_bytes);
      put_number(record, "abandoned_bytes", abandoned_bytes);
   }
}

void
say_unfinished_compiles(struct document *document)
{
   const struct profile *profile = document->report->profile;
   const struct compile **sorted = compiles_by_peak(document, profile);
   for (unsigned named = 0; *sorted && named < NAMED_UNFINISHED; sorted++) {
      const struct compile *compile = *sorted;
      if (compile->finished || compile == document->report->snapshot->compile)
         continue;
      const char *where = where_it_peaked(document, document->report, compile);
      document_say(document, STYLE_YELLOW, "Still under way: %s, which had reached %s%s%s.",
                   compile_phrase(document, profile, compile),
                   words_size(document, compile->peak_bytes), where ? " " : "", where ? where : "");
      named++;
   }
}

void
say_compile(struct document *document)
{
   const struct report *report = document->report;
   const struct compile *compile = report->snapshot->compile;
   if (!compile) {
      document_say(document, STYLE_PLAIN,
                   "Compiles, each at its own peak: the largest, with %s in all",
                   words_size(document, report->snapshot->heap_bytes));
      return;
   }

   const char *sources = compile_sources(document, report->profile, compile);
   const char *where = where_it_peaked(document, report, compile);
   document_say(document, STYLE_BOLD, "Compile %" PRIu64 " at its own peak: %s", compile->index,
                compile_label(document, compile));
   document_say(document, STYLE_PLAIN, "Peak %s, %s %s, in %s on %s",
                words_size(document, compile->peak_bytes),
                compile->finished ? "kept" : "unfinished at",
                words_size(document, compile->kept_bytes),
                words_count(document, compile->allocations, "allocation"),
                thread_label(document, report->profile, compile->thread, false));
   if (where)
      document_say(document, STYLE_PLAIN, "It peaked %s", where);
   if (compile->looked_at_bytes)
      document_say(document, STYLE_PLAIN,
                   "At least %s was abandoned then, and without it the peak would be %s lower. The "
                   "last look for that was at %s of the peak.",
                   words_size(document, compile->abandoned_bytes),
                   words_size(document, compile_avoidable_bytes(compile)),
                   words_share(document, compile->looked_at_bytes, compile->peak_bytes));
   else
      document_say(document, STYLE_FAINT, "It was not looked at for abandoned blocks.");
   if (!compile->row_count && compile->peak_bytes)
      document_say(document, STYLE_FAINT,
                   "The profile has the types and stacks of only the largest compiles.");
   if (sources)
      document_say(document, STYLE_PLAIN, "Sources: %s", sources);
}

static struct table_row *
add_row(const struct document *document, struct table *table, json_t *record,
        const struct compile *compile)
{
   const struct profile *profile = document->report->profile;
   json_t *shown = memory_own_json(table, json_copy(record));
   const char *label = compile_label(table, compile);
   bool has_file = compile->source_count && profile_source_file(profile, compile->source_hashes[0]);
   if (has_file)
      put_text(shown, "source", compile_sources(table, profile, compile));
   else if (compile->source_count && !compile->label)
      put_text(
         shown, "source",
         FORMAT(table, "%.*s", SHORT_HASH, compile->source_hashes[compile->source_count - 1]));
   const char *pass = json_string_value(json_object_get(record, "pass"));
   if (pass && document->is_brief)
      put_text(shown, "pass", text_fit(table, pass, WIDEST_PASS));
   struct table_row *row = table_add_row(table, NULL, shown);
   row->label = compile->finished ? label : FORMAT(table, "unfinished: %s", label);
   row->style = compile->finished ? STYLE_PLAIN : STYLE_YELLOW;
   return row;
}

void
view_compiles(struct document *document)
{
   const struct profile *profile = document->report->profile;
   const bool is_overview = document->topics & TOPIC_OVERVIEW;
   const struct column columns[] = {
      {.type = COLUMN_COUNT, "index", "N", .is_name = true},
      {.type = COLUMN_NAME, "call"},
      {.type = COLUMN_BYTES, "peak_bytes", "peak"},
      {.type = COLUMN_BYTES,
       "abandoned_bytes",
       "abandoned",
       .absent = compiles_looked_at(profile) ? "?" : NULL,
       .dash_for_zero = true,
       .min_width = is_overview ? 100 : 0},
      {.type = COLUMN_BYTES, "kept_bytes", "kept"},
      {.type = COLUMN_COUNT,
       "allocations",
       "allocs",
       .min_width = profile->source_files ? 130 : 90},
      {.type = COLUMN_NAME, "pass", "pass at the peak"},
      {.type = COLUMN_SOURCE, "source", "source"},
      {0},
   };
   if (!profile->compile_count && !profile->used_api)
      return;

   put_number(document->json, "compile_count", profile->compile_count);
   json_t *records = put_array(document->json, "compiles");
   struct table *table =
      document_table(document, "Compiles", is_overview ? "Largest compiles" : "Compile", columns);
   table->no_sums = table->keeps_rows = true;
   table->plain_numbers = false;
   uint32_t room = !is_overview || !document->is_text ? UINT32_MAX
                   : document->is_brief               ? BRIEF_COMPILES
                                                      : MOST_COMPILES;
   const struct compile **sorted = compiles_by_peak(table, profile);
   struct call_trace *trace = trace_create(table);
   for (uint32_t i = 0; i < MIN(profile->compile_count, room); i++) {
      struct table_row *row =
         add_row(document, table, put_compile(append_object(records), trace, profile, sorted[i]),
                 sorted[i]);
      row->minor = document->report->options->threshold_given &&
                   (double)sorted[i]->peak_bytes * 100 <
                      document->report->options->threshold * (double)sorted[0]->peak_bytes;
   }
   if (profile->compile_count)
      notes_add(table, &table->notes, STYLE_FAINT,
                FORMAT(table, "%s in the run; the median peaks at %s. See --compile N%s.",
                       words_count(table, profile->compile_count, "compile"),
                       words_size(table, sorted[profile->compile_count / 2]->peak_bytes),
                       is_overview ? " and --by compile" : ""));
}
