/* The program to be profiled. */
#ifndef IRMEM_RUN_PROGRAM_H
#define IRMEM_RUN_PROGRAM_H

/* The file that a shell would run for this name. Exits with a message if there is none, or if a
 * library cannot be preloaded into it.
 */
const char *program_find(void *ctx, const char *name);

#endif
