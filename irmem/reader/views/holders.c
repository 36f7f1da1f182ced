/* Who holds the memory: the application's objects, the driver, and each module's globals. */
#include <string.h>

#include "reader/model/index.h"
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/verdict/held.h"
#include "reader/verdict/origin.h"
#include "reader/views/views.h"

#define TOP_HOLDERS 5
#define TOP_MAKERS 4
#define LEAST_PERCENT 1 /* of the heap, for a line of the overview */
#define LEAST_PERCENT_FOR_A_PATH 20

/* The states of objects, as the recorder names them. Those with a label get a line in the table. */
static const struct {
   const char *name, *label;
} states[] = {
   {"objects", NULL},
   {"used", NULL},
   {"never used", "never used"},
   {"no longer used", "no longer used"},
   {"copies", "copies of another"},
   {"deleted", "deleted, but still bound"},
   {"failed", "failed to build"},
   {"outlived", "outlived the device"},
};

static int
find_state(const char *name)
{
   for (int i = 0; name && i < (int)ARRAY_SIZE(states); i++) {
      if (!strcmp(states[i].name, name))
         return i;
   }
   return -1;
}

bool
holders_line_has_objects(const struct finding_group *line)
{
   return find_state(line->name) >= 0;
}

/* Adds a group's figures to the item of a list that has this text under `key`. */
static json_t *
add_to(json_t *holder, const char *list_key, const char *key, const char *text,
       const struct finding_group *group, struct index *known)
{
   json_t *list = json_object_get(holder, list_key);
   list = list ? list : put_array(holder, list_key);
   uint32_t *ordinal = index_at_text(known, text, (uintptr_t)list);
   if (!*ordinal) {
      put_text(append_object(list), key, text);
      *ordinal = (uint32_t)json_array_size(list);
   }

   json_t *item = json_array_get(list, *ordinal - 1);
   put_number(item, "count", get_number(item, "count") + group->count);
   put_number(item, "bytes", get_number(item, "bytes") + group->bytes);
   return item;
}

static void
add_maker(struct document *document, json_t *record, const struct finding_group *group,
          struct index *known)
{
   const struct report *report = document->report;
   struct call_trace *trace = trace_create(document);

   trace_read(trace, report->profile, group->made_by);
   const struct step *step = blame_application_frame(report->blame, trace);
   step = step ? step : blame_application_call(report->blame, trace);
   if (!step)
      return;
   json_t *maker =
      add_to(record, "makers", "function",
             name_shorten(document, step_label(document, report->profile, step)), group, known);
   if (step->place && *step->place->file && !json_object_get(maker, "location"))
      put_text(maker, "location", step_location(document, report->profile, step));
}

static void
add_largest_part(struct document *document, json_t *record, const struct finding_group *group)
{
   const struct report *report = document->report;
   struct call_trace *trace = trace_create(document);

   if (get_number(json_object_get(record, "largest_part"), "bytes") >= group->bytes)
      return;
   json_t *part = put_object(record, "largest_part");
   trace_read(trace, report->profile, group->stack);
   put_text(part, "site", origin_phrase(document, report->blame, trace, 2, false));
   put_number(part, "bytes", group->bytes);
   put_text(part, "held_by", held_path(document, report, group));
}

static void
add_line(struct document *document, json_t *record, const struct finding_group *group,
         struct index *known)
{
   const char *name = group->name ? group->name : "";

   if (holders_line_has_objects(group)) {
      put_number(record, "count", get_number(record, "count") + group->count);
      add_maker(document, record, group, known);
      if (find_state(name))
         add_to(record, "states", "state", name, group, known);
   } else if (!strcmp(name, "variants") && group->path_length) {
      add_to(record, "variants", "call", group->path[0], group, known);
   } else if (!strcmp(name, "one shader") && group->path_length > 1) {
      json_t *shader = add_to(record, "shaders", "source_hash", group->path[1], group, known);
      put_text(shader, "stage", group->path[0]);
      put_text(shader, "source_file",
               profile_source_file(document->report->profile, group->path[1]));
   } else if (!strcmp(name, "largest part")) {
      add_largest_part(document, record, group);
   }
}

static int
order_records(const void *left, const void *right)
{
   const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
   const int order = DESCENDING(get_number(a, "bytes"), get_number(b, "bytes"));

   return order ? order : DESCENDING(get_number(a, "count"), get_number(b, "count"));
}

static void
sort_by_bytes(const void *context, json_t *list)
{
   const size_t count = json_array_size(list);
   json_t **items = NEW_ARRAY(context, json_t *, count);

   for (size_t i = 0; i < count; i++)
      items[i] = json_incref(json_array_get(list, i));
   SORT(items, count, order_records);
   for (size_t i = 0; i < count; i++)
      json_array_set_new(list, i, items[i]);
}

/* A focus narrows the bytes, and the recorder's lines cannot follow it. */
static json_t *
put_holders(struct document *document, const struct report *report)
{
   const struct profile *profile = report->profile;
   const struct finding *lines = &report->snapshot->holdings;
   json_t *list = put_array(document->json, "holders"), *record;
   json_t **records = NEW_ARRAY(document, json_t *, profile->holder_count);
   uint64_t *bytes = NEW_ARRAY(document, uint64_t, profile->holder_count);
   bool *is_listed = NEW_ARRAY(document, bool, profile->holder_count);
   struct index *known = index_create(document);

   for (uint32_t i = 0; i < report->row_count; i++)
      bytes[report->rows[i].holder] += report->rows[i].bytes + report->rows[i].name_bytes;
   for (uint32_t i = 0; !report->focus && i < lines->group_count; i++)
      is_listed[lines->groups[i].holder] = true;
   for (uint32_t id = 0; id < profile->holder_count; id++) {
      if (!bytes[id] && !is_listed[id])
         continue;
      records[id] = append_object(list);
      put_text(records[id], "holder", profile->holders[id].name);
      put_text(records[id], "kind", holder_class_name(profile->holders[id].class));
      put_number(records[id], "bytes", bytes[id]);
   }
   for (uint32_t i = 0; !report->focus && i < lines->group_count; i++)
      add_line(document, records[lines->groups[i].holder], &lines->groups[i], known);

   size_t i;
   json_array_foreach(list, i, record) {
      static const char *const keys[] = {"makers", "states", "variants", "shaders"};
      for (size_t key = 0; key < ARRAY_SIZE(keys); key++)
         sort_by_bytes(document, json_object_get(record, keys[key]));
      json_object_set(
         record, "made_in",
         json_object_get(json_array_get(json_object_get(record, "makers"), 0), "function"));
   }
   sort_by_bytes(document, list);
   return list;
}

static const char *
text_of(const json_t *record, const char *key)
{
   return json_string_value(json_object_get(record, key));
}

/* "load_level (game.c:24)" */
static const char *
maker_phrase(const void *context, const json_t *maker)
{
   const char *location = text_of(maker, "location");
   if (!location)
      return text_of(maker, "function");

   char *place = FORMAT(context, "%s", path_base(location));
   char *line = strchr(place, ':'), *column = line ? strchr(line + 1, ':') : NULL;
   if (column)
      *column = '\0';
   return FORMAT(context, "%s (%s)", text_of(maker, "function"), place);
}

struct holder_table {
   struct table *table;
   uint64_t least_bytes; /* of a line under a holder */
   bool is_overview;
};

static void
add_child(const struct holder_table *view, struct table_row *parent, const json_t *item,
          const char *label)
{
   if (get_number(item, "bytes") < view->least_bytes)
      return;
   json_t *figures = memory_own_json(view->table, json_object());
   put_number(figures, "count", get_number(item, "count"));
   put_number(figures, "bytes", get_number(item, "bytes"));
   struct table_row *row = table_add_row(view->table, parent, figures);
   row->label = label;
   row->style = STYLE_FAINT;
}

static void
add_variants(const struct holder_table *view, struct table_row *row, const json_t *variants)
{
   json_t *sum = memory_own_json(view->table, json_object()), *item;
   size_t i;

   json_array_foreach(variants, i, item) {
      put_number(sum, "count", get_number(sum, "count") + get_number(item, "count"));
      put_number(sum, "bytes", get_number(sum, "bytes") + get_number(item, "bytes"));
      if (!view->is_overview || json_array_size(variants) == 1)
         add_child(view, row, item, FORMAT(view->table, "variants from %s", text_of(item, "call")));
   }
   if (view->is_overview && json_array_size(variants) > 1)
      add_child(view, row, sum, "variants");
}

/* Each line is a part of the holder's bytes, and lines of different sorts overlap. */
static void
add_children(const struct holder_table *view, struct table_row *row, const json_t *record)
{
   struct table *table = view->table;
   const json_t *makers = json_object_get(record, "makers"), *item;
   size_t i;

   json_array_foreach(json_object_get(record, "states"), i, item) {
      const int state = find_state(text_of(item, "state"));
      if (states[state].label)
         add_child(view, row, item, states[state].label);
   }
   add_variants(view, row, json_object_get(record, "variants"));
   json_array_foreach(json_object_get(record, "shaders"), i, item) {
      const char *file = text_of(item, "source_file");
      if (!view->is_overview || !i)
         add_child(view, row, item,
                   file ? FORMAT(table, "of %s", path_base(file))
                        : FORMAT(table, "of %s shader %.8s", text_of(item, "stage"),
                                 text_of(item, "source_hash")));
   }
   for (i = 0; !view->is_overview && json_array_size(makers) > 1 &&
               i < MIN(json_array_size(makers), TOP_MAKERS);
        i++)
      add_child(view, row, json_array_get(makers, i),
                FORMAT(table, "made in %s", maker_phrase(table, json_array_get(makers, i))));

   const json_t *part = json_object_get(record, "largest_part");
   const uint64_t least =
      table->whole / 100 * (view->is_overview ? LEAST_PERCENT_FOR_A_PATH : LEAST_PERCENT);
   if (part && get_number(part, "bytes") >= least) {
      const char *path = text_of(part, "held_by");
      notes_add(table, &row->notes, STYLE_FAINT,
                FORMAT(table, "%s from %s%s%s", words_size(table, get_number(part, "bytes")),
                       text_of(part, "site"), path && strstr(path, " <- ") ? "; held by " : "",
                       path && strstr(path, " <- ") ? path : ""));
   }
}

static void
add_holder(const struct holder_table *view, const json_t *record)
{
   const json_t *makers = json_object_get(record, "makers");
   json_t *shown = memory_own_json(view->table, json_copy((json_t *)record));

   if (json_array_size(makers))
      put_text(shown, "made_in",
               FORMAT(view->table, "%s%s", maker_phrase(view->table, json_array_get(makers, 0)),
                      json_array_size(makers) > 1 ? " and others" : ""));
   struct table_row *row = table_add_row(view->table, NULL, shown);
   row->minor = view->is_overview && get_number(record, "bytes") < view->least_bytes;
   if (!row->minor)
      add_children(view, row, record);
}

bool
holders_are_shown(const struct report *report)
{
   return report->profile->used_api && report->census->row_count && report->census->rows[0].holder;
}

void
view_holders(struct document *document)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, "holder"},
      {.type = COLUMN_COUNT, "count", "count", .dash_for_zero = true},
      {.type = COLUMN_BYTES, "bytes", "heap"},
      {.type = COLUMN_SHARE, "bytes", "share"},
      {.type = COLUMN_NAME, "made_in", "made in"},
      {0},
   };
   const struct report *report = document->report;
   if (report->profile->holder_count < 2 || report->census->from_ledger ||
       !report->census->has_rows)
      return;

   const bool is_shown = report->census == report->snapshot;
   const bool is_overview = document->is_brief && !(document->topics & TOPIC_HOLDERS);
   if (!is_shown)
      report = report_at(document, report, report->census);
   const json_t *records = put_holders(document, report), *record;
   struct table *table = document_table(
      document, "Holders",
      is_shown ? "Holder"
               : FORMAT(document, "Holder, in %s", snapshot_label(document, report->census)),
      columns);
   table->whole = report->bytes;
   table->snapshot = is_shown ? NULL : report->census;
   table->plain_numbers = false;
   table->page_only = is_overview && !holders_are_shown(report);
   table->rows.terminal_limit = is_overview ? TOP_HOLDERS : 0;

   const struct holder_table view = {table, is_overview ? report->bytes / 100 * LEAST_PERCENT : 1,
                                     is_overview};
   size_t i;
   json_array_foreach(records, i, record)
      add_holder(&view, record);
}
