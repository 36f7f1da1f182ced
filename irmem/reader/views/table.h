/* A table with typed columns, which a view fills and each emitter prints.
 *
 * A row is made from a record of the JSON report, and a column names one of its keys. So a table
 * can show no figure that the JSON lacks, and every emitter spells a figure in the same way. */
#ifndef IRMEM_READER_VIEWS_TABLE_H
#define IRMEM_READER_VIEWS_TABLE_H

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#define TABLE_MAX_COLUMNS 12

/* The width of the HTML page, which is more than that of any terminal. */
#define PAGE_WIDTH UINT_MAX

enum style {
   STYLE_PLAIN,
   STYLE_BOLD,
   STYLE_FAINT,
   STYLE_RED,
   STYLE_YELLOW,
   STYLE_GREEN,
   STYLE_CYAN,
};

enum column_type {
   COLUMN_NAME,   /* text that may be cut to fit */
   COLUMN_CODE,   /* a function's name, shown without its parameters */
   COLUMN_TEXT,   /* text that stays whole */
   COLUMN_SOURCE, /* "file:line" */
   COLUMN_COUNT,  /* this and the later types are figures */
   COLUMN_BYTES,
   COLUMN_CHANGE, /* of bytes */
   COLUMN_GROWTH, /* in percent; its key names an object with `before` and `after` */
   COLUMN_SHARE,  /* bytes as a share of the table's `whole` */
   COLUMN_BAR,    /* the same as a bar, on a terminal only */
};

/* A column in which no row has anything to show is left out. */
struct column {
   enum column_type type;
   const char *key;     /* "a.b" looks inside the object "a" */
   const char *heading; /* NULL makes this the column of labels, under the table's heading */
   const char *absent;  /* shown for a record that lacks the key */
   bool dash_for_zero;
   bool is_name;       /* a number that names its row, so it is written as a user would type it */
   bool is_maximum;    /* so a remainder takes the largest value and not the sum */
   unsigned min_width; /* of the output, for the column to be shown; may be PAGE_WIDTH */
};

struct cell {
   bool known;
   int64_t number, before; /* `before` is for COLUMN_GROWTH */
   const char *text;
};

/* Sentences under a row or a table. */
struct notes {
   struct note {
      enum style style;
      const char *text;
   } * items;
   uint32_t count;
};

/* Rows past the limit fold into a remainder, which sums their figures. */
struct table_rows {
   struct table_row **items;
   uint32_t count;
   uint32_t terminal_limit; /* 0 for none */
};

struct table_row {
   const json_t *record; /* or NULL */
   struct cell *cells;
   const char *label;    /* in place of the record's text in the column of labels */
   const char *location; /* of the code that the label names, or NULL */
   enum style style;     /* of the label */
   bool plain_numbers;   /* its bytes are written as counts are */
   bool minor;           /* on a terminal, it always folds */
   bool major;           /* it never folds, and keeps its place */
   bool pinned;          /* never folds, follows the remainder, and does not indent its children */
   uint64_t rank;        /* for table_sort() */
   uint32_t position;    /* among its siblings, when it was added */
   unsigned depth;       /* set by table_lay_out() */
   struct notes notes;
   uint32_t kept_notes; /* how many of them even the shortest report has */
   struct table_rows children;
   struct table *details; /* which the page opens under the row, or NULL */
};

/* A talloc context. */
struct table {
   const char *title;   /* of its tab on the page */
   const char *heading; /* of the column of labels */
   struct column columns[TABLE_MAX_COLUMNS];
   unsigned column_count;
   struct table_rows rows;
   struct notes notes;

   const struct snapshot *snapshot; /* that its rows are of, if that is not the report's */
   uint64_t whole;
   bool plain_numbers; /* for each row that is added */
   bool no_sums;       /* its rows do not add up, so a remainder has no figures */
   bool page_only;
   bool keeps_rows;              /* it is short, and the default report never cuts it further */
   const char *remainder_suffix; /* follows "12 more", or NULL */
};

/* `columns` ends with one that has no key. */
void table_add_columns(struct table *table, const struct column *columns);

/* Adds a row at the top level, or under `parent`. `record` may be NULL, and must outlive the table.
 */
struct table_row *table_add_row(struct table *table, struct table_row *parent,
                                const json_t *record);

/* Puts the highest rank first, and keeps the order of equals. */
void table_sort(struct table_rows *rows);

/* Does nothing for a NULL text. */
void notes_add(const void *context, struct notes *notes, enum style style, const char *text);

/* What to print of a table, as a talloc context. */
struct table_layout {
   unsigned columns[TABLE_MAX_COLUMNS], column_count; /* those that are shown */
   struct table_row *rows; /* each followed by its children, with remainders in their places */
   uint32_t row_count;
};

/* `page_limit` takes the place of each terminal_limit if the width is PAGE_WIDTH. */
struct table_layout *table_lay_out(const struct table *table, unsigned width, uint32_t page_limit);

const char *table_heading(const struct table *table, unsigned column);

/* A cell as people read it, or NULL if it is empty. */
const char *table_cell_text(const void *context, const struct table *table,
                            const struct table_row *row, unsigned column);

#endif
