/* The tools' own memory: talloc, with running out of it ending the program. */
#ifndef IRMEM_READER_MODEL_MEMORY_H
#define IRMEM_READER_MODEL_MEMORY_H

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN and MAX */
#include <talloc.h>

/* Returns `pointer`. If that is NULL, says so and exits with status 2. */
void *memory_check(void *pointer) __attribute__((returns_nonnull));

/* Zeroed memory for `count` elements. */
#define NEW_ARRAY(context, type, count)                                                            \
   ((type *)memory_check(talloc_zero_array(context, type, count)))
#define NEW(context, type) NEW_ARRAY(context, type, 1)

/* A new string, as printf would write it. */
#define FORMAT(context, ...) ((char *)memory_check(talloc_asprintf(context, __VA_ARGS__)))

/* Hands a reference over to `context`, which drops it when it is freed. Returns `value`. */
json_t *memory_own_json(const void *context, json_t *value);

/* Used by APPEND. */
void *memory_grow(const void *context, void *array, size_t count, size_t element_size);

/* Adds a zeroed element to `array`, raises `count`, and gives the element's address. The array
 * starts as NULL, grows only in this way, and may move. Arguments are evaluated several times. */
#define APPEND(context, array, count)                                                              \
   ((array) = memory_grow(context, array, count, sizeof(__typeof__(*(array)))), &(array)[(count)++])

/* qsort for an array that may be NULL when it is empty. */
void memory_sort(void *array, size_t count, size_t size, int (*order)(const void *, const void *));
#define SORT(array, count, order) memory_sort(array, count, sizeof(__typeof__(*(array))), order)

/* For qsort: negative when `a` is the larger. */
#define DESCENDING(a, b) (((a) < (b)) - ((a) > (b)))

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#endif
