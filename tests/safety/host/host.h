/* `safety-host NAME [ARGUMENT]...` calls case_NAME. What a case prints and how it ends must not
 * depend on irmem. It leaves known blocks alive, for the test to find in the profile by their
 * stacks.
 */
#ifndef SAFETY_HOST_H
#define SAFETY_HOST_H

#include <err.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
#define CASE(name) extern "C" FRAME void case_##name(char **arguments __attribute__((unused)))
extern "C" {
#else
#define CASE(name) FRAME void case_##name(char **arguments __attribute__((unused)))
#endif

/* A function that the tests look for in stacks. */
#define FRAME __attribute__((noinline))

#define REQUIRE(condition) ((condition) ? (void)0 : errx(99, "not true: %s", #condition))

/* A block that is never freed. */
void *keep(size_t size);

/* Makes, resizes and frees this many blocks, and checks what they hold. */
void churn(unsigned count);

/* Clears what earlier calls have left on the stack, where a stale pointer would hide a leak. */
void wipe_stack(void);

/* Asks irmem for a snapshot, if it is there. */
void request_snapshot(void);

#ifdef __cplusplus
}
#endif

#endif
