/* What a change did to the compiles that both runs have, as shader-db reports it. */
#include <inttypes.h>
#include <stdlib.h>

#include "reader/model/compiles.h"
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/verdict/compile_diff.h"
#include "reader/views/views.h"

#define BRIEF_COMPILES 5
#define NAMED_UNSHARED 3

static const char *const effect_keys[EFFECT_COUNT] = {
   [EFFECT_HELPED] = "helped", [EFFECT_HURT] = "hurt"};
static const char *const effect_words[EFFECT_COUNT] = {
   [EFFECT_HELPED] = "helped", [EFFECT_HURT] = "HURT"};

/* Its call and sources, with its label where no file names it. */
static const char *
name_of(const void *context, const struct profile *profile, const struct compile *compile)
{
   bool has_file = compile->source_count && profile_source_file(profile, compile->source_hashes[0]);
   if (has_file || !compile->label)
      return compile_identity(context, profile, compile);
   return FORMAT(context, "%s%s '%s'", compile->is_job ? "job of " : "", compile->call,
                 compile->label);
}

static int
order_reals(const void *left, const void *right)
{
   return DESCENDING(*(const double *)right, *(const double *)left);
}

/* The least, median and most by which the compiles with that effect changed. One that had nothing
 * before has no percentage. */
static void
put_stats(json_t *record, const struct compile_diff *diff, enum compile_figure id,
          enum effect effect)
{
   const struct figure_diff *figure = &diff->figures[id];
   uint64_t *sizes = NEW_ARRAY(diff, uint64_t, figure->effects[effect]);
   double *percents = NEW_ARRAY(sizes, double, figure->effects[effect]);
   uint32_t count = 0, percent_count = 0;
   for (const struct compile_pair *pair = figure->pairs; pair < figure->pairs + diff->count;
        pair++) {
      const uint64_t before = compile_figure(pair->before, id);
      if (pair->effect != effect)
         continue;
      sizes[count++] = llabs(pair->change);
      if (before)
         percents[percent_count++] = 100 * (double)llabs(pair->change) / (double)before;
   }

   json_t *stats = put_object(record, FORMAT(sizes, "%s_by", effect_keys[effect]));
   const struct spread spread = spread_of(sizes, count);
   put_number(stats, "min", spread.min);
   put_number(stats, "median", spread.median);
   put_number(stats, "max", spread.max);
   SORT(percents, percent_count, order_reals);
   if (percent_count) {
      put_real(stats, "min_percent", percents[0]);
      put_real(stats, "median_percent", percents[percent_count / 2]);
      put_real(stats, "max_percent", percents[percent_count - 1]);
   }
   talloc_free(sizes);
}

static void
put_figure(struct document *document, json_t *shared, enum compile_figure id)
{
   const struct report *report = document->report;
   const struct compile_diff *diff = report->compiles;
   const struct figure_diff *figure = &diff->figures[id];
   json_t *record = put_pair(shared, compile_figures[id].key, figure->before, figure->after);
   for (enum effect effect = EFFECT_HELPED; effect <= EFFECT_HURT; effect++) {
      put_number(record, effect_keys[effect], figure->effects[effect]);
      if (figure->effects[effect])
         put_stats(record, diff, id, effect);
   }
   put_number(record, "within_noise", figure->effects[EFFECT_NOISE]);
   put_number(record, "noise", figure->noise);

   json_t *compiles = put_array(record, "compiles");
   uint64_t affected_before = 0, affected_after = 0;
   for (const struct compile_pair *pair = figure->pairs; pair < figure->pairs + diff->count;
        pair++) {
      const uint64_t before = compile_figure(pair->before, id);
      if (pair->effect < EFFECT_HELPED)
         continue;
      affected_before += before;
      affected_after += before + pair->change;
      json_t *entry = append_object(compiles);
      put_text(entry, "compile", compile_identity(document, report->profile, pair->after));
      put_text(entry, "name", name_of(document, report->profile, pair->after));
      put_pair(entry, "bytes", before, before + pair->change);
      put_number(entry, "index", pair->after->index);
      put_number(entry, "base_index", pair->before->index);
      put_text(entry, "file", pair->after->file);
      put_text(entry, "base_file", pair->before->file);
   }
   put_pair(record, "affected", affected_before, affected_after);
}

static void
put_unshared(json_t *shared, const char *key, const struct profile *profile,
             const struct compile_list *list)
{
   void *scratch = NEW(NULL, char);
   put_number(shared, key, list->count);
   json_t *names = put_array(shared, FORMAT(scratch, "%s_compiles", key));
   for (uint32_t i = 0; i < list->count; i++)
      json_array_append_new(names, json_string(name_of(scratch, profile, list->items[i])));
   talloc_free(scratch);
}

static json_t *
put_shared_compiles(struct document *document, json_t *holder)
{
   const struct report *report = document->report;
   json_t *shared = put_object(holder, "shared_compiles");
   put_number(shared, "count", report->compiles->count);
   put_unshared(shared, "lost", report->base->profile, &report->compiles->lost);
   put_unshared(shared, "gained", report->profile, &report->compiles->gained);
   for (enum compile_figure id = 0; id < FIGURE_COUNT; id++)
      put_figure(document, shared, id);
   json_object_set(holder, "compiles",
                   json_object_get(json_object_get(shared, "peak_bytes"), "compiles"));
   return shared;
}

static const json_t *
stats_of(const void *context, const json_t *record, enum effect effect)
{
   return json_object_get(record, FORMAT(context, "%s_by", effect_keys[effect]));
}

static double
get_real(const json_t *object, const char *key)
{
   return json_real_value(json_object_get(object, key));
}

/* "4.5 kB (3.0%)" */
static const char *
stat_phrase(const void *context, const json_t *stats, const char *key, enum compile_figure id)
{
   const char *size =
      (id == FIGURE_ALLOCATIONS ? words_number : words_size)(context, get_number(stats, key));
   const char *percent = FORMAT(context, "%s_percent", key);
   return json_object_get(stats, percent)
             ? FORMAT(context, "%s (%.1f%%)", size, get_real(stats, percent))
             : size;
}

static void
add_sum_row(const struct document *document, struct table *table, json_t *shared,
            enum compile_figure id)
{
   json_t *record = json_object_get(shared, compile_figures[id].key);
   struct table_row *row = add_pair_row(table, NULL, compile_figures[id].noun, record);
   if (!document->is_text)
      row->label = FORMAT(table, "compiles' %s", row->label);
   row->plain_numbers = id == FIGURE_ALLOCATIONS;
   for (enum effect effect = EFFECT_HURT; effect >= EFFECT_HELPED; effect--) {
      const json_t *stats = stats_of(table, record, effect);
      if (stats)
         notes_add(table, &row->notes, effect == EFFECT_HURT ? STYLE_RED : STYLE_GREEN,
                   FORMAT(table, "%s by a median of %s, and by up to %s", effect_words[effect],
                          stat_phrase(table, stats, "median", id),
                          stat_phrase(table, stats, "max", id)));
   }
}

static void
note_unshared(struct table *table, const json_t *shared, const char *key, const char *heading)
{
   const json_t *names = json_object_get(shared, FORMAT(table, "%s_compiles", key));
   const size_t count = json_array_size(names);
   const char *list = NULL;
   for (size_t i = 0; i < MIN(count, NAMED_UNSHARED); i++)
      list = words_join(table, list, "; ", json_string_value(json_array_get(names, i)));
   if (list)
      notes_add(table, &table->notes, STYLE_YELLOW,
                FORMAT(table, "%s %s: %s%s.", heading, words_count(table, count, "compile"), list,
                       count > NAMED_UNSHARED ? "; and others" : ""));
}

struct table *
table_of_changes(struct document *document, const char *title, const char *heading,
                 const struct column *columns)
{
   struct table *table = document_table(document, title, heading, columns);
   table->title = title;
   table->plain_numbers = false;
   return table;
}

static void
add_sums_table(struct document *document, json_t *shared)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, ""},
      {.type = COLUMN_BYTES, "bytes.before", "before"},
      {.type = COLUMN_BYTES, "bytes.after", "after"},
      {.type = COLUMN_CHANGE, "bytes.change", "change"},
      {.type = COLUMN_GROWTH, "bytes", ""},
      {.type = COLUMN_COUNT, "bytes.helped", "helped"},
      {.type = COLUMN_COUNT, "bytes.hurt", "HURT"},
      {.type = COLUMN_COUNT, "bytes.within_noise", "noise", .dash_for_zero = true},
      {.type = COLUMN_GROWTH, "bytes.affected", "in affected", .min_width = 90},
      {0},
   };
   const uint32_t count = document->report->compiles->count;
   struct table *table = table_of_changes(
      document, "Shared compiles",
      FORMAT(document, "Sum of %s", words_count(document, count, "shared compile")), columns);
   for (enum compile_figure id = 0; id < FIGURE_COUNT; id++)
      add_sum_row(document, table, shared, id);
   note_unshared(table, shared, "lost", "LOST");
   note_unshared(table, shared, "gained", "GAINED");
   const struct compile_diff *diff = document->report->compiles;
   if (diff->has_other_threads)
      notes_add(table, &table->notes, STYLE_YELLOW,
                "The runs compile on different numbers of threads or processes, and each can add "
                "work of its own.");
   if (diff->depends_on_order && !diff->is_in_same_order)
      notes_add(table, &table->notes, STYLE_YELLOW,
                FORMAT(table,
                       "This driver's compiles depend on their order, so changes of up to %s count "
                       "as noise. Runs on one thread compare more closely.",
                       words_size(table, MAX(diff->figures[FIGURE_PEAK].noise,
                                             diff->figures[FIGURE_KEPT].noise))));
}

/* A report on a metric or on one compile is about something else, unless it is to have everything.
 */
static bool
is_wanted(const struct document *document)
{
   const struct report *report = document->report;
   return report->compiles && (!document->is_text || (report->snapshot->metric == METRIC_LIVE &&
                                                      !report->snapshot->compile));
}

void
view_shared_compiles(struct document *document)
{
   if (!is_wanted(document))
      return;
   json_t *shared = put_shared_compiles(document, json_object_get(document->json, "diff"));
   add_sums_table(document, shared);
   put_compile_causes(document, shared);
   add_causes_table(document, shared);
}

/* On a terminal, the worst and the best each get their rows. */
static void
add_compile_rows(const struct document *document, struct table *table, const json_t *compiles)
{
   for (int sign = 1; sign >= -1; sign -= 2) {
      size_t i, shown = 0;
      const json_t *record;
      json_array_foreach(compiles, i, record) {
         if ((int64_t)get_number(json_object_get(record, "bytes"), "change") * sign > 0)
            table_add_row(table, NULL, record)->minor =
               document->is_brief && ++shown > BRIEF_COMPILES;
      }
   }
}

void
view_affected_compiles(struct document *document)
{
   static const char *const titles[FIGURE_COUNT] = {"Peak of a compile", "Kept by a compile",
                                                    "Allocations of a compile"};
   if (!is_wanted(document))
      return;
   const json_t *shared =
      json_object_get(json_object_get(document->json, "diff"), "shared_compiles");
   for (enum compile_figure id = 0; id < FIGURE_COUNT; id++) {
      struct table *table = table_of_changes(document, titles[id], titles[id], pair_columns);
      table->columns[0].key = "name";
      table->plain_numbers = id == FIGURE_ALLOCATIONS;
      add_compile_rows(
         document, table,
         json_object_get(json_object_get(shared, compile_figures[id].key), "compiles"));
   }
}

#define add_line(document, ...)                                                                    \
   document_add(document, BLOCK_LINE, STYLE_PLAIN, FORMAT(document, __VA_ARGS__))

/* "100 -> 90 (-10.00%)" */
static const char *
sums_phrase(const void *context, const json_t *pair)
{
   const uint64_t before = get_number(pair, "before"), after = get_number(pair, "after");
   const char *sums = FORMAT(context, "%" PRIu64 " -> %" PRIu64, before, after);
   return before ? FORMAT(context, "%s (%.2f%%)", sums,
                          ((double)after - (double)before) * 100 / (double)before)
                 : sums;
}

static void
add_commit_figure(struct document *document, const json_t *record, const char *noun)
{
   add_line(document, "total %s in shared compiles: %s", noun, sums_phrase(document, record));
   add_line(document, "%s in affected compiles: %s", noun,
            sums_phrase(document, json_object_get(record, "affected")));
   for (enum effect effect = EFFECT_HELPED; effect <= EFFECT_HURT; effect++)
      add_line(document, "%s: %" PRIu64, effect_words[effect],
               get_number(record, effect_keys[effect]));
   for (enum effect effect = EFFECT_HELPED; effect <= EFFECT_HURT; effect++) {
      const json_t *stats = stats_of(document, record, effect);
      if (stats)
         add_line(document, "%s stats (abs) min: %" PRIu64 " max: %" PRIu64 " median: %" PRIu64,
                  effect_words[effect], get_number(stats, "min"), get_number(stats, "max"),
                  get_number(stats, "median"));
      if (json_object_get(stats, "min_percent"))
         add_line(document, "%s stats (rel) min: %.2f%% max: %.2f%% median: %.2f%%",
                  effect_words[effect], get_real(stats, "min_percent"),
                  get_real(stats, "max_percent"), get_real(stats, "median_percent"));
   }
   add_line(document, "%s", "");
}

void
add_commit_compiles(struct document *document)
{
   json_t *shared = put_shared_compiles(document, document->json);
   for (enum compile_figure id = 0; id < FIGURE_COUNT; id++)
      add_commit_figure(document, json_object_get(shared, compile_figures[id].key),
                        compile_figures[id].noun);
   add_line(document, "LOST:   %" PRIu64, get_number(shared, "lost"));
   add_line(document, "GAINED: %" PRIu64, get_number(shared, "gained"));
   put_compile_causes(document, shared);
   add_line(document, "%s", "");
}
