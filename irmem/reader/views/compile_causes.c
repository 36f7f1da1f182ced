/* Why the compiles changed: the types, passes and functions of their peaks and of what they keep,
 * summed over all of them. */
#include <stdlib.h>
#include <string.h>

#include "reader/model/compiles.h"
#include "reader/model/index.h"
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/verdict/compile_diff.h"
#include "reader/views/causes.h"
#include "reader/views/usage.h"
#include "reader/views/views.h"

#define BRIEF_ROWS 3
#define BRIEF_PERCENT 5 /* of the largest change, for a row of the brief table */

/* A change is put down to a function whose own is between these percentages of it. */
#define CULPRIT_LEAST 90
#define CULPRIT_MOST 130

enum cause_list {
   LIST_TYPES,
   LIST_PASSES,
   LIST_FUNCTIONS,
   LIST_COUNT,
};

static const struct {
   const char *key, *name_key;
} lists[LIST_COUNT] = {{"types", "type"}, {"passes", "pass"}, {"functions", "function"}};

/* A talloc context. */
struct explainer {
   struct causes *lists[LIST_COUNT];
   struct causes *callers; /* functions, each with all that it calls */
   bool has_counted_types;
};

struct causes *
causes_create(const void *context)
{
   struct causes *causes = NEW(context, struct causes);
   causes->by_name = index_create(causes);
   return causes;
}

struct cause *
cause_named(struct causes *causes, const char *name)
{
   uint32_t *ordinal = index_at_text(causes->by_name, name, 0);
   struct cause *cause = FIND_OR_APPEND(causes, causes->items, causes->count, ordinal);
   cause->name = name;
   return cause;
}

static void
add_usages(struct causes *causes, struct usages usages, enum compile_figure figure, unsigned side)
{
   for (const struct usage *usage = usages.items; usage < usages.items + usages.count; usage++) {
      const char *name = !strcmp(usage->name, NO_PASS) && usage->phase
                            ? FORMAT(causes, "%s, in no known pass", usage->phase)
                         : usage->nameless ? usage->name
                                           : name_shorten(causes, usage->name);
      struct cause *cause = cause_named(causes, name);
      cause->figures[figure][side] += usage->bytes;
      cause->figures[FIGURE_ALLOCATIONS][side] += usage->allocations;
   }
}

/* The application's functions differ from one thread to another, and explain nothing. */
static void
add_callers(struct causes *callers, const struct report *sums, enum compile_figure figure,
            unsigned side)
{
   const struct usages usages = usage_by_function(callers, sums);
   for (const struct usage *usage = usages.items; usage < usages.items + usages.count; usage++) {
      const enum party party = sums->blame->parties[usage->module];
      if (usage->nameless || party == PARTY_APPLICATION || party == PARTY_RUNTIME)
         continue;
      struct cause *cause = cause_named(callers, name_shorten(callers, usage->name));
      cause->figures[figure][side] += usage->total_bytes;
      cause->depth = MAX(cause->depth, usage->depth);
   }
}

static void
add_figure(struct explainer *explainer, const struct report *after, enum compile_figure figure)
{
   const struct report *sides[2];
   for (unsigned side = BEFORE; side <= AFTER; side++) {
      const struct report *report = side == AFTER ? after : after->base;
      struct report *sums = report_at(
         explainer, report, compiles_sum(explainer, &report->profile->compile_sums.sites[figure]));
      sums->has_totals = false;
      add_callers(explainer->callers, sums, figure, side);
      /* Allocations are known by stack for the whole run, and are added once. */
      sums->has_totals = report->has_totals && figure == FIGURE_PEAK;
      add_usages(explainer->lists[LIST_PASSES], usage_by_pass(explainer, sums, LEVEL_PASS), figure,
                 side);
      add_usages(explainer->lists[LIST_FUNCTIONS], usage_by_named_function(explainer, sums), figure,
                 side);
      sides[side] = sums;
   }
   if (figure == FIGURE_KEPT && explainer->has_counted_types)
      causes_add_counted_types(explainer->lists[LIST_TYPES], after);
   else
      causes_add_learned_types(explainer->lists[LIST_TYPES], figure, sides);
}

static struct explainer *
explain(const void *context, const struct report *report)
{
   struct explainer *explainer = NEW(context, struct explainer);
   for (enum cause_list list = 0; list < LIST_COUNT; list++)
      explainer->lists[list] = causes_create(explainer);
   explainer->callers = causes_create(explainer);
   explainer->has_counted_types =
      report->profile->compile_sums.has_types && report->base->profile->compile_sums.has_types &&
      runs_are_whole(report) &&
      report->profile->judged_units == report->base->profile->judged_units && !report->focus;
   for (enum compile_figure figure = 0; figure < BYTE_FIGURES; figure++)
      add_figure(explainer, report, figure);
   return explainer;
}

static int64_t
weight_of(const struct cause *cause)
{
   return MAX(llabs(change_of(cause->figures[FIGURE_PEAK])),
              llabs(change_of(cause->figures[FIGURE_KEPT])));
}

static int
order_causes(const void *left, const void *right)
{
   const struct cause *a = left, *b = right;
   int order = DESCENDING(weight_of(a), weight_of(b));
   if (!order)
      order = DESCENDING(llabs(change_of(a->figures[FIGURE_ALLOCATIONS])),
                         llabs(change_of(b->figures[FIGURE_ALLOCATIONS])));
   return order ? order : strcmp(a->name, b->name);
}

static void
put_list(json_t *shared, struct causes *causes, enum cause_list list)
{
   SORT(causes->items, causes->count, order_causes);
   json_t *records = put_array(shared, lists[list].key);
   for (const struct cause *cause = causes->items; cause < causes->items + causes->count; cause++) {
      if (!weight_of(cause) && !change_of(cause->figures[FIGURE_ALLOCATIONS]))
         break;
      json_t *record = append_object(records);
      put_text(record, lists[list].name_key, cause->name);
      for (enum compile_figure id = 0; id < (list == LIST_TYPES ? BYTE_FIGURES : FIGURE_COUNT);
           id++) {
         json_t *pair = put_pair(record, compile_figures[id].key, cause->figures[id][BEFORE],
                                 cause->figures[id][AFTER]);
         if (id == FIGURE_KEPT)
            causes_put_split(pair, cause);
      }
   }
}

/* Of the functions under which most of a change lies, the one that holds least, and then the
 * innermost. There is none where the functions' gains and losses mostly cancel out, or where it
 * would be one that holds most of everything. */
static const struct cause *
find_culprit(const struct explainer *explainer, enum compile_figure figure, uint64_t total[2])
{
   const struct causes *functions = explainer->lists[LIST_FUNCTIONS], *callers = explainer->callers;
   int64_t movement = 0;
   for (uint32_t i = 0; i < functions->count; i++) {
      const uint64_t *bytes = functions->items[i].figures[figure];
      total[BEFORE] += bytes[BEFORE];
      total[AFTER] += bytes[AFTER];
      movement += llabs(change_of(bytes));
   }

   const int64_t change = change_of(total);
   if (llabs(change) * 2 <= movement)
      return NULL;

   const struct cause *best = NULL;
   uint64_t least = UINT64_MAX;
   for (const struct cause *cause = callers->items; cause < callers->items + callers->count;
        cause++) {
      const uint64_t *bytes = cause->figures[figure], held = bytes[BEFORE] + bytes[AFTER];
      const double percent = 100 * (double)change_of(bytes) / (double)change;
      if (percent >= CULPRIT_LEAST && percent <= CULPRIT_MOST &&
          (cause->depth == 0 || bytes[BEFORE] < total[BEFORE] / 2) &&
          (held < least || (best && held == least && cause->depth < best->depth))) {
         best = cause;
         least = held;
      }
   }
   return best;
}

static bool
is_affected(const struct compile_diff *diff, enum compile_figure figure)
{
   return diff->figures[figure].effects[EFFECT_HELPED] ||
          diff->figures[figure].effects[EFFECT_HURT];
}

static bool
is_any_affected(const struct compile_diff *diff)
{
   return is_affected(diff, FIGURE_PEAK) || is_affected(diff, FIGURE_KEPT) ||
          is_affected(diff, FIGURE_ALLOCATIONS);
}

static void
say_culprit(struct document *document, json_t *shared, const struct explainer *explainer,
            enum compile_figure figure)
{
   uint64_t total[2] = {0};
   const struct cause *culprit = find_culprit(explainer, figure, total);
   if (!culprit)
      return;
   const uint64_t *bytes = culprit->figures[figure];
   put_text(put_pair(json_object_get(shared, compile_figures[figure].key), "cause", bytes[BEFORE],
                     bytes[AFTER]),
            "function", culprit->name);
   document_say(document, STYLE_BOLD, "Of the %s in %s, %s is under %s.",
                words_change(document, total[BEFORE], total[AFTER], words_size),
                compile_figures[figure].noun,
                words_change(document, bytes[BEFORE], bytes[AFTER], words_size), culprit->name);
}

/* Objects that have changed their size are the cause, and not the functions that make them. */
static void
say_causes(struct document *document, json_t *shared, const struct explainer *explainer)
{
   const struct compile_diff *diff = document->report->compiles;
   const struct causes *types = explainer->lists[LIST_TYPES];
   const bool keeps_differ = is_affected(diff, FIGURE_KEPT);
   for (enum compile_figure figure = 0; figure < BYTE_FIGURES; figure++) {
      if (is_affected(diff, figure) && !(keeps_differ && causes_are_resized(types)))
         say_culprit(document, shared, explainer, figure);
   }
   if (keeps_differ)
      causes_say_counted_types(document, types);
}

void
put_compile_causes(struct document *document, json_t *shared)
{
   const struct report *report = document->report;
   const struct compile_diff *diff = report->compiles;
   const struct compile_sums *before = &report->base->profile->compile_sums;
   const struct compile_sums *after = &report->profile->compile_sums;
   if (document->is_brief && !is_any_affected(diff))
      return;
   const uint32_t first_sentence = document->block_count;
   if (!before->has_sites || !after->has_sites) {
      if (is_any_affected(diff) && !(document->topics & TOPIC_COMMIT))
         document_add(document, BLOCK_REMARK, STYLE_FAINT,
                      "To see why, record both runs to their end with this release of irmem.");
      return;
   }

   struct explainer *explainer = explain(document, report);
   for (enum cause_list list = 0; list < LIST_COUNT; list++)
      put_list(shared, explainer->lists[list], list);

   /* The sums are of all compiles, so one that only one run has would take the blame. */
   if (!diff->lost.count && !diff->gained.count)
      say_causes(document, shared, explainer);
   if (document->block_count > first_sentence)
      document->blocks[first_sentence].kind = BLOCK_REMARK;
   talloc_free(explainer);
}

static int64_t
size_of_change(const json_t *record, enum compile_figure figure)
{
   return llabs(
      (int64_t)get_number(json_object_get(record, compile_figures[figure].key), "change"));
}

static int64_t
weight_of_record(const json_t *record, bool has_bytes)
{
   return has_bytes ? MAX(size_of_change(record, FIGURE_PEAK), size_of_change(record, FIGURE_KEPT))
                    : size_of_change(record, FIGURE_ALLOCATIONS);
}

void
add_causes_table(struct document *document, const json_t *shared)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, ""},
      {.type = COLUMN_CHANGE, "peak_bytes.change", "at the peaks"},
      {.type = COLUMN_CHANGE, "kept_bytes.change", "kept"},
      {.type = COLUMN_COUNT, "allocations.change", "allocations", .dash_for_zero = true},
      {0},
   };
   const struct compile_diff *diff = document->report->compiles;
   const bool has_bytes = is_affected(diff, FIGURE_PEAK) || is_affected(diff, FIGURE_KEPT);
   const enum section section = document->section;
   document->section = SECTION_TOTALS;
   struct table *table = table_of_changes(document, "Why", "Why, over all compiles", columns);
   document->section = section;
   table->no_sums = true;
   for (enum cause_list list = 0; list < LIST_COUNT; list++) {
      const json_t *records = json_object_get(shared, lists[list].key), *record;
      int64_t largest = 0;
      size_t i, shown = 0;
      json_array_foreach(records, i, record)
         largest = MAX(largest, weight_of_record(record, has_bytes));
      json_array_foreach(records, i, record) {
         if (document->is_brief &&
             (shown == BRIEF_ROWS ||
              weight_of_record(record, has_bytes) * 100 <= largest * BRIEF_PERCENT))
            continue;
         const char *key = lists[list].name_key;
         table_add_row(table, NULL, record)->label =
            FORMAT(table, "%-9s %s", shown++ && document->is_text ? "" : key,
                   json_string_value(json_object_get(record, key)));
      }
   }
   if (diff->lost.count || diff->gained.count)
      notes_add(table, &table->notes, STYLE_YELLOW,
                "These include the compiles that were lost or gained.");
}
