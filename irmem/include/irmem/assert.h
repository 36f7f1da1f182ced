/* Assertions about memory, for unit tests.
 *
 * Including this header turns recording on from the start of the program. No environment variable
 * and no file is needed. Include it after cmocka.h or gtest.h, and a failure fails the test; in
 * plain C it aborts. To do something else, define IRMEM_ASSERT_FAIL(message) first.
 *
 * The subject of an assertion is one of:
 *
 *    a ralloc context   It covers the context and all that it owns now.
 *    a scope            It covers what one thread has allocated since irmem_scope_begin().
 *
 * Assertions ignore NDEBUG, and fail when they could not check: for a type that was never seen, a
 * subject that is neither of the above, or a rule with no IR at rest to judge. A failure gives the
 * metric, the limit and the top sites, and saves a profile in the current directory.
 */
#ifndef IRMEM_ASSERT_H
#define IRMEM_ASSERT_H

#include <irmem/irmem.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef IRMEM_DISABLE
#error "irmem's assertions cannot check anything under IRMEM_DISABLE"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct irmem_scope irmem_scope;

/* Marks this moment on the calling thread. Any number of scopes can be open, and they need not
 * nest. While one is, the thread's every allocation takes about 80 bytes to remember. NULL when
 * irmem has no memory, and assertions on NULL fail. */
irmem_scope *irmem_scope_begin(void);

/* Any thread may end a scope. NULL is ignored. */
void irmem_scope_end(irmem_scope *scope);

/* No findings for a rule, or for any of several that are separated by commas. */
#define IRMEM_ASSERT_CLEAN(subject, rules)                                                         \
   IRMEM_ASSERT_(irmem_check_clean(subject, rules, &irmem_place_))

/* `type` is a type's name, or NULL for everything. `op` is one of < <= == != >= >.
 *
 * A type's bytes are its objects with their headers and padding, without their names. For NULL they
 * are heap bytes, with whole linear buffers and gc slabs, and what a scope has carved from older
 * ones. PEAK is the most that was live at once and TOTAL is all that was allocated; these two need
 * a scope. */
#define IRMEM_ASSERT_LIVE_BYTES(subject, type, op, limit)                                          \
   IRMEM_ASSERT_METRIC_(subject, "live bytes", type, op, limit)
#define IRMEM_ASSERT_LIVE_COUNT(subject, type, op, limit)                                          \
   IRMEM_ASSERT_METRIC_(subject, "live count", type, op, limit)
#define IRMEM_ASSERT_PEAK_BYTES(scope, type, op, limit)                                            \
   IRMEM_ASSERT_METRIC_(scope, "peak bytes", type, op, limit)
#define IRMEM_ASSERT_PEAK_COUNT(scope, type, op, limit)                                            \
   IRMEM_ASSERT_METRIC_(scope, "peak count", type, op, limit)
#define IRMEM_ASSERT_TOTAL_BYTES(scope, type, op, limit)                                           \
   IRMEM_ASSERT_METRIC_(scope, "total bytes", type, op, limit)
#define IRMEM_ASSERT_TOTAL_COUNT(scope, type, op, limit)                                           \
   IRMEM_ASSERT_METRIC_(scope, "total count", type, op, limit)

/* Nothing allocated since the scope began is still live. */
#define IRMEM_ASSERT_ALL_FREED(scope) IRMEM_ASSERT_LIVE_COUNT(scope, NULL, ==, 0)

/* The rest is used by the macros. A check returns NULL if it holds, and otherwise a message that is
 * valid until the thread's next check. */
const char *irmem_check_clean(const void *subject, const char *rules, const irmem_place *place);
const char *irmem_check_metric(const void *subject, const char *metric, const char *type,
                               const char *op, int64_t limit, const irmem_place *place);
void irmem_start_recording(void);

/* Takes a number of any type, and keeps its sign. */
static inline int64_t
irmem_limit_(long double limit)
{
   return limit > INT64_MAX ? INT64_MAX : limit < INT64_MIN ? INT64_MIN : (int64_t)limit;
}

#ifndef IRMEM_BUILDING_LIBRARY
__attribute__((constructor(101))) static void
irmem_assert_start_(void)
{
   irmem_start_recording();
}
#endif

#ifndef IRMEM_ASSERT_FAIL
#if defined(GTEST_FAIL)
#define IRMEM_ASSERT_FAIL(message) GTEST_FAIL() << (message)
#elif defined(CMOCKA_H_)
#define IRMEM_ASSERT_FAIL(message) (fputs(message, stderr), fail())
#else
#define IRMEM_ASSERT_FAIL(message) (fputs(message, stderr), abort())
#endif
#endif

#define IRMEM_ASSERT_(check)                                                                       \
   do {                                                                                            \
      static const irmem_place irmem_place_ = {__FILE__, __LINE__};                                \
      const char *irmem_failure_ = (check);                                                        \
      if (irmem_failure_) {                                                                        \
         IRMEM_ASSERT_FAIL(irmem_failure_);                                                        \
      }                                                                                            \
   } while (0)

#define IRMEM_ASSERT_METRIC_(subject, metric, type, op, limit)                                     \
   IRMEM_ASSERT_(irmem_check_metric(subject, metric, type, #op, irmem_limit_(limit), &irmem_place_))

#ifdef __cplusplus
}
#endif

#endif
