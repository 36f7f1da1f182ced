/* Columns as wide as their cells, narrowed to fit the page. */
#ifndef IRMEM_REPORT_TEXT_TABLE_H
#define IRMEM_REPORT_TEXT_TABLE_H

#include "report/text/page.h"

#define TABLE_MAX_COLUMNS 8

struct table;

/* `layout` has a letter for each column:
 *
 *    l  text on the left
 *    r  a figure on the right
 *    n  a name, which is cut to fit
 *    p  a path, which loses its leading folders before any name is cut
 *
 * A heading for each column follows. A column whose heading is NULL is left out. */
struct table *table_create(struct page *page, const char *layout, ...);

/* A cell for each column. They must last until the table is written. NULL is an empty cell. */
void table_row(struct table *table, ...);

/* Styles one cell of the last row. */
void table_style(struct table *table, unsigned column, enum style style);

/* An indented paragraph under the last row. */
void table_note(struct table *table, enum style style, const char *text);

/* Writes a gap, the headings and the rows, or nothing if there are no rows. Frees the table. */
void table_write(struct table *table);

#endif
