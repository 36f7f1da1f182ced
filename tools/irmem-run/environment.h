/* The environment that makes a command record itself. */
#ifndef IRMEM_RUN_ENVIRONMENT_H
#define IRMEM_RUN_ENVIRONMENT_H

#include <stdbool.h>

/* Turns the recorder and its Vulkan layer on, and Mesa's shader cache off unless it is to be kept,
 * for the programs that this process starts. Exits with a message if the library to preload is
 * missing.
 */
void environment_prepare(void *ctx, bool keep_cache);

/* Whether 32-bit programs get a recorder too. */
bool environment_serves_i386(void *ctx);

#endif
