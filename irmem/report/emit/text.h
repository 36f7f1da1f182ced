/* The parts of the text report that have a layout of their own. */
#ifndef IRMEM_REPORT_EMIT_TEXT_H
#define IRMEM_REPORT_EMIT_TEXT_H

#include "report/emit/terminal.h"
#include "report/report.h"

/* These start with a blank line, or write nothing if there is nothing to show. */
void text_write_table(struct terminal *terminal, const struct table *table);
void text_write_chart(struct terminal *terminal, const struct report *report);

/* The tree that --by asks for, or else the one by site. */
void text_write_tree(struct terminal *terminal, const struct report *report);

#endif
