/* irmem's checks on itself: which lock is held, and what a field means now. They are compiled in
 * only with IRMEM_CHECKED, as the tests' copy of the libraries is. */
#ifndef IRMEM_SHARED_BASE_ASSERT_H
#define IRMEM_SHARED_BASE_ASSERT_H

#ifndef IRMEM_CHECKED
#define IRMEM_CHECKED 0
#endif

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* Prints one line and aborts, without allocating. */
_Noreturn void assert_fail(const char *condition, const char *file, int line);

#define ASSERT(condition)                                                                          \
   (IRMEM_CHECKED && !(condition) ? assert_fail(#condition, __FILE__, __LINE__) : (void)0)

#endif
