/* Reads any file that irmem-report accepts: an irmem profile, a massif.out, or ms_print's text. */
#ifndef IRMEM_LOAD_LOAD_H
#define IRMEM_LOAD_LOAD_H

struct input;
struct profile;

/* Reads `path`, or standard input for "-", into a talloc child of `ctx`. A file that was cut off
 * gives what it has, marked incomplete. On failure, returns NULL and sets `*error` to a message,
 * also a child of `ctx`, with the file, the line and the cause.
 */
struct profile *load_file(void *ctx, const char *path, char **error);

/* The same for an open input, which keeps the error. */
struct profile *load_input(void *ctx, struct input *input);

#endif
