/* For tests of the assertions themselves: a failure is kept, and does not end the test. */
#ifndef TESTS_ASSERT_OUTCOME_H
#define TESTS_ASSERT_OUTCOME_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static _Thread_local const char *last_failure;
#define IRMEM_ASSERT_FAIL(message) (last_failure = (message))
#include <irmem/assert.h>

#define HOLDS(assertion)                                                                           \
   do {                                                                                            \
      last_failure = NULL;                                                                         \
      assertion;                                                                                   \
      if (last_failure)                                                                            \
         fail_msg("%s", last_failure);                                                             \
   } while (0)

#define FAILS(assertion, words)                                                                    \
   do {                                                                                            \
      last_failure = NULL;                                                                         \
      assertion;                                                                                   \
      if (!last_failure || !strstr(last_failure, words))                                           \
         fail_msg("expected a failure with '%s', not: %s", words,                                  \
                  last_failure ? last_failure : "success");                                        \
   } while (0)

#endif
