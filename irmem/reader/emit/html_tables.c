/* The page's sentences and tables, which are those of the text report with more rows. */
#include "reader/emit/html.h"

/* A table has at most this many rows at each level, and fewer until it fits its share of the page.
 */
#define MAX_ROWS 300
#define MAX_DETAIL_ROWS 12
#define MAX_TABLE_BYTES 130000
#define MAX_SENTENCES 150

/* So that sorting by any column starts right, its largest rows never fold. */
#define MAX_LEADERS 20

static const char *const style_names[] = {"plain",  "bold",  "faint", "red",
                                          "yellow", "green", "cyan"};

struct request {
   const struct html_heaps *heaps; /* NULL for no links */
   uint32_t limit, detail_limit;
};

static json_t *pack_table(const struct table *table, struct request request);

static json_t *
pack_notes(const struct notes *notes)
{
   json_t *list = notes->count ? json_array() : NULL;
   for (uint32_t i = 0; i < notes->count; i++)
      json_array_append_new(list, json_pack("[so]", style_names[notes->items[i].style],
                                            html_text(notes->items[i].text)));
   return list;
}

static json_t *
pack_row(const struct table *table, const struct table_layout *layout, const struct table_row *row,
         struct request request)
{
   struct request details = {.limit = request.detail_limit};
   json_t *cells = json_array();
   for (unsigned i = 0; i < layout->column_count; i++) {
      const struct cell *cell = &row->cells[layout->columns[i]];
      const char *text = table_cell_text(layout, table, row, layout->columns[i]);
      bool is_figure = cell->known && table->columns[layout->columns[i]].type >= COLUMN_COUNT;
      json_t *value =
         is_figure ? json_integer(cell->number) : html_text(cell->text != text ? cell->text : NULL);
      json_array_append_new(cells, json_pack("[oo*]", html_text(text ? text : ""), value));
   }
   return json_pack("{so si ss* so* so* so* so* so*}", "cells", cells, "depth", row->depth, "style",
                    row->style ? style_names[row->style] : NULL, "pinned",
                    row->pinned ? json_true() : NULL, "source", html_text(row->location), "notes",
                    pack_notes(&row->notes), "details",
                    row->details ? pack_table(row->details, details) : NULL, "link",
                    request.heaps ? html_link(request.heaps, table, row) : NULL);
}

/* Marks the `count` rows that are largest in a column. */
static void
mark_leaders(const struct table_rows *rows, unsigned column, uint32_t count, bool *kept)
{
   bool *taken = NEW_ARRAY(NULL, bool, rows->count);
   while (count--) {
      uint32_t best = rows->count;
      for (uint32_t i = 0; i < rows->count; i++) {
         if (!taken[i] && (best == rows->count || rows->items[i]->cells[column].number >
                                                     rows->items[best]->cells[column].number))
            best = i;
      }
      if (best < rows->count)
         taken[best] = kept[best] = true;
   }
   talloc_free(taken);
}

/* Reorders rows, and their children, so that each column's leaders are within the limit. */
static void
keep_leaders(const struct table *table, struct table_rows *rows, uint32_t limit, uint32_t leaders)
{
   for (uint32_t i = 0; i < rows->count; i++)
      keep_leaders(table, &rows->items[i]->children, limit, leaders);
   if (rows->count <= limit)
      return;

   bool *kept = NEW_ARRAY(NULL, bool, rows->count);
   for (unsigned column = 0; column < table->column_count; column++) {
      if (table->columns[column].type >= COLUMN_COUNT)
         mark_leaders(rows, column, leaders, kept);
   }
   uint32_t room = limit;
   for (uint32_t i = 0; i < rows->count; i++)
      room -= kept[i];
   for (uint32_t i = 0; i < rows->count; i++) {
      bool fills_room = !kept[i] && room;
      room -= fills_room;
      rows->items[i]->rank = kept[i] || fills_room;
      rows->items[i]->position = i;
   }
   table_sort(rows);
   talloc_free(kept);
}

static json_t *
pack_table(const struct table *table, struct request request)
{
   static const char *const type_names[] = {
      [COLUMN_NAME] = "name",     [COLUMN_CODE] = "name",     [COLUMN_TEXT] = "text",
      [COLUMN_SOURCE] = "source", [COLUMN_COUNT] = "count",   [COLUMN_BYTES] = "size",
      [COLUMN_CHANGE] = "change", [COLUMN_GROWTH] = "growth", [COLUMN_SHARE] = "share",
   };
   struct table_layout *layout = table_lay_out(table, PAGE_WIDTH, request.limit);
   json_t *columns = json_array(), *rows = json_array();
   for (unsigned i = 0; i < layout->column_count; i++) {
      const struct column *column = &table->columns[layout->columns[i]];
      json_array_append_new(columns, json_pack("{ss so ss}", "key", column->key, "heading",
                                               html_text(table_heading(table, layout->columns[i])),
                                               "type", type_names[column->type]));
   }
   for (uint32_t i = 0; i < layout->row_count; i++)
      json_array_append_new(rows, pack_row(table, layout, &layout->rows[i], request));
   talloc_free(layout);
   return json_pack("{ss* so so so*}", "title", table->title, "columns", columns, "rows", rows,
                    "notes", pack_notes(&table->notes));
}

static json_t *
pack_table_to_fit(struct table *table, const struct html_heaps *heaps)
{
   for (uint32_t limit = MAX_ROWS;; limit /= 2) {
      uint32_t leaders = MIN(MAX_LEADERS, limit / table->column_count);
      keep_leaders(table, &table->rows, limit, leaders);
      json_t *packed =
         pack_table(table, (struct request){heaps, limit, MAX_DETAIL_ROWS * limit / MAX_ROWS});
      json_object_set_new(packed, "leaders", json_integer(leaders));
      if (!limit || html_dump(packed, NULL) <= MAX_TABLE_BYTES)
         return packed;
      json_decref(packed);
   }
}

json_t *
html_section(const struct document *document, const struct html_heaps *heaps, enum section section)
{
   json_t *sentences = json_array(), *tables = json_array();
   for (const struct document_block *block = document->blocks;
        block < document->blocks + document->block_count; block++) {
      size_t count = json_array_size(sentences);
      if (block->section != section || block->kind == BLOCK_TITLE || block->kind == BLOCK_HEADING)
         continue;
      if (block->table && block->table->rows.count)
         json_array_append_new(tables, pack_table_to_fit(block->table, heaps));
      if (block->text && count <= MAX_SENTENCES)
         json_array_append_new(
            sentences,
            json_pack(
               "[so]", style_names[block->style],
               html_text(count < MAX_SENTENCES ? block->text : "More are in the text report.")));
   }
   return json_pack("{so so}", "sentences", sentences, "tables", tables);
}
