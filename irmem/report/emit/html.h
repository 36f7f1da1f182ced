/* The data behind the page, which page/data.js describes. Each part has a bounded size, so that the
 * page has one too. Every result is a new reference; `context` takes the scratch memory. */
#ifndef IRMEM_REPORT_EMIT_HTML_H
#define IRMEM_REPORT_EMIT_HTML_H

#include <jansson.h>

#include "report/report.h"

json_t *html_graphs(const void *context, const struct report *report);

/* NULL if there is no course of time to draw. */
json_t *html_timeline(const void *context, const struct report *report);

/* A string, with the end of a very long one replaced by an ellipsis. NULL for NULL. */
json_t *html_text(const char *text);

/* Writes `value` so that it can stand in a script element, and returns its size there. With a NULL
 * `file` it only measures. */
size_t html_dump(const json_t *value, FILE *file);

#endif
