/* The shader loader's command line. The usage text in options.c says what each option does. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <stddef.h>

enum {
   MAX_THREADS = 16
};

extern struct options {
   size_t limit, repeat, threads;
   /* Flags, of the type that getopt_long sets. */
   int delete_shaders, detach, delete_at_once, delete_at_end, forget, teardown, label, draw;
   const char *library, *renderer;
   char **paths;
} options;

/* Ends the program with status 2 on a wrong command line. */
void options_parse(int argc, char **argv);

#endif
