/* The parts of the text report that have a layout of their own. */
#ifndef IRMEM_READER_EMIT_TEXT_H
#define IRMEM_READER_EMIT_TEXT_H

#include "reader/emit/terminal.h"
#include "reader/views/document.h"

/* The views of any of these, from enum topic, as the text report has them. */
void text_write_topics(const struct report *report, unsigned topics, FILE *file);

void text_write_document(const struct document *document, struct terminal settings);

/* Drops the least important parts of the document until it takes 80 lines of that terminal. */
void text_fit_screens(struct document *document, struct terminal terminal);

/* These start with a blank line, or write nothing if there is nothing to show. */
void text_write_table(struct terminal *terminal, const struct table *table);
void text_write_chart(struct terminal *terminal, const struct report *report);

/* The tree that --by asks for, or else the one by site. */
void text_write_tree(struct terminal *terminal, const struct report *report);

#endif
