/* How to get from a frame that has made a call to its caller's, for the frames that compilers
 * usually make: those that are found by the stack pointer and the frame pointer alone.
 *
 * The link is the word in which a frame has its return address. Where a call pushes that, it is
 * just below the caller's stack pointer. On aarch64 most of the frame lies in between. */
#ifndef IRMEM_RECORDER_STACKS_UNWIND_RULE_H
#define IRMEM_RECORDER_STACKS_UNWIND_RULE_H

#include "recorder/stacks/unwind/cfi.h"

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

/* A frame that does not fit these gets RULE_GENERAL. */
enum {
   RULE_FP_SLOT_BITS = PROCESSOR_HAS_LINK_REGISTER ? 1 : 7,
   RULE_GAP_BITS = PROCESSOR_HAS_LINK_REGISTER ? 14 : 1,
   RULE_WORDS_BITS = 29 - RULE_FP_SLOT_BITS - RULE_GAP_BITS,
};

struct unwind_rule {
   uint32_t kind : 3;
   uint32_t fp_slot : RULE_FP_SLOT_BITS; /* words from the saved frame pointer to the link, or 0 */
   uint32_t gap : RULE_GAP_BITS;         /* words between the link and the caller's stack pointer */
   uint32_t words : RULE_WORDS_BITS;
};

/* Bytes from the link to the caller's stack pointer. */
static inline uintptr_t
rule_link_depth(struct unwind_rule rule)
{
   return (PROCESSOR_HAS_LINK_REGISTER ? rule.gap + 1 : 1) * sizeof(uintptr_t);
}

/* These are slow. The first needs tables_lock, and gives `function` as a struct cfi_row has it. The
 * second takes that lock. */
struct unwind_rule unwind_rule_for(uintptr_t return_address, uintptr_t *function);
bool unwind_row_for(uintptr_t address, struct cfi_row *row);

#endif
