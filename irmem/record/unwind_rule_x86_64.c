/* libgcc reads the DWARF unwind tables for us, through an entry point that it keeps for programs
 * built with GCC 2. It has no header, so its ABI is declared here. */
#include "record/unwind_rule.h"

#include <stddef.h>

enum {
   DWARF_RBP = 6,
   DWARF_RSP = 7,
   DWARF_RETURN = 16,
   DWARF_COLUMNS = 18
};

/* Values of `saved`. Which number means "undefined" differs between releases of libgcc, but it is
 * the only one past those that name a register or an expression. */
enum {
   SAVED_NOWHERE = 0,
   SAVED_AT_OFFSET = 1,
   SAVED_LAST_EXPRESSION = 5
};

struct frame_state {
   void *cfa, *exception;
   long cfa_offset, arguments_size;
   long where[DWARF_COLUMNS];
   unsigned short cfa_register, return_column;
   char saved[DWARF_COLUMNS];
};

struct frame_state *__frame_state_for(void *address, struct frame_state *state);
const void *_Unwind_Find_FDE(void *address, void *bases[3]);

uint32_t
unwind_rule_for(uintptr_t return_address)
{
   void *call = (void *)(return_address - 1), *bases[3];
   struct frame_state state = {0};

   if (!_Unwind_Find_FDE(call, bases))
      return RULE_OUTERMOST;
   if (!__frame_state_for(call, &state) || state.return_column != DWARF_RETURN)
      return RULE_REFUSED;
   if (state.saved[DWARF_RETURN] > SAVED_LAST_EXPRESSION)
      return RULE_OUTERMOST;

   long words = state.cfa_offset / 8;
   if (state.saved[DWARF_RETURN] != SAVED_AT_OFFSET || state.where[DWARF_RETURN] != -8 ||
       state.saved[DWARF_RSP] != SAVED_NOWHERE || state.cfa_offset % 8 || words <= 0 ||
       words >= 1 << (32 - RULE_OFFSET_SHIFT) ||
       (state.cfa_register != DWARF_RSP && state.cfa_register != DWARF_RBP))
      return RULE_REFUSED;

   long fp_slot = 0;
   if (state.saved[DWARF_RBP] != SAVED_NOWHERE) {
      fp_slot = -state.where[DWARF_RBP] / 8;
      if (state.saved[DWARF_RBP] != SAVED_AT_OFFSET || fp_slot <= 0 || fp_slot > RULE_FP_SLOT_MASK)
         return RULE_REFUSED;
   }
   return (uint32_t)words << RULE_OFFSET_SHIFT | (uint32_t)fp_slot << RULE_FP_SLOT_SHIFT |
          (state.cfa_register == DWARF_RBP ? RULE_FROM_FP : 0);
}
