/* What the readers' tests share: loading a text, and describing a profile in few words. */
#ifndef IRMEM_TESTS_LOAD_SUPPORT_H
#define IRMEM_TESTS_LOAD_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "reader/model/memory.h"
#include "reader/model/profile.h"

/* Owns everything that a test loads. Give these two to cmocka_run_group_tests(). */
extern void *test_context;
int create_test_context(void **state);
int free_test_context(void **state);

/* Reads `length` bytes as a file named "in". NULL on failure, with the message in `*error`. */
struct profile *try_load(const char *text, size_t length, const char **error);

/* These fail the test if loading does not work, or does. */
struct profile *load_text(const char *text);
const char *load_error(const char *text);

/* "f<g<main=100 f<~=20 =5": each row's stack, innermost first, and its bytes. "~" stands for frames
 * that are not known. */
const char *describe_rows(const struct profile *profile, uint32_t snapshot);

#endif
