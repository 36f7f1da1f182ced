/* What the text report and the HTML page both say. Results are talloc children of `context`, or
 * constants. */
#ifndef IRMEM_REPORT_SENTENCES_H
#define IRMEM_REPORT_SENTENCES_H

#include "report/verdict.h"

/* A size, or a number of blocks where that is what the snapshot measures. */
const char *amount_text(const void *context, const struct report *report, uint64_t amount);

/* The IR MEM or NIR MEM line, or NULL if the run had no such variables. */
const char *variables_line(const void *context, const struct report *report, size_t ir);

/* The size of the builtin function library, or NULL if the snapshot does not have it. */
const char *library_line(const void *context, const struct report *report);

/* Whose fix it is: "App", "Mesa" or "Compiler". */
const char *fixer_text(const struct report *report, const struct verdict *verdict);

/* "gl_Vertex <- symbol table <- shader 2 (vertex)". The group must have a path. */
const char *path_text(const void *context, const struct finding_group *group);

/* What to change, and how to read the figures of a rule that found something. Ends with NULL. */
const char **advice_sentences(const void *context, const struct report *report,
                              const struct verdict *verdict);

/* "dead-builtin, leak (at exit)", or NULL if no rule is clean. */
const char *clean_rules_text(const void *context, const struct report *report);

/* The unchecked rules, gathered by reason, and then report_notes(). Ends with NULL. */
const char **unchecked_lines(const void *context, const struct report *report);

#endif
