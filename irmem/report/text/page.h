/* Lines and paragraphs that fit a terminal. */
#ifndef IRMEM_REPORT_TEXT_PAGE_H
#define IRMEM_REPORT_TEXT_PAGE_H

#include <stdbool.h>
#include <stdio.h>

/* A talloc context, for all that is made while writing it. */
struct page {
   FILE *file;
   unsigned width;
   bool colour;
};

enum style {
   STYLE_PLAIN,
   STYLE_BOLD,
   STYLE_FAINT,
   STYLE_RED,
   STYLE_YELLOW,
   STYLE_GREEN,
   STYLE_CYAN,
};

/* A page is at least 60 columns wide. */
struct page *page_create(FILE *file, unsigned width, bool colour);

/* Writes `text` with no line end. */
void page_put(struct page *page, enum style style, const char *text);

/* Writes `text` wrapped at spaces. Lines after the first are indented by `hang` more. A word that
 * is too long for a line stays whole. */
void page_wrap(struct page *page, enum style style, unsigned indent, unsigned hang,
               const char *text);

/* A paragraph at the left margin. */
void page_say(struct page *page, enum style style, const char *format, ...)
   __attribute__((format(printf, 3, 4)));

void page_gap(struct page *page);

/* In columns, taking each character as one. */
unsigned text_width(const char *text);

/* Cuts the end off, and marks the cut with "...". */
const char *text_fit(const void *context, const char *text, unsigned width);

/* Drops leading folders from "path:line" until it fits, or none is left. */
const char *path_fit(const char *location, unsigned width);

/* "function (location)" in `width` columns or little more. The location may be NULL. */
const char *site_fit(const void *context, const char *function, const char *location,
                     unsigned width);

#endif
