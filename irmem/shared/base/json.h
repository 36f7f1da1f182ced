/* Writes JSON Lines with libc alone and no allocation. Commas are put in as needed. `key` is NULL
 * inside an array. One thread at a time. */
#ifndef IRMEM_SHARED_BASE_JSON_H
#define IRMEM_SHARED_BASE_JSON_H

#include "shared/base/output.h"

#include <stdint.h>

/* Each record is one line, which starts with {"record":"KIND". */
void json_begin_record(struct output *output, const char *kind);
void json_end_record(void);

/* Puts the records so far into the file, and closes it. */
void json_flush(void);

/* `bracket` is one of [ { and ] }. */
void json_open(const char *key, char bracket);
void json_close(char bracket);

void json_number(const char *key, int64_t value);
void json_flag(const char *key, bool value);
void json_nothing(void); /* null, inside an array */

/* Bytes that are not UTF-8 become U+FFFD. */
void json_text(const char *key, const char *text);
void json_bytes(const char *key, const char *text, size_t length);

/* A short array of at least one number, inside an array. */
void json_numbers(const int64_t *values, size_t count);
#define JSON_ROW(...)                                                                              \
   json_numbers((const int64_t[]){__VA_ARGS__},                                                    \
                sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

#endif
