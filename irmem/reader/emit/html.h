/* The data behind the page, which page/data.js describes. Each part has a bounded size, so that the
 * page has one too. Every JSON result is a new reference; `context` takes the scratch memory. */
#ifndef IRMEM_READER_EMIT_HTML_H
#define IRMEM_READER_EMIT_HTML_H

#include <jansson.h>
#include <stdio.h>

#include "reader/views/document.h"

/* Something that the page can break down: a moment, a metric of the run, a compile or a finding. */
struct html_heap {
   const char *id;   /* in the page's address */
   const char *kind; /* which of those four it is */
   const char *title;
   const char *options; /* that give irmem-report the same rows, or NULL */
   const struct report *report;
};

/* The first is the report's own. */
struct html_heaps {
   struct html_heap *items;
   uint32_t count;
};

struct html_heaps html_choose_heaps(const void *context, const struct report *report);

/* These give NULL if the page has no such heap. */
const struct html_heap *html_heap_of(const struct html_heaps *heaps,
                                     const struct snapshot *snapshot);
const struct html_heap *html_heap_named(const struct html_heaps *heaps, const char *id);

/* The heaps' rows, with their stacks and labels. It is compressed, and small rows lose detail until
 * it fits `room`. */
json_t *html_rows(const void *context, const struct html_heaps *heaps, size_t room);

/* The sentences and tables of one section. A row leads to the heap that holds its bytes. */
json_t *html_section(const struct document *document, const struct html_heaps *heaps,
                     enum section section);

/* NULL if none of the heaps has the row's bytes. */
json_t *html_link(const struct html_heaps *heaps, const struct table *table,
                  const struct table_row *row);

/* NULL if there is no course of time to draw. */
json_t *html_timeline(const void *context, const struct html_heaps *heaps);
json_t *html_process(const struct process *process);

/* NULL unless the report is a diff of runs that share some compiles. */
json_t *html_compiles(const void *context, const struct html_heaps *heaps);

/* From each source file that is in Mesa's repository to its path there. */
json_t *html_mesa_files(const void *context, const struct profile *profile);

/* A string, with the end of a very long one replaced by an ellipsis. NULL for NULL. */
json_t *html_text(const char *text);

/* `value` as JSON, compressed by zlib and then in base64. NULL if the JSON is over `max_bytes`. */
json_t *html_compress(const json_t *value, size_t max_bytes);

/* Writes `value` so that it can stand in a script element, and returns its size there. With a NULL
 * `file` it only measures. */
size_t html_dump(const json_t *value, FILE *file);

#endif
