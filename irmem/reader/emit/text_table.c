/* A table on a terminal: columns as wide as their cells, and narrowed to fit. */
#include "reader/emit/text.h"
#include "reader/model/memory.h"
#include "reader/model/names.h"
#include "reader/model/text.h"

#define GAP 2
#define INDENT 2
#define MOST_INDENTS 10
#define NOTE_INDENT 9
#define SHORT_NAME 32
#define NARROWEST_NAME 12

struct grid {
   struct terminal *terminal;
   const struct table *table;
   struct table_layout *layout;
   unsigned widths[TABLE_MAX_COLUMNS]; /* by the table's columns */
   unsigned excess;                    /* by which they are wider than the terminal */
};

/* A cell in at most `width` columns, or NULL. With no row, the heading. */
static const char *
fit_cell(const struct grid *grid, const struct table_row *row, unsigned index, unsigned width)
{
   const void *context = grid->layout;
   const struct column *column = &grid->table->columns[index];
   const char *text =
      row ? table_cell_text(context, grid->table, row, index) : table_heading(grid->table, index);
   if (!text || !row || column->heading)
      return text ? text_fit(context, column->type == COLUMN_SOURCE ? path_fit(text, width) : text,
                             width)
                  : NULL;

   unsigned indent = MIN(INDENT * MIN(row->depth, MOST_INDENTS), width / 2);
   text = site_fit(context, text, row->location, width - indent);
   return text_fit(context, FORMAT(context, "%*s%s", (int)indent, "", text), width);
}

static unsigned
widest_cell(const struct grid *grid, unsigned column, bool without_folders)
{
   unsigned width = text_width(table_heading(grid->table, column));
   for (uint32_t i = 0; i < grid->layout->row_count; i++) {
      const char *cell = fit_cell(grid, &grid->layout->rows[i], column, UINT_MAX);
      if (cell)
         width = MAX(width, text_width(without_folders ? path_fit(cell, 0) : cell));
   }
   return width;
}

/* Narrows the columns of paths or those of names as far as needed, down to `least`, or with 0 to a
 * file's name. */
static void
narrow(struct grid *grid, bool paths, unsigned least)
{
   for (unsigned i = 0; grid->excess && i < grid->layout->column_count; i++) {
      unsigned column = grid->layout->columns[i];
      enum column_type type = grid->table->columns[column].type;
      if (paths ? type != COLUMN_SOURCE : type != COLUMN_NAME && type != COLUMN_CODE)
         continue;
      unsigned limit = least ? least : widest_cell(grid, column, true);
      unsigned cut = MIN(grid->excess, MAX(grid->widths[column], limit) - limit);
      grid->widths[column] -= cut;
      grid->excess -= cut;
   }
}

static void
choose_widths(struct grid *grid)
{
   unsigned total = 0, room = grid->terminal->width + GAP;
   for (unsigned i = 0; i < grid->layout->column_count; i++) {
      unsigned column = grid->layout->columns[i];
      grid->widths[column] = widest_cell(grid, column, false);
      total += grid->widths[column] + GAP;
   }
   grid->excess = MAX(total, room) - room;
   narrow(grid, true, 0);
   narrow(grid, false, SHORT_NAME);
   narrow(grid, true, NARROWEST_NAME);
   narrow(grid, false, NARROWEST_NAME);
}

static enum style
cell_style(const struct column *column, const struct table_row *row, const char *text)
{
   if (!row || !column->heading)
      return row ? row->style : STYLE_BOLD;
   if (column->type == COLUMN_CHANGE)
      return *text == '+' ? STYLE_RED : *text == '-' ? STYLE_GREEN : STYLE_PLAIN;
   return column->type == COLUMN_SOURCE ? STYLE_FAINT : STYLE_PLAIN;
}

/* With no row, the headings. */
static void
write_row(const struct grid *grid, const struct table_row *row)
{
   unsigned start = 0, written = 0;
   for (unsigned i = 0; i < grid->layout->column_count; i++) {
      unsigned index = grid->layout->columns[i], width = grid->widths[index];
      const struct column *column = &grid->table->columns[index];
      const char *text = fit_cell(grid, row, index, width);
      if (text && *text) {
         bool on_the_right = column->type >= COLUMN_COUNT && column->type != COLUMN_BAR;
         unsigned at = on_the_right ? start + width - text_width(text) : start;
         fprintf(grid->terminal->file, "%*s", (int)(at - written), "");
         terminal_put(grid->terminal, cell_style(column, row, text), text);
         written = at + text_width(text);
      }
      start += width + GAP;
   }
   fputc('\n', grid->terminal->file);
}

static void
write_notes(struct terminal *terminal, const struct notes *notes, unsigned indent)
{
   for (uint32_t i = 0; i < notes->count; i++)
      terminal_wrap(terminal, notes->items[i].style, indent,
                    indent && notes->items[i].style == STYLE_FAINT ? INDENT : 0,
                    notes->items[i].text);
}

void
text_write_table(struct terminal *terminal, const struct table *table)
{
   if (!table->rows.count || table->page_only)
      return;
   struct grid grid = {terminal, table, .layout = table_lay_out(table, terminal->width, 0)};
   choose_widths(&grid);
   fputc('\n', terminal->file);
   write_row(&grid, NULL);
   for (uint32_t i = 0; i < grid.layout->row_count; i++) {
      write_row(&grid, &grid.layout->rows[i]);
      write_notes(terminal, &grid.layout->rows[i].notes, NOTE_INDENT);
   }
   write_notes(terminal, &table->notes, 0);
   talloc_free(grid.layout);
}
