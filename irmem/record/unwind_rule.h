/* How to get from one frame to its caller's, packed into 32 bits. A rule covers the frames that
 * compilers usually make: the caller's stack pointer is this one's, or the frame pointer, plus a
 * constant, and the return address lies just below it. */
#ifndef IRMEM_RECORD_UNWIND_RULE_H
#define IRMEM_RECORD_UNWIND_RULE_H

#include <stdint.h>

enum {
   RULE_REFUSED = 1 << 0,   /* only libgcc's own unwinder can go on, as through a signal frame */
   RULE_OUTERMOST = 1 << 1, /* there is no caller, or no unwind table to find it with */
   RULE_FROM_FP = 1 << 2,

   /* In words: how far below the caller's stack pointer its frame pointer is saved, or 0. */
   RULE_FP_SLOT_SHIFT = 3,
   RULE_FP_SLOT_MASK = 255,

   RULE_OFFSET_SHIFT = 11, /* the constant, in words */
};

/* Slow. Call it between modules_enter_loader() and modules_leave_loader(). */
uint32_t unwind_rule_for(uintptr_t return_address);

#endif
