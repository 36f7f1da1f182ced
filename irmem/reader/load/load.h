/* Reads any file that irmem-report accepts: an irmem profile, a massif.out, or ms_print's text. */
#ifndef IRMEM_READER_LOAD_LOAD_H
#define IRMEM_READER_LOAD_LOAD_H

#include <jansson.h>
#include <stdbool.h>

struct input;
struct profile;

/* Reads `path`, or standard input for "-", into a talloc child of `context`. A file that was cut
 * off gives what it has, marked incomplete. On failure, returns NULL and sets `*error` to a
 * message, also a child of `context`, with the file, the line and the cause.
 */
struct profile *load_file(const void *context, const char *path, char **error);

/* The same for an open input, which keeps the error. */
struct profile *load_input(const void *context, struct input *input);

/* Whether the file starts as one of those does. */
bool load_recognises(const char *path);

/* A JSON file that a user wrote, such as a budget. It lasts as long as `context`. A failure is as
 * in load_file(). */
json_t *load_json(const void *context, const char *path, char **error);

#endif
