/* The file into which dwz has moved what several debug files share, such as functions' names. */
#ifndef IRMEM_READER_SYMBOLS_DWZ_H
#define IRMEM_READER_SYMBOLS_DWZ_H

#include <elfutils/libdw.h>

/* Gives `dwarf` its shared file, which stays open as long as `ctx` lives. `debug_dir`, which may be
 * NULL, stands in for the folder that holds ".dwz". Returns NULL, or the name of a file that is
 * needed and is missing or of another build. */
const char *symbols_attach_dwz(void *ctx, Dwarf *dwarf, const char *debug_dir);

#endif
