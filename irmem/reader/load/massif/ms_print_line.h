/* The lines of ms_print's report, as they look after a mail program has had them: quoted, wrapped,
 * with runs of spaces collapsed, and with prose in between.
 */
#ifndef IRMEM_READER_LOAD_MASSIF_MS_PRINT_LINE_H
#define IRMEM_READER_LOAD_MASSIF_MS_PRINT_LINE_H

#include "reader/load/input.h"

enum ms_print_kind {
   MS_PRINT_BLANK,
   MS_PRINT_TEXT,     /* the preamble, the graph, a table's head, or prose */
   MS_PRINT_ROW,      /* 48  221,424  1,699  1,516  183  0 */
   MS_PRINT_ROOT,     /* 89.19% (1,516B) LABEL */
   MS_PRINT_NODE,     /* | ->71.77% (1,220B) LABEL */
   MS_PRINT_SPACER,   /* | | */
   MS_PRINT_ELLIPSIS, /* | [...] */
   MS_PRINT_BROKEN,   /* starts as a node does, and does not go on like one */
};

struct ms_print_line {
   enum ms_print_kind kind;
   unsigned quotes;  /* how deeply it is quoted */
   unsigned bars;    /* of a node or spacer */
   const char *text; /* the label of a root or node; otherwise the line without its quoting */
   bool unfinished;  /* the rest may be on the next line, or lost */

   uint64_t bytes; /* of a root or node, or a row's useful heap */
   uint64_t index, overhead_bytes, stack_bytes;
   double time;
};

/* Takes one line apart, tidying it in place. */
struct ms_print_line ms_print_line_parse(char *text);

/* The next line, with the pieces of a wrapped one joined in `*buffer`, a talloc string. It lasts
 * until the next call. False at the end of the input. */
bool ms_print_line_next(struct input *input, char **buffer, struct ms_print_line *line);

#endif
