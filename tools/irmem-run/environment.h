/* The environment that makes a command record itself. */
#ifndef IRMEM_RUN_ENVIRONMENT_H
#define IRMEM_RUN_ENVIRONMENT_H

/* Turns the recorder on, and Mesa's shader cache off, for the programs that this process starts.
 * Exits with a message if the library to preload is missing.
 */
void environment_prepare(void *ctx);

#endif
