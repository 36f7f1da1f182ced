/* Stands in for libirmem in the allocator's unit tests. It fails the test when a call breaks the
 * contract in irmem/hooks.h, and lets the test see what it was told. */
#ifndef TESTS_RALLOC_FAKE_RECORDER_H
#define TESTS_RALLOC_FAKE_RECORDER_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>
#include <irmem/hooks.h>

struct fake_record {
   char *start;
   size_t bytes, payload;
   const char *type;
   enum irmem_hook_kind kind; /* of `block` */
   char *block;               /* equal to `start` unless this object was carved */
};

/* The record whose payload is at `ptr`, or NULL. */
const struct fake_record *fake_recorder_find(const void *ptr);
size_t fake_recorder_count(void);
size_t fake_recorder_carved_count(void);

/* Fails unless the recorder knows `ptr` by this type. Does nothing while it is off. */
void assert_recorded_as(const void *ptr, const char *type);

/* Runs the tests with the recorder off, and again with it on. */
int fake_recorder_run(struct CMUnitTest *tests, size_t count);
#define RUN_OFF_AND_ON(tests) fake_recorder_run(tests, sizeof(tests) / sizeof((tests)[0]))

/* A fixture: *state is a root context. Once that is freed, the books must be empty. */
int root_setup(void **state);
int root_teardown(void **state);
#define TEST_WITH_ROOT(test) cmocka_unit_test_setup_teardown(test, root_setup, root_teardown)

#ifdef __cplusplus
}
#endif

#endif
