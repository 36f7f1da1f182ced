/* Checks that the files which users write (budgets, suppressions) have in common. */
#ifndef IRMEM_REPORT_DOCUMENT_H
#define IRMEM_REPORT_DOCUMENT_H

#include <jansson.h>

/* Each gives NULL if all is well, and else the cause. */

/* The document is an object, and its "version" is one that this program reads. */
char *document_check_version(const void *context, const json_t *document);

/* `object` is an object with no keys but `known`, which ends with NULL. A misspelt key would
 * otherwise turn a limit off without a word. */
char *document_check_keys(const void *context, json_t *object, const char *const *known);

#define DOCUMENT_VERSION 1

#endif
