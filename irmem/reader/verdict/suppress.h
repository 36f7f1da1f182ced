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
   SUPPRESS_EXCEPT, /* a function that must not be on the stack */
   SUPPRESS_FIELD_COUNT,
};

/* The file's key for each field. */
extern const char *const suppression_keys[];

/* Matches a group of a finding when all of its shell patterns do. */
struct suppression {
   const char *patterns[SUPPRESS_FIELD_COUNT]; /* NULL matches anything */
   const char *comment;                        /* or NULL */
   bool is_default;                            /* it comes with irmem, and not from a file */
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

/* Adds the entries for well-known libraries. It is in known_libraries.c. */
void suppressions_add_defaults(struct suppressions *suppressions);

/* Takes matching groups out of both findings, charging each to the first entry that matches. */
void suppressions_apply(struct report *report, struct verdict *verdict);

/* A file that accepts every finding of the report, and what its own suppressions accept, as a new
 * reference. It is in accept.c. */
json_t *suppressions_from_report(const struct report *report);

#endif
