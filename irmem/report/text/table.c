#include "report/text/table.h"

#include <stdarg.h>
#include <string.h>

#include "model/memory.h"

#define GAP 2
#define NOTE_INDENT 9
#define SHORT_NAME 32
#define NARROWEST_NAME 12

struct line {
   const char *cells[TABLE_MAX_COLUMNS];
   enum style styles[TABLE_MAX_COLUMNS];
   bool is_note; /* its first cell is a paragraph */
};

struct table {
   struct page *page;
   const char *layout;
   unsigned column_count;
   unsigned widths[TABLE_MAX_COLUMNS];
   unsigned excess;    /* by which the columns are wider than the page */
   struct line *lines; /* the first has the headings */
   uint32_t line_count;
};

static void
add_line(struct table *table, va_list cells)
{
   struct line *line = APPEND(table, table->lines, table->line_count);
   for (unsigned i = 0; i < table->column_count; i++)
      line->cells[i] = va_arg(cells, const char *);
}

struct table *
table_create(struct page *page, const char *layout, ...)
{
   struct table *table = NEW(page, struct table);
   table->page = page;
   table->layout = layout;
   table->column_count = (unsigned)strlen(layout);

   va_list headings;
   va_start(headings, layout);
   add_line(table, headings);
   va_end(headings);
   for (unsigned i = 0; i < table->column_count; i++)
      table_style(table, i, STYLE_BOLD);
   return table;
}

void
table_row(struct table *table, ...)
{
   va_list cells;
   va_start(cells, table);
   add_line(table, cells);
   va_end(cells);
}

void
table_style(struct table *table, unsigned column, enum style style)
{
   table->lines[table->line_count - 1].styles[column] = style;
}

void
table_note(struct table *table, enum style style, const char *text)
{
   *APPEND(table, table->lines, table->line_count) =
      (struct line){.cells = {text}, .styles = {style}, .is_note = true};
}

static bool
is_shown(const struct table *table, unsigned column)
{
   return table->lines[0].cells[column];
}

static unsigned
widest_cell(const struct table *table, unsigned column, bool without_folders)
{
   unsigned width = 0;
   for (uint32_t i = 0; i < table->line_count; i++) {
      const char *cell = table->lines[i].is_note ? NULL : table->lines[i].cells[column];
      if (cell)
         width = MAX(width, text_width(without_folders ? path_fit(cell, 0) : cell));
   }
   return width;
}

/* Narrows the columns of one kind as far as needed, down to `least`, or with 0 to a file's name. */
static void
narrow(struct table *table, char kind, unsigned least)
{
   for (unsigned i = 0; i < table->column_count; i++) {
      if (table->layout[i] != kind || !is_shown(table, i))
         continue;
      unsigned limit = least ? least : widest_cell(table, i, true);
      unsigned cut = MIN(table->excess, MAX(table->widths[i], limit) - limit);
      table->widths[i] -= cut;
      table->excess -= cut;
   }
}

static void
choose_widths(struct table *table)
{
   unsigned total = 0, room = table->page->width + GAP;
   for (unsigned i = 0; i < table->column_count; i++) {
      table->widths[i] = widest_cell(table, i, false);
      total += is_shown(table, i) ? table->widths[i] + GAP : 0;
   }
   table->excess = MAX(total, room) - room;
   narrow(table, 'p', 0);
   narrow(table, 'n', SHORT_NAME);
   narrow(table, 'p', NARROWEST_NAME);
   narrow(table, 'n', NARROWEST_NAME);
}

static void
write_line(const struct table *table, const struct line *line)
{
   struct page *page = table->page;
   if (line->is_note) {
      page_wrap(page, line->styles[0], NOTE_INDENT, 0, line->cells[0]);
      return;
   }

   unsigned start = 0, written = 0;
   for (unsigned i = 0; i < table->column_count; i++) {
      if (!is_shown(table, i))
         continue;
      const char *cell = line->cells[i];
      unsigned width = table->widths[i];
      if (cell && *cell) {
         cell = text_fit(table, table->layout[i] == 'p' ? path_fit(cell, width) : cell, width);
         unsigned at = table->layout[i] == 'r' ? start + width - text_width(cell) : start;
         fprintf(page->file, "%*s", (int)(at - written), "");
         page_put(page, line->styles[i], cell);
         written = at + text_width(cell);
      }
      start += width + GAP;
   }
   fputc('\n', page->file);
}

void
table_write(struct table *table)
{
   if (table->line_count > 1) {
      choose_widths(table);
      page_gap(table->page);
      for (uint32_t i = 0; i < table->line_count; i++)
         write_line(table, &table->lines[i]);
   }
   talloc_free(table);
}
