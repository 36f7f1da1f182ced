/* A note of progress at the right edge of the terminal, out of the way of the command's output. */
#ifndef IRMEM_RUN_PROGRESS_H
#define IRMEM_RUN_PROGRESS_H

/* Replaces the note. It does nothing unless standard error is a terminal and we are in its
 * foreground.
 */
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));

void progress_clear(void);

#endif
