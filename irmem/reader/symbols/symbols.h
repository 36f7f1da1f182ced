/* Turns return addresses into functions, files and lines, after the run.
 *
 * A name is given only when it is certain: an address that no symbol covers has none, and neither
 * has any address of a library that was rebuilt since the run.
 */
#ifndef IRMEM_READER_SYMBOLS_SYMBOLS_H
#define IRMEM_READER_SYMBOLS_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

struct symbols_options {
   /* Searched for .build-id/xx/yyyy.debug and .dwz/ before /usr/lib/debug is. May be NULL. */
   const char *debug_dir;
   /* The root folder of the machine that made the profile, or a copy of it. It is searched before
    * this machine's. May be NULL. */
   const char *sysroot;
   /* Whether to ask the servers in DEBUGINFOD_URLS. Nothing else uses the network. */
   bool debuginfod;
   /* When the profile was last written, or 0. A file with no build ID counts as rebuilt if it is
    * newer than that.
    */
   time_t recorded;
};

/* What is not known is "" or 0. */
struct symbols_place {
   const char *function;
   const char *file;
   unsigned line, column;
};

struct symbols_module;

/* Opens what a `module` record describes, as a talloc child of ctx. build_id is hexadecimal, and
 * may be empty. A module that cannot be used is opened all the same, and knows no address.
 */
struct symbols_module *symbols_open(void *ctx, const char *path, const char *build_id,
                                    const struct symbols_options *options);

/* Why the option `debuginfod` would do nothing here, or NULL if it can work. */
const char *symbols_debuginfod_refusal(void);

/* A sentence on why the module has no names (it is missing, or was rebuilt), or NULL. It holds the
 * module's path as the profile gave it. One on a missing .dwo file comes only after a look-up that
 * needed it.
 */
const char *symbols_warning(struct symbols_module *module);

/* Finds the call before a return address, given less the module's load bias as in a `frames`
 * record. Returns the number of places, which is 0 if nothing is known: each inlined call from the
 * innermost outwards, then the function that contains them. The array lasts until the next look-up
 * in this module, and its strings as long as the module.
 */
size_t symbols_lookup(struct symbols_module *module, uint64_t offset,
                      const struct symbols_place **places);

/* Names the frames of a profile. A frame keeps the names that it has unless better ones are found.
 * A module that is missing or was rebuilt gets a note in the profile. */
struct profile;
void symbolise(struct profile *profile, const struct symbols_options *options);

/* The same for one profile after another of a growing run, whose modules stay open in the cache. */
struct symbols_cache *symbols_cache_create(void *ctx);
void symbolise_with(struct symbols_cache *cache, struct profile *profile,
                    const struct symbols_options *options);

#endif
