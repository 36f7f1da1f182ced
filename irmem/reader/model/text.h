/* Text from a file, made safe to print and kept once. */
#ifndef IRMEM_READER_MODEL_TEXT_H
#define IRMEM_READER_MODEL_TEXT_H

#include <stddef.h>

/* A copy that is valid UTF-8 and cannot drive a terminal: control characters, bidirectional
 * overrides and stray bytes become '?'. */
char *text_clean(const void *context, const char *text);

/* The same for source code, which keeps its tabs and has its lines end in LF. */
char *text_clean_lines(const void *context, const char *text);

/* In columns, taking each character as one. */
unsigned text_width(const char *text);

/* The number of bytes in the first `width` characters. */
size_t text_prefix_length(const char *text, unsigned width);

/* Cuts the end off, and marks the cut with "...". */
const char *text_fit(const void *context, const char *text, unsigned width);

struct text_pool;

struct text_pool *text_pool_create(const void *context);

/* The pool's one cleaned copy of `text`, so that equal texts are equal pointers. */
const char *text_pool_add(struct text_pool *pool, const char *text, size_t length);

#endif
