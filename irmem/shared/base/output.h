/* A profile as a file. It is open only while records are being written, so a program that closes
 * every descriptor, or counts them, meets none of irmem's. While open, it is locked against other
 * writers. */
#ifndef IRMEM_SHARED_BASE_OUTPUT_H
#define IRMEM_SHARED_BASE_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct output {
   char path[PATH_MAX];
   int error; /* the errno of the first failure, after which nothing more is written */
   int file;
   bool is_open;
   /* If set, this takes the bytes in place of a file, and returns an errno or 0. */
   int (*spool)(const char *bytes, size_t size);
};

/* `flags` are those of open(). */
void output_open(struct output *output, int flags);

/* Opens the file if need be. */
void output_append(struct output *output, const void *bytes, size_t size);
void output_close(struct output *output);

#endif
