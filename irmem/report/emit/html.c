/* --format html: one page that works offline. Its sources are in report/page/. */
#include "report/emit/html.h"

#include <string.h>

#include "model/embed.h"
#include "model/memory.h"
#include "report/document.h"
#include "report/emit/formats.h"

/* A table has at most this many rows at each level, and fewer until it fits its share of the page.
 */
#define MAX_ROWS 300
#define MAX_DETAIL_ROWS 12
#define MAX_TABLE_BYTES 130000
#define MAX_SENTENCES 150

EMBED_TEXT(html_page, HTML_PAGE_PATH);

static const char data_mark[] = "@DATA@";
static const char *const style_names[] = {"plain",  "bold",  "faint", "red",
                                          "yellow", "green", "cyan"};

static json_t *pack_table(const struct table *table, uint32_t limit, uint32_t detail_limit);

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
         uint32_t detail_limit)
{
   json_t *cells = json_array();
   for (unsigned i = 0; i < layout->column_count; i++) {
      const struct cell *cell = &row->cells[layout->columns[i]];
      const char *text = table_cell_text(layout, table, row, layout->columns[i]);
      bool is_figure = cell->known && table->columns[layout->columns[i]].type >= COLUMN_COUNT;
      json_t *value =
         is_figure ? json_integer(cell->number) : html_text(cell->text != text ? cell->text : NULL);
      json_array_append_new(cells, json_pack("[oo*]", html_text(text ? text : ""), value));
   }
   return json_pack("{so si ss* so* so* so* so*}", "cells", cells, "depth", row->depth, "style",
                    row->style ? style_names[row->style] : NULL, "pinned",
                    row->pinned ? json_true() : NULL, "source", html_text(row->location), "notes",
                    pack_notes(&row->notes), "details",
                    row->details ? pack_table(row->details, detail_limit, 0) : NULL);
}

static json_t *
pack_table(const struct table *table, uint32_t limit, uint32_t detail_limit)
{
   static const char *const type_names[] = {
      [COLUMN_NAME] = "name",     [COLUMN_CODE] = "name",     [COLUMN_TEXT] = "text",
      [COLUMN_SOURCE] = "source", [COLUMN_COUNT] = "count",   [COLUMN_BYTES] = "size",
      [COLUMN_CHANGE] = "change", [COLUMN_GROWTH] = "growth", [COLUMN_SHARE] = "share",
   };
   struct table_layout *layout = table_lay_out(table, PAGE_WIDTH, limit);
   json_t *columns = json_array(), *rows = json_array();
   for (unsigned i = 0; i < layout->column_count; i++) {
      const struct column *column = &table->columns[layout->columns[i]];
      json_array_append_new(columns, json_pack("{ss so ss}", "key", column->key, "heading",
                                               html_text(table_heading(table, layout->columns[i])),
                                               "type", type_names[column->type]));
   }
   for (uint32_t i = 0; i < layout->row_count; i++)
      json_array_append_new(rows, pack_row(table, layout, &layout->rows[i], detail_limit));
   talloc_free(layout);
   return json_pack("{ss* so so so*}", "title", table->title, "columns", columns, "rows", rows,
                    "notes", pack_notes(&table->notes));
}

static json_t *
pack_table_to_fit(const struct table *table)
{
   for (uint32_t limit = MAX_ROWS;; limit /= 2) {
      json_t *packed = pack_table(table, limit, MAX_DETAIL_ROWS * limit / MAX_ROWS);
      if (!limit || html_dump(packed, NULL) <= MAX_TABLE_BYTES)
         return packed;
      json_decref(packed);
   }
}

static json_t *
pack_section(const struct document *document, enum section section)
{
   json_t *sentences = json_array(), *tables = json_array();
   for (const struct block *block = document->blocks;
        block < document->blocks + document->block_count; block++) {
      size_t count = json_array_size(sentences);
      if (block->section != section || block->kind == BLOCK_TITLE || block->kind == BLOCK_HEADING)
         continue;
      if (block->table && block->table->rows.count)
         json_array_append_new(tables, pack_table_to_fit(block->table));
      if (block->text && count <= MAX_SENTENCES)
         json_array_append_new(
            sentences,
            json_pack(
               "[so]", style_names[block->style],
               html_text(count < MAX_SENTENCES ? block->text : "More are in the text report.")));
   }
   return json_pack("{so so}", "sentences", sentences, "tables", tables);
}

static void
write_html(const struct report *report, FILE *file)
{
   const struct profile *profile = report->profile;
   struct document *document = document_build(report, TOPICS_WHOLE);
   json_t *data = memory_own_json(document, json_object());
   json_object_set_new(data, "title",
                       html_text(profile->command ? profile->command : profile->path));
   json_object_set_new(data, "file", html_text(profile->path));
   json_object_set_new(data, "compiler", html_text(profile->compiler));
   json_object_set_new(data, "compiler_commit", html_text(profile->compiler_commit));
   json_object_set_new(data, "is_diff", json_boolean(report->base));
   json_object_set_new(data, "counts_blocks", json_boolean(report->snapshot->counts_blocks));
   json_object_set_new(data, "bytes", json_integer((json_int_t)report->bytes));
   json_object_set_new(data, "head", pack_section(document, SECTION_HEAD));
   json_object_set_new(data, "findings", pack_section(document, SECTION_FINDINGS));
   json_object_set_new(data, "totals", pack_section(document, SECTION_TOTALS));
   json_object_set_new(data, "unchecked", pack_section(document, SECTION_UNCHECKED));
   json_object_set_new(data, "timeline", html_timeline(document, report));
   json_object_set_new(data, "graphs", html_graphs(document, report));

   const char *mark = strstr(html_page, data_mark);
   fwrite(html_page, 1, (size_t)(mark - html_page), file);
   html_dump(data, file);
   fputs(mark + strlen(data_mark), file);
   talloc_free(document);
}

static const char *
refuse_html(bool is_diff)
{
   (void)is_diff;
   return html_page[0] ? NULL
                       : "this irmem-report was built without the HTML page, which needs npm";
}

const struct format html_format = {
   .name = "html",
   .summary = "one page that works offline",
   .write = write_html,
   .signature = "^<!DOCTYPE html>.*<title>irmem</title>",
   .refusal = refuse_html,
};
