/* The profile as a file. It is open only while a record is being written, so a program that closes
 * every descriptor, or counts them, meets none of irmem's. */
#ifndef IRMEM_RUNTIME_OUTPUT_H
#define IRMEM_RUNTIME_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct output {
   char path[PATH_MAX];
   int error; /* the errno of the first failure, after which nothing more is written */
};

/* Picks this process's file from the settings, and makes it empty. */
void output_create(struct output *output);

/* The same for the path that `output` has. */
void output_make_empty(struct output *output);

void output_append(struct output *output, const void *bytes, size_t size);

/* Reads as much of a file as fits, and ends it with a NUL. Returns the length, 0 on failure. */
size_t output_read_start(const char *path, char *text, size_t room);

/* In clock ticks since boot. With its id, it tells this process from others, also after exec. */
int64_t output_process_start(void);

/* Writes it all, and returns 0 or an errno. It raises no signal and is no cancellation point. */
int output_write(int file, const void *bytes, size_t size);

#endif
