/* What irmem says on standard error, without stdio and without risk to the program. */
#ifndef IRMEM_RECORDER_STATE_MESSAGE_H
#define IRMEM_RECORDER_STATE_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

/* Notes which file is standard error. If the program later puts another in its place, that one may
 * hold its data, and irmem stays silent. */
void message_start(void);

/* Prints one line, and keeps errno. A child process stays silent until it has seen IR, since a
 * script may be reading its output. */
void message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for a line that is ready, with its end. It needs little stack. */
void message_write(const char *line, size_t length);

/* Ends that silence, for a process that has no other way to be noticed. */
extern bool message_is_for_any_process;

#endif
