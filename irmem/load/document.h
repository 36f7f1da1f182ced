/* Reads a JSON file that a user wrote, such as a budget. */
#ifndef IRMEM_LOAD_DOCUMENT_H
#define IRMEM_LOAD_DOCUMENT_H

#include <jansson.h>

/* A value that lasts as long as `context`, or NULL and a message with the file, the line and the
 * cause. */
json_t *document_read(void *context, const char *path, char **error);

#endif
