/* The profiles of one run: where they go, and what becomes of them afterwards. */
#ifndef IRMEM_RUN_PROFILES_H
#define IRMEM_RUN_PROFILES_H

#include <stdbool.h>
#include <sys/types.h>

struct profiles;

/* Tells the recorder, through the environment, to name its profiles after a pattern with %p and %%,
 * and to list them for us. It empties an older profile of that name, but no other file. Exits with
 * a message on failure. Freeing the result removes the list.
 */
struct profiles *profiles_prepare(void *ctx, const char *pattern, bool debuginfod);

/* Called in the child: makes it the owner of the pattern's name, which may be known only now.
 * False, after a message, if the file cannot be written.
 */
bool profiles_claim(struct profiles *profiles);

/* Removes the child's profile if the recorder never started it. */
void profiles_release(struct profiles *profiles, pid_t child);

/* The bytes written so far. */
off_t profiles_size(struct profiles *profiles);

/* Makes profiles_finish() quicker, with what the largest profile has so far. */
void profiles_read_ahead(struct profiles *profiles);

/* Adds symbols to each, and says where they are, or that there is none. */
void profiles_finish(struct profiles *profiles);

#endif
