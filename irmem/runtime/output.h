/* The profile as a file. It is open only while records are being written, so a program that closes
 * every descriptor, or counts them, meets none of irmem's. */
#ifndef IRMEM_RUNTIME_OUTPUT_H
#define IRMEM_RUNTIME_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct output {
   char path[PATH_MAX];
   int error; /* the errno of the first failure, after which nothing more is written */
   int file;
   bool is_open;
};

/* Picks this process's file from the settings, and makes it empty. It replaces nothing but an old
 * profile, and otherwise takes a longer name. The file stays open and locked. */
void output_create(struct output *output);

/* The same for the path that `output` has. */
void output_make_empty(struct output *output);

/* Opens the file if need be. */
void output_append(struct output *output, const void *bytes, size_t size);
void output_close(struct output *output);

/* The process has turned out to compile shaders, so it may have the name after all. */
void output_saw_ir(struct output *output);

/* Whether irmem-run knows of another profile than this one. */
bool output_has_siblings(const struct output *output);

#endif
