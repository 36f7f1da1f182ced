/* Adds `symbols` records to finished profiles, so that they outlive a rebuild. */
#ifndef IRMEM_READER_LOAD_IRMEM_APPEND_SYMBOLS_H
#define IRMEM_READER_LOAD_IRMEM_APPEND_SYMBOLS_H

#include <stdbool.h>
#include <sys/types.h>

/* Keeps modules open from one profile to the next. A talloc child of ctx. */
struct symbols_appender;

struct symbols_appender *symbols_appender_create(void *ctx, bool debuginfod);

/* Reads the debug information for the frames that a growing profile has gained since the last call.
 * This is silent, and changes nothing but how long symbols_append() takes.
 */
void symbols_read_ahead(struct symbols_appender *appender, const char *path);

/* Drops a torn last line first. A profile that its process is still writing is left alone, and that
 * process is returned. Whatever goes wrong is said on standard error, and leaves the profile
 * readable.
 */
pid_t symbols_append(struct symbols_appender *appender, const char *path);

#endif
