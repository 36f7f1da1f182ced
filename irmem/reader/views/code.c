/* Which code allocates: functions, passes and regions. */
#include <string.h>

#include "reader/views/usage.h"
#include "reader/views/views.h"

#define BRIEF_FUNCTIONS 8
#define TOP_FUNCTIONS 10
#define MOST_FUNCTIONS 30
#define TOP_CALLERS 20
#define PASSES_A_PHASE 4

static json_t *
put_usage(json_t *record, const char *key, const struct usage *usage, const struct report *report,
          bool has_totals)
{
   put_text(record, key, usage->name);
   put_text(record, "location", usage->location);
   put_number(record, "bytes", usage->bytes);
   put_abandoned(record, report, usage->bytes, usage->abandoned_bytes);
   if (report->profile->format == PROFILE_IRMEM)
      put_number(record, "count", usage->count);
   if (has_totals) {
      put_number(record, "allocations", usage->allocations);
      put_number(record, "allocated_bytes", usage->allocated_bytes);
      put_nonzero(record, "carved_bytes", usage->carved_bytes);
   }
   return record;
}

static const struct column by_live_bytes[] = {
   {.type = COLUMN_CODE, "function"},
   {.type = COLUMN_BYTES, "bytes", "live"},
   ABANDONED_COLUMNS,
   {.type = COLUMN_SHARE, "bytes", "share"},
   {.type = COLUMN_SOURCE, "location", ""},
   {0},
};

static const struct column by_allocations[] = {
   {.type = COLUMN_CODE, "function"},
   {.type = COLUMN_BYTES, "allocated_bytes", "allocated"},
   {.type = COLUMN_BYTES, "carved_bytes", "carved"},
   {.type = COLUMN_COUNT, "allocations", "allocations"},
   {.type = COLUMN_BAR, "allocations", ""},
   {.type = COLUMN_SOURCE, "location", "", .min_width = PAGE_WIDTH},
   {0},
};

static const struct column with_callees[] = {
   {.type = COLUMN_CODE, "function"},
   {.type = COLUMN_BYTES, "total_bytes", "total"},
   {.type = COLUMN_SHARE, "total_bytes", "share"},
   {.type = COLUMN_BYTES, "bytes", "itself", .dash_for_zero = true},
   {.type = COLUMN_SOURCE, "location", "", .min_width = PAGE_WIDTH},
   {0},
};

/* The brief report of an irmem profile: only what is live, with nameless code folded. */
static void
add_named_functions(struct document *document, struct table *live)
{
   struct report *report = NEW(live, struct report);
   *report = *document->report;
   report->has_totals = false;
   struct usages functions = usage_by_named_function(live, report);
   live->rows.terminal_limit = BRIEF_FUNCTIONS;
   for (const struct usage *usage = functions.items; usage < functions.items + functions.count;
        usage++) {
      json_t *record = memory_own_json(live, json_object());
      put_usage(record, "function", usage, report, false);
      if (usage->bytes)
         table_add_row(live, NULL, record)->label = usage->nameless ? usage->name : NULL;
   }
}

void
view_functions(struct document *document)
{
   const struct report *report = document->report;
   struct table *live =
      document_table(document, "Allocating functions", "Allocating function", by_live_bytes);
   if (document->is_brief && report->profile->format == PROFILE_IRMEM &&
       !(document->topics & TOPIC_FOCUS)) {
      add_named_functions(document, live);
      return;
   }

   struct table *busiest =
      document_table(document, "Busiest functions", "Busiest function", by_allocations);
   struct table *all =
      document_table(document, "All functions", "Function, with what it calls", with_callees);
   live->rows.terminal_limit = busiest->rows.terminal_limit =
      document->is_brief ? TOP_FUNCTIONS : MOST_FUNCTIONS;
   all->rows.terminal_limit = TOP_CALLERS;
   all->no_sums = true;
   all->page_only = report->profile->format == PROFILE_IRMEM;
   busiest->whole = 0;

   struct usages functions = usage_by_function(document, report);
   json_t *records = put_array(document->json, "functions");
   json_t *under_threshold = memory_own_json(document, json_array());
   for (uint32_t i = 0; i < functions.count; i++) {
      const struct usage *usage = &functions.items[i];
      json_t *record =
         append_object(report_folds(report, usage->total_bytes) ? under_threshold : records);
      put_usage(record, "function", usage, report, report->has_totals);
      put_number(record, "total_bytes", usage->total_bytes);
      if (usage->bytes)
         table_add_row(live, NULL, record);
      if (usage->allocations)
         table_add_row(busiest, NULL, record)->rank = usage->allocations;
      if (usage->total_bytes) {
         struct table_row *row = table_add_row(all, NULL, record);
         row->rank = usage->total_bytes;
         row->minor = !usage->bytes;
      }
      busiest->whole = MAX(busiest->whole, usage->allocations);
   }
   table_sort(&busiest->rows);
   table_sort(&all->rows);

   /* A chain of callers that all hold the same bytes takes one row. */
   for (uint32_t i = 0; i < all->rows.count; i++)
      all->rows.items[i]->minor &= i && all->rows.items[i]->rank == all->rows.items[i - 1]->rank;
}

/* Puts the phases or the passes, and gives their array. */
static json_t *
put_inferred(struct document *document, const char *list, const char *key, struct usages usages)
{
   const struct report *report = document->report;
   json_t *records = usages.count ? put_array(document->json, list) : NULL;
   for (uint32_t i = 0; i < usages.count; i++) {
      json_t *record =
         put_usage(append_object(records), key, &usages.items[i], report, report->has_totals);
      put_text(record, "phase", usages.items[i].phase);
      put_flag(record, "inferred", true);
      if (report->has_totals)
         put_number(record, "peak_bytes", usages.items[i].peak_bytes);
   }
   return records;
}

/* The row of a phase, or that of no phase for NULL, which is added if it is not there. */
static struct table_row *
phase_row(struct table *table, const char *phase, const json_t *record)
{
   const char *label = phase ? phase : "no known phase";
   for (uint32_t i = 0; i < table->rows.count; i++) {
      if (!strcmp(table->rows.items[i]->label, label))
         return table->rows.items[i];
   }
   struct table_row *row = table_add_row(table, NULL, record);
   row->label = label;
   row->style = STYLE_BOLD;
   return row;
}

/* Moves what is in no pass out of `passes`. */
static struct usages
take_no_pass(const void *context, struct usages *passes)
{
   struct usages outside = {0};
   uint32_t kept = 0;
   for (uint32_t i = 0; i < passes->count; i++) {
      if (!strcmp(passes->items[i].name, NO_PASS))
         *APPEND(context, outside.items, outside.count) = passes->items[i];
      else
         passes->items[kept++] = passes->items[i];
   }
   passes->count = kept;
   return outside;
}

/* With these rows, the table adds up to the heap. A phase with no pass at all needs none. */
static void
add_no_pass(struct document *document, struct table *table, struct usages outside)
{
   const struct report *report = document->report;
   json_t *records = put_array(document->json, "no_pass");
   for (const struct usage *usage = outside.items; usage < outside.items + outside.count; usage++) {
      json_t *record = put_usage(append_object(records), "pass", usage, report, report->has_totals);
      put_text(record, "phase", usage->phase);
      struct table_row *phase = phase_row(table, usage->phase, record);
      if (!phase->children.count)
         continue;
      struct table_row *row = table_add_row(table, phase, record);
      row->style = STYLE_FAINT;
      row->pinned = true;
   }
}

/* Under a hundredth, both of the heap and of the run's allocations. */
static bool
is_slight(const struct report *report, const struct usage *usage)
{
   return MAX(usage->bytes, usage->peak_bytes) < report->bytes / 100 &&
          usage->allocations <= report->profile->allocations / 100;
}

void
view_passes(struct document *document)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, "pass"},
      {.type = COLUMN_COUNT, "allocations", "allocations"},
      {.type = COLUMN_BYTES, "allocated_bytes", "allocated"},
      {.type = COLUMN_BYTES, "carved_bytes", "carved"},
      {.type = COLUMN_BYTES, "bytes", "live"},
      ABANDONED_COLUMNS,
      {.type = COLUMN_BYTES, "peak_bytes", "peak", .dash_for_zero = true, .is_maximum = true},
      {0},
   };
   const struct report *report = document->report;
   struct usages phases = usage_by_pass(document, report, LEVEL_PHASE),
                 passes = usage_by_pass(document, report, LEVEL_PASS);
   struct usages outside = take_no_pass(document, &passes);
   json_t *phase_records = put_inferred(document, "phases", "phase", phases);
   json_t *pass_records = put_inferred(document, "passes", "pass", passes);
   bool is_overview = document->topics & TOPIC_OVERVIEW;
   if (!phases.count && !passes.count && !is_overview && report->profile->region_count < 2)
      document_add(document, BLOCK_REMARK, STYLE_PLAIN,
                   "No pass is known: no function is named like one, and there are no regions.");

   struct table *table = document_table(document, "Passes (inferred)", "Pass (inferred)", columns);
   for (uint32_t i = 0; i < phases.count; i++)
      phase_row(table, phases.items[i].name, json_array_get(phase_records, i))->minor =
         is_overview && document->is_brief && is_slight(report, &phases.items[i]);
   for (uint32_t i = 0; i < passes.count; i++) {
      const struct usage *pass = &passes.items[i];
      struct table_row *row =
         table_add_row(table, phase_row(table, pass->phase, NULL), json_array_get(pass_records, i));
      /* A pass matters for what it keeps or for how high it goes. */
      row->rank = MAX(pass->bytes, pass->peak_bytes);
      row->minor = report_folds(report, row->rank);
   }
   if (table->rows.count)
      add_no_pass(document, table, outside);
   for (uint32_t i = 0; i < table->rows.count; i++) {
      table_sort(&table->rows.items[i]->children);
      table->rows.items[i]->children.terminal_limit =
         is_overview ? document_limit(document, PASSES_A_PHASE) : 0;
   }
}

void
view_threads(struct document *document)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, "thread"},
      {.type = COLUMN_COUNT, "allocations", "allocations"},
      {.type = COLUMN_BYTES, "allocated_bytes", "allocated"},
      {.type = COLUMN_BYTES, "bytes", "live"},
      {.type = COLUMN_SHARE, "bytes", "share"},
      {0},
   };
   const struct report *report = document->report;
   bool is_asked_for = document->topics & TOPIC_THREADS;
   if (!is_asked_for && (report->profile->thread_count < 2 || document->is_brief))
      return;
   struct usages threads = usage_by_thread(document, report);
   json_t *records = put_array(document->json, "threads");
   struct table *table = document_table(document, "Threads", "Allocating thread", columns);
   for (uint32_t i = 0; i < threads.count; i++) {
      json_t *record =
         put_usage(append_object(records), "thread", &threads.items[i], report, report->has_totals);
      if (threads.count > 1 || is_asked_for)
         table_add_row(table, NULL, record);
   }
}

void
view_regions(struct document *document)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, "region"},
      {.type = COLUMN_COUNT, "calls", "calls", .absent = "?"},
      {.type = COLUMN_COUNT, "allocations", "allocations", .absent = "?"},
      {.type = COLUMN_BYTES, "allocated_bytes", "allocated", .absent = "?"},
      {.type = COLUMN_BYTES, "kept_bytes", "kept", .absent = "?"},
      {.type = COLUMN_BYTES, "peak_bytes", "peak", .absent = "?", .is_maximum = true},
      {.type = COLUMN_BYTES, "bytes", "live"},
      {.type = COLUMN_SOURCE, "location", "", .min_width = PAGE_WIDTH},
      {0},
   };
   const struct profile *profile = document->report->profile;
   struct usages regions = usage_by_region(document, document->report);
   json_t *records = regions.count ? put_array(document->json, "regions") : NULL;
   struct table *table = document_table(document, "Regions", "Region", columns);
   struct table_row **rows = NEW_ARRAY(table, struct table_row *, profile->region_count);
   for (uint32_t i = 0; i < regions.count; i++) {
      const struct region *region = regions.items[i].region;
      json_t *record = put_usage(append_object(records), "region", &regions.items[i],
                                 document->report, region->calls);
      put_number(record, "id", (uint64_t)(region - profile->regions));
      put_nonzero(record, "parent", region->parent);
      if (region->calls) {
         put_number(record, "calls", region->calls);
         put_number(record, "kept_bytes", (uint64_t)region->kept_bytes);
         put_number(record, "peak_bytes", region->peak_bytes);
      }
      rows[region - profile->regions] = table_add_row(table, rows[region->parent], record);
   }
}
