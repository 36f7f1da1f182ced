/* Reads the shaders of piglit's .shader_test files. Failure ends the program with a message. */
#ifndef SHADER_TEST_H
#define SHADER_TEST_H

#include <stddef.h>

struct shader_test {
   char *vertex;
   char *fragment;
};

/* The .shader_test files at or under a NULL-terminated array of paths, in a fixed order. */
char **shader_test_find(char *const *paths, size_t *count);

struct shader_test shader_test_read(const char *path);
void shader_test_free(struct shader_test *test);

#endif
