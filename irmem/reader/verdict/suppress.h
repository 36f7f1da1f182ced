/* --suppress: findings that the user has accepted. docs/ci.md describes the file. */
#ifndef IRMEM_READER_VERDICT_SUPPRESS_H
#define IRMEM_READER_VERDICT_SUPPRESS_H

#include <jansson.h>

#include "reader/verdict/verdict.h"

enum suppression_field {
   SUPPRESS_RULE,
   SUPPRESS_TYPE,
   SUPPRESS_NAME,
   SUPPRESS_FUNCTION,
   SUPPRESS_MODULE,
   SUPPRESS_FIELD_COUNT,
};

/* The file's key for each field. */
extern const char *const suppression_keys[];

/* Matches a group of a finding when all of its shell patterns do. */
struct suppression {
   const char *patterns[SUPPRESS_FIELD_COUNT]; /* NULL matches anything */
   const char *comment;                        /* or NULL */
};

struct suppressions {
   struct suppression *entries;
   uint32_t count;
};

/* What one entry matched. */
struct suppressed {
   uint64_t count, bytes;
};

/* Adds a file's entries to a talloc'ed list. Gives NULL, or the cause of failure. */
char *suppressions_add(struct suppressions *suppressions, json_t *document);

/* Takes matching groups out of both findings, charging each to the first entry that matches. */
void suppressions_apply(struct report *report, struct verdict *verdict);

/* A file that accepts every finding of the report, and what its own suppressions accept, as a new
 * reference. It is in accept.c. */
json_t *suppressions_from_report(const struct report *report);

#endif
