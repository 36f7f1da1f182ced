/* Lines and inlined calls from a module's DWARF. Addresses are those of libdwfl. */
#ifndef IRMEM_READER_SYMBOLS_DWARF_H
#define IRMEM_READER_SYMBOLS_DWARF_H

#include "reader/symbols/symbols.h"

#include <elfutils/libdwfl.h>

struct symbols_dwarf;

/* A module without DWARF gets an empty index. `debug_dir` may be NULL. */
struct symbols_dwarf *symbols_dwarf_index(void *ctx, Dwfl_Module *module, const char *debug_dir);

/* Fills up to `room` places, innermost first, and returns how many. Their strings last as long as
 * the index.
 */
size_t symbols_dwarf_find(struct symbols_dwarf *index, Dwarf_Addr address,
                          struct symbols_place *places, size_t room);

/* The first .dwz or .dwo file that was needed so far and is missing or of another build, or NULL.
 * The addresses that it describes have no places. */
const char *symbols_dwarf_missing_file(const struct symbols_dwarf *index);

#endif
