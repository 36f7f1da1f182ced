/* Running out of memory during a snapshot abandons it, and irmem then steps aside for good. So code
 * that runs inside one wraps what can fail in must(), and has no error paths. */
#ifndef IRMEM_SHARED_BASE_MUST_H
#define IRMEM_SHARED_BASE_MUST_H

#include <stdbool.h>

/* Calls `work`. False if it was abandoned. Only one thread at a time can be in an attempt. */
bool must_attempt(void (*work)(void *data), void *data);

_Noreturn void must_abandon(void);

#define must(result)                                                                               \
   __extension__({                                                                                 \
      __auto_type must_result = (result);                                                          \
      if (__builtin_expect(!must_result, 0))                                                       \
         must_abandon();                                                                           \
      must_result;                                                                                 \
   })

#endif
