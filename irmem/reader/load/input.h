/* A file, or standard input, as a series of lines.
 *
 * The file may be compressed with gzip, bzip2, xz or zstd, may start with a byte-order mark, and
 * may end its lines in CRLF. None of that shows in the lines. The input also keeps the first error,
 * its own or its reader's, so that every message names the file and the line in one way.
 */
#ifndef IRMEM_READER_LOAD_INPUT_H
#define IRMEM_READER_LOAD_INPUT_H

#include <stdbool.h>

#include "reader/model/memory.h"

/* The limits, after decompression. A snapshot of an irmem profile is one line. */
#define INPUT_MAX_LINE_BYTES ((size_t)256 << 20)
#define INPUT_MAX_LINES 40000000
#define INPUT_MAX_BYTES ((uint64_t)4 << 30)

struct input;

/* Opens `path`, or standard input for "-", as a talloc child of `context`. If that fails, the input
 * has an error and no lines.
 */
struct input *input_open(const void *context, const char *path);

/* The same for a descriptor, which the input takes over. If it is negative, errno says why. */
struct input *input_open_fd(const void *context, const char *name, int fd);

/* Lowers the limits, for a format whose lines or files are never that large. */
void input_limit(struct input *input, size_t line_bytes, uint64_t bytes);

/* Has each later line pass through `filter`, which may change it in place, and gives its new start.
 * NULL ends that. */
typedef char *input_filter(void *data, char *line, size_t length);
void input_set_filter(struct input *input, input_filter *filter, void *data);

/* Returns the next line without its ending, or NULL at the end or after an error. The line is
 * terminated, holds no other NUL, may be changed in place, and lasts until the next call. `length`
 * may be NULL.
 */
char *input_next(struct input *input, size_t *length);

/* Makes input_next return the last line once more. */
void input_unread(struct input *input);

/* Whether the last line had no line ending, so that it may have been cut in the middle. */
bool input_line_is_torn(const struct input *input);

/* Once input_next has returned NULL: a reason if the compressed data was cut off, or else NULL.
 * This is no error, since the lines up to there are good, but what was read is only a part. Damaged
 * data, such as a wrong checksum, is an error.
 */
const char *input_cut_reason(const struct input *input);

/* The number of the last line that was read and not put back, from 1. */
uint64_t input_line_number(const struct input *input);

/* The path, or "standard input". */
const char *input_name(const struct input *input);

/* Records "NAME:LINE: CAUSE" as the error unless there is one already, and returns false. */
bool input_fail_at(struct input *input, uint64_t line, const char *cause);

/* The same with printf's arguments, for the last line read or for the file as a whole. */
#define input_fail(input, ...)                                                                     \
   input_fail_at(input, input_line_number(input), FORMAT(input, __VA_ARGS__))
#define input_fail_file(input, ...) input_fail_at(input, 0, FORMAT(input, __VA_ARGS__))

/* The first error, or NULL. It belongs to the input. */
const char *input_error(const struct input *input);

#endif
