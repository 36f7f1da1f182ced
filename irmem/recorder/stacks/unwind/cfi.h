/* Reads a module's unwind tables: DWARF call frame information, as .eh_frame holds it.
 *
 * The tables can say anything, and libgcc's unwinder faults on a wrong one. Here nothing is read
 * outside the module's readable segments, and the time taken is bounded by their size.
 */
#ifndef IRMEM_RECORDER_STACKS_UNWIND_CFI_H
#define IRMEM_RECORDER_STACKS_UNWIND_CFI_H

#include "recorder/state/processor.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

enum {
   CFI_REGISTERS = CFI_PC + 1,

   /* As a base: the canonical frame address, which is the caller's stack pointer. */
   CFI_CFA = CFI_REGISTERS,
};

enum cfi_how {
   CFI_UNCHANGED,
   CFI_UNDEFINED,
   CFI_VALUE,       /* base + offset */
   CFI_STORED,      /* the word at base + offset */
   CFI_UNSUPPORTED, /* any other expression */
};

/* How to find a value that the caller had. */
struct cfi_rule {
   int32_t offset;
   uint8_t how, base;
};

/* The rules that hold at one instruction. */
struct cfi_row {
   struct cfi_rule cfa, registers[CFI_REGISTERS];
   bool is_signal_frame;
   uintptr_t function; /* where that starts; 0 for a part that the compiler has moved away */
};

/* False if the tables have no row for the address, or are damaged. The module must stay loaded.
 * One thread at a time: the state is static, to spare the stack. */
bool cfi_find_row(const struct dl_phdr_info *module, uintptr_t address, struct cfi_row *row);

#endif
