/* The pipeline loader's command line. The usage text in options.c says what each option does. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <stddef.h>

enum {
   MAX_THREADS = 16,
   MAX_BATCH = 64,
};

extern struct options {
   size_t limit, repeat, threads, batch, ballast_mb;
   /* Flags, of the type that getopt_long sets. */
   int vary, delete_modules, delete_at_once, forget, teardown, label, cache, libraries,
      inline_spirv, shader_objects, dispatch;
   const char *folder;
} options;

/* Ends the program with status 2 on a wrong command line. */
void options_parse(int argc, char **argv);

#endif
