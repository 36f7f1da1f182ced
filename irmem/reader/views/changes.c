/* What changed between a report and its base. Entries are matched by name. */
#include <string.h>

#include "reader/model/index.h"
#include "reader/model/names.h"
#include "reader/views/usage.h"
#include "reader/views/views.h"

#define TOP_CHANGES 10

enum {
   BEFORE,
   AFTER
};

struct change {
   const char *name;
   uint64_t bytes[2], count[2]; /* by BEFORE and AFTER; a pass's count is of allocations */
   uint64_t peak_bytes[2];      /* of a pass */
   bool unchecked[2];           /* a rule that was not judged, whose figures mean nothing */
   const char *partial[2];      /* why a side's figures are only a lower bound, or NULL */
};

/* A talloc context. */
struct differ {
   struct change *changes;
   uint32_t count;
   struct index *by_name;
   unsigned side;
   bool folds_nameless, within_run;
};

static struct change *
add(struct differ *differ, const char *name, uint64_t bytes, uint64_t count)
{
   uint32_t *ordinal = index_at_text(differ->by_name, name, 0);
   struct change *change = FIND_OR_APPEND(differ, differ->changes, differ->count, ordinal);
   change->name = name;
   change->bytes[differ->side] += bytes;
   change->count[differ->side] += count;
   return change;
}

static void
add_types(struct differ *differ, const struct report *report)
{
   for (uint32_t i = 0; i < report->type_count; i++) {
      const struct type_sum *sum = &report->types[i];
      add(differ, type_label(differ, sum->type->name, sum->type->inferred), sum->total_bytes,
          sum->count);
   }
}

static void
add_functions(struct differ *differ, const struct report *report)
{
   struct report live = *report;
   live.has_totals = false;
   struct usages functions =
      (differ->folds_nameless ? usage_by_named_function : usage_by_function)(differ, &live);
   for (uint32_t i = 0; i < functions.count; i++) {
      const struct usage *usage = &functions.items[i];
      add(differ, usage->nameless ? usage->name : name_shorten(differ, usage->name), usage->bytes,
          usage->count);
   }
}

static void
add_holders(struct differ *differ, const struct report *report)
{
   const struct report *census = report_at(differ, report, report->census);
   for (const struct row *row = census->rows; row < census->rows + census->row_count; row++)
      add(differ, report->profile->holders[row->holder].name, row->bytes + row->name_bytes, 0);

   const struct finding *lines = &report->census->holdings;
   for (uint32_t i = 0; !report->focus && i < lines->group_count; i++) {
      if (holders_line_has_objects(&lines->groups[i]))
         add(differ, report->profile->holders[lines->groups[i].holder].name, 0,
             lines->groups[i].count);
   }
}

static void
add_units(struct differ *differ, const struct report *report)
{
   for (uint32_t i = 1; i < report->profile->unit_count; i++) {
      const struct unit *unit = &report->profile->units[i];
      struct change *change = add(differ, unit_identity(differ, unit), unit->bytes, 1);
      if (!unit->judged)
         change->partial[differ->side] = "it was not judged";
   }
}

static void
add_pass(struct differ *differ, const struct usage *usage)
{
   /* A region may have the name of a function that it covers. */
   const char *name = usage->region ? FORMAT(differ, "region %s", usage->name) : usage->name;
   uint64_t *peak = &add(differ, name, usage->bytes, usage->allocations)->peak_bytes[differ->side];
   *peak = MAX(*peak, usage->peak_bytes);
}

static void
add_passes(struct differ *differ, const struct report *report)
{
   struct usages lists[] = {usage_by_pass(differ, report, LEVEL_PHASE),
                            usage_by_pass(differ, report, LEVEL_PASS),
                            usage_by_region(differ, report)};
   for (size_t list = 0; list < ARRAY_SIZE(lists); list++) {
      for (uint32_t i = 0; i < lists[list].count; i++) {
         if (lists[list].items[i].region || strcmp(lists[list].items[i].name, NO_PASS) != 0)
            add_pass(differ, &lists[list].items[i]);
      }
   }
}

static void
add_findings(struct differ *differ, const struct report *report)
{
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      const struct finding *live = findings_find(&report->census->findings, verdict->rule.name);
      if (differ->within_run) {
         bool judged = live && live->status != FINDING_UNCHECKED;
         add(differ, verdict->rule.name, judged ? verdict->live.bytes : 0,
             judged ? verdict->live.count : 0)
            ->unchecked[differ->side] = !judged;
         continue;
      }
      struct change *change =
         add(differ, verdict->rule.name, verdict_bytes(verdict), verdict_count(verdict));
      change->unchecked[differ->side] = verdict->status == FINDING_UNCHECKED;
      if (!change->unchecked[differ->side])
         change->partial[differ->side] = verdict_why_partial(report, verdict);
   }
}

static uint64_t
size_of_change(const uint64_t pair[2])
{
   return MAX(pair[BEFORE], pair[AFTER]) - MIN(pair[BEFORE], pair[AFTER]);
}

static bool
is_whole(const struct change *change)
{
   return !change->partial[BEFORE] && !change->partial[AFTER];
}

static int
order_changes(const void *left, const void *right)
{
   const struct change *a = left, *b = right;
   int order = DESCENDING(is_whole(a), is_whole(b));
   if (!order)
      order = DESCENDING(size_of_change(a->bytes) + size_of_change(a->peak_bytes),
                         size_of_change(b->bytes) + size_of_change(b->peak_bytes));
   if (!order)
      order = DESCENDING(size_of_change(a->count), size_of_change(b->count));
   if (!order)
      order = DESCENDING(a->bytes[AFTER], b->bytes[AFTER]);
   return order ? order : strcmp(a->name, b->name);
}

/* In the order of the text report. */
static const struct change_list {
   void (*add)(struct differ *differ, const struct report *report);
   const char *list_key, *name_key, *title, *heading;
} lists[] = {
   {add_findings, "findings", "rule", "Changes by finding", "Finding"},
   {add_types, "types", "type", "By type", "Type"},
   {add_holders, "holders", "holder", "By holder", "Holder"},
   {add_passes, "passes", "pass", "By pass", "Pass"},
   {add_functions, "sites", "function", "By function", "Allocating function"},
   {add_units, "shaders", "shader", "By shader", "Shader"},
};

const struct column pair_columns[] = {
   {.type = COLUMN_NAME, ""},
   {.type = COLUMN_BYTES, "bytes.before", "before", .absent = "unchecked"},
   {.type = COLUMN_BYTES, "bytes.after", "after", .absent = "unchecked"},
   {.type = COLUMN_CHANGE, "bytes.change", "change"},
   {.type = COLUMN_GROWTH, "bytes", ""},
   {.type = COLUMN_COUNT, "count.change", "change in count", .min_width = PAGE_WIDTH},
   {.type = COLUMN_COUNT, "allocations.change", "change in allocations", .min_width = PAGE_WIDTH},
   {0},
};

json_t *
put_pair(json_t *holder, const char *key, uint64_t before, uint64_t after)
{
   json_t *pair = put_object(holder, key);
   put_number(pair, "before", before);
   put_number(pair, "after", after);
   put_number(pair, "change", after - before);
   return pair;
}

void
mark_partial(json_t *pair)
{
   json_object_del(pair, "change");
   put_flag(pair, "partial", true);
}

struct table_row *
add_pair_row(struct table *table, struct table_row *parent, const char *label, json_t *pair)
{
   struct table_row *row =
      table_add_row(table, parent, memory_own_json(table, json_pack("{sO}", "bytes", pair)));
   row->label = label;
   return row;
}

static void
put_checked_pair(json_t *record, const char *key, const uint64_t figures[2],
                 const struct change *change)
{
   json_t *pair = put_pair(record, key, figures[BEFORE], figures[AFTER]);
   for (unsigned side = BEFORE; side <= AFTER; side++) {
      if (change->partial[side]) {
         mark_partial(pair);
         put_text(record, side == BEFORE ? "partial_before" : "partial_after",
                  change->partial[side]);
      }
      if (change->unchecked[side]) {
         json_object_del(pair, side == BEFORE ? "before" : "after");
         json_object_del(pair, "change");
      }
   }
}

/* Entries that are the same in both runs are left out, except for findings. */
static json_t *
put_changes(struct document *document, json_t *holder, const struct change_list *list)
{
   const struct report *report = document->report;
   struct differ *differ = NEW(document, struct differ);
   differ->by_name = index_create(differ);
   differ->within_run = report_is_since(report);
   differ->folds_nameless =
      document->is_brief && report->profile->format == report->base->profile->format;
   list->add(differ, report->base);
   differ->side = AFTER;
   list->add(differ, report);
   SORT(differ->changes, differ->count, order_changes);

   json_t *records = put_array(holder, list->list_key);
   for (uint32_t i = 0; i < differ->count; i++) {
      const struct change *change = &differ->changes[i];
      if (list->add != add_findings && !size_of_change(change->bytes) &&
          !size_of_change(change->count) && !size_of_change(change->peak_bytes))
         continue;
      json_t *record = append_object(records);
      put_text(record, list->name_key, change->name);
      put_checked_pair(record, "bytes", change->bytes, change);
      /* A Massif file has bytes only. */
      if (report->profile->format != PROFILE_IRMEM ||
          report->base->profile->format != PROFILE_IRMEM)
         continue;
      put_checked_pair(record, list->add == add_passes ? "allocations" : "count", change->count,
                       change);
      if (list->add != add_passes)
         continue;
      put_checked_pair(record, "peak_bytes", change->peak_bytes, change);
      if (!runs_are_whole(report)) {
         mark_partial(json_object_get(record, "allocations"));
         mark_partial(json_object_get(record, "peak_bytes"));
      }
   }
   talloc_free(differ);
   return records;
}

json_t *
put_changed_types(struct document *document, json_t *holder)
{
   return put_changes(document, holder, &lists[1]);
}

/* Within one run, shaders and findings are the same at both moments unless each is a census. */
static bool
applies(const struct report *report, const struct change_list *list)
{
   if (list->add == add_types)
      return report->snapshot->metric == METRIC_LIVE;
   if (list->add == add_holders)
      return report->snapshot->metric == METRIC_LIVE && holders_are_shown(report) &&
             holders_are_shown(report->base) &&
             (!report_is_since(report) || report->census != report->base->census);
   if (list->add == add_units)
      return !report_is_since(report);
   if (list->add == add_findings && report_is_since(report))
      return report->snapshot == report->census && report->base->snapshot == report->base->census;
   return true;
}

static void
note_partial(struct table *table, struct table_row *row, const char *key, const char *side)
{
   const char *reason = json_string_value(json_object_get(row->record, key));
   if (reason)
      notes_add(table, &row->notes, STYLE_FAINT,
                FORMAT(table, "Not compared, as the figure %s is partial: %s.", side, reason));
}

void
view_changes(struct document *document)
{
   json_t *diff = json_object_get(document->json, "diff"), *record;
   for (const struct change_list *list = lists; diff && list < lists + ARRAY_SIZE(lists); list++) {
      if (!applies(document->report, list))
         continue;
      json_t *records = put_changes(document, diff, list);
      struct table *table = document_table(document, list->title, list->heading, pair_columns);
      table->columns[0].key = list->name_key;
      table->rows.terminal_limit = document_limit(document, TOP_CHANGES);
      /* Phases hold passes. */
      table->no_sums = list->add == add_passes;
      size_t i;
      json_array_foreach(records, i, record) {
         if (!json_object_size(json_object_get(record, "bytes")))
            continue;
         struct table_row *row = table_add_row(table, NULL, record);
         note_partial(table, row, "partial_before", "before");
         note_partial(table, row, "partial_after", "after");
         json_t *peak = json_object_get(record, "peak_bytes");
         if (get_number(peak, "change"))
            add_pair_row(table, row, "its peak", peak);
      }
   }
}
