/* Lines and paragraphs that fit a terminal. */
#ifndef IRMEM_READER_EMIT_TERMINAL_H
#define IRMEM_READER_EMIT_TERMINAL_H

#include <stdio.h>

#include "reader/model/text.h"
#include "reader/views/table.h"

/* A talloc context, for all that is made while writing to it. */
struct terminal {
   FILE *file;
   unsigned width;
   bool colour;
};

/* Writes `text` with no line end. */
void terminal_put(struct terminal *terminal, enum style style, const char *text);

/* Writes `text` wrapped at spaces. Lines after the first are indented by `hang` more. A word that
 * is too long for a line stays whole. */
void terminal_wrap(struct terminal *terminal, enum style style, unsigned indent, unsigned hang,
                   const char *text);

/* "function (location)" in `width` columns or little more. The location may be NULL. */
const char *site_fit(const void *context, const char *function, const char *location,
                     unsigned width);

#endif
