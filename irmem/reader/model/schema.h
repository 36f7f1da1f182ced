/* Checks of the JSON files that users write: budgets, suppressions and rule files. Each function
 * gives NULL if all is well, or else the cause as a talloc child of `context`. */
#ifndef IRMEM_READER_MODEL_SCHEMA_H
#define IRMEM_READER_MODEL_SCHEMA_H

#include <jansson.h>

#define SCHEMA_VERSION 1

/* The document is an object, and its "version" is one that this program reads. */
char *schema_check_version(const void *context, const json_t *document);

/* json_unpack() for an object, with a space between its keys in `format`. End that with "!}", since
 * a misspelt key would turn a limit off unseen. */
char *schema_unpack(const void *context, json_t *object, const char *format, ...);

#endif
