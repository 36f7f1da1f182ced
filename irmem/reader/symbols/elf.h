/* The functions in a module's ELF symbol table. Addresses are those of libdwfl. */
#ifndef IRMEM_READER_SYMBOLS_ELF_H
#define IRMEM_READER_SYMBOLS_ELF_H

#include <elfutils/libdwfl.h>

struct symbols_elf;

struct symbols_elf *symbols_elf_index(void *ctx, Dwfl_Module *module);

/* The readable name of the function that covers an address, or NULL. It lasts as long as elf. */
const char *symbols_elf_find(struct symbols_elf *elf, Dwarf_Addr address);

#endif
