/* For processors other than x86-64, and a libgcc that does not give rules: every stack is left to
 * _Unwind_Backtrace. */
#include "record/unwind_rule.h"

uint32_t
unwind_rule_for(uintptr_t return_address)
{
   (void)return_address;
   return RULE_REFUSED;
}
