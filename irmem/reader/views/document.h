/* What a report says, apart from how it is printed: the figures as JSON, and for people a list of
 * sentences and tables. The views in views/ write it, and the emitters in emit/ print it. */
#ifndef IRMEM_READER_VIEWS_DOCUMENT_H
#define IRMEM_READER_VIEWS_DOCUMENT_H

#include "reader/model/memory.h"
#include "reader/verdict/report.h"
#include "reader/views/table.h"

/* What a document is asked to cover. Each view belongs to some of these. */
enum topic {
   TOPIC_RUN = 1 << 0, /* which run it is, and what could not be told of it */
   TOPIC_OVERVIEW = 1 << 1,
   TOPIC_FOCUS = 1 << 2,
   TOPIC_CHANGES = 1 << 3,
   TOPIC_TYPES = 1 << 4,
   TOPIC_UNITS = 1 << 5,
   TOPIC_PASSES = 1 << 6,
   TOPIC_REGIONS = 1 << 7,
   TOPIC_TREE = 1 << 8,
   TOPIC_COMMIT = 1 << 9,
   TOPIC_FUNCTIONS = 1 << 10,
   TOPIC_THREADS = 1 << 11,
   TOPIC_COMPILES = 1 << 12,
   TOPIC_HOLDERS = 1 << 13,
   TOPICS_WHOLE = TOPIC_RUN | TOPIC_OVERVIEW | TOPIC_CHANGES, /* the JSON and the page */
};

/* Where on the page a view goes. */
enum section {
   SECTION_HEAD,
   SECTION_FINDINGS,
   SECTION_TOTALS,
   SECTION_UNCHECKED,
   SECTION_NONE, /* the page has its own form of it */
};

/* Which views the default report does without when it is too long: the last go first. */
enum priority {
   PRIORITY_ALWAYS,
   PRIORITY_TYPES,
   PRIORITY_COMPILES,
   PRIORITY_FUNCTIONS,
   PRIORITY_PASSES,
   PRIORITY_DETAILS,
   PRIORITY_LOWEST,
};

enum block_kind {
   BLOCK_PARAGRAPH,
   BLOCK_ITEM, /* of a list */
   BLOCK_LINE, /* which scripts may read, so it is never wrapped */
   BLOCK_TITLE,
   BLOCK_HEADING, /* starts a new part; the page has its own */
   BLOCK_REMARK,  /* a paragraph that stands apart */
   BLOCK_TABLE,
   BLOCK_TREE,
   BLOCK_CHART,
};

struct document_block {
   enum block_kind kind;
   enum section section;
   enum style style;
   const char *text;
   struct table *table;
   enum priority priority;
};

/* A talloc context. */
struct document {
   const struct report *report;
   unsigned topics;
   bool is_text;  /* so a view may leave out what only the JSON and the page have */
   bool is_brief; /* text without --all: long tables and nameless frames fold */
   json_t *json;
   struct document_block *blocks;
   uint32_t block_count;

   enum section section;    /* of the view that is running */
   enum priority priority;  /* the same */
   struct table **evidence; /* of each finding, once that view has run */
   uint32_t evidence_count;
};

/* Runs the views that belong to any of the topics. */
struct document *document_build(const struct report *report, unsigned topics);

/* How many rows a table shows on a terminal: `brief`, or with --all every one. */
uint32_t document_limit(const struct document *document, uint32_t brief);

struct document_block *document_add(struct document *document, enum block_kind kind,
                                    enum style style, const char *text);

/* Adds a paragraph, from printf's arguments. */
#define document_say(document, style, ...)                                                         \
   document_add(document, BLOCK_PARAGRAPH, style, FORMAT(document, __VA_ARGS__))

/* A table whose shares are of the report's bytes. It is not printed if it stays without rows. With
 * a NULL title it is no block of the document, and can be the details of a row. */
struct table *document_table(struct document *document, const char *title, const char *heading,
                             const struct column *columns);

#endif
