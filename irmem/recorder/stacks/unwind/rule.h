/* How to get from a frame that has made a call to its caller's, for the frames that compilers
 * usually make: those that are found by the stack pointer and the frame pointer alone, and have
 * the return address just below the caller's stack pointer. */
#ifndef IRMEM_RECORDER_STACKS_UNWIND_RULE_H
#define IRMEM_RECORDER_STACKS_UNWIND_RULE_H

#include "recorder/stacks/unwind/cfi.h"

/* On any other processor, every stack is left to libgcc. */
#if defined(__i386__) || (defined(__x86_64__) && !defined(__ILP32__))
#define UNWIND_READS_TABLES 1
#else
#define UNWIND_READS_TABLES 0
#endif

enum rule_kind {
   RULE_FROM_SP, /* the caller's stack pointer is `words` above this one */
   RULE_FROM_FP, /* or `words` above the frame pointer */
   /* or stored `words` below the frame pointer, which points at the caller's. GCC does this in a
    * function that realigns the stack. */
   RULE_REALIGNED,

   RULE_OUTERMOST, /* there is no caller */
   RULE_CUT,       /* there is no telling where the caller is */
   RULE_NO_MODULE, /* nor whose code this is */
   RULE_GENERAL,   /* it takes other registers, as a signal frame does */
};

struct unwind_rule {
   uint32_t kind : 3;
   uint32_t
      fp_slot : 8; /* words below the caller's stack pointer where its frame pointer is, or 0 */
   uint32_t words : 21;
};

/* These are slow. The first needs tables_lock, and gives `function` as a struct cfi_row has it. The
 * second takes that lock. */
struct unwind_rule unwind_rule_for(uintptr_t return_address, uintptr_t *function);
bool unwind_row_for(uintptr_t address, struct cfi_row *row);

#endif
