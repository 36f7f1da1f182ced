/* Numbers as people read them. A result that is new is a talloc child of `context`. */
#ifndef IRMEM_READER_MODEL_WORDS_H
#define IRMEM_READER_MODEL_WORDS_H

#include <stdint.h>

/* "1,234,567" */
const char *words_number(const void *context, uint64_t number);

/* "1 shader", "2,904 shaders" */
const char *words_count(const void *context, uint64_t count, const char *noun);

/* "512 B", "14.4 MB", "1,185 MB": powers of 1,000. */
const char *words_size(const void *context, uint64_t bytes);

/* How `after` differs from `before`: "+14.4 MB", "-1,024", or "0". */
const char *words_change(const void *context, uint64_t before, uint64_t after,
                         const char *(*spell)(const void *, uint64_t));

/* "+3.2%", "x12", or "new" if `before` is 0. */
const char *words_growth(const void *context, uint64_t before, uint64_t after);

/* "12.5%" */
const char *words_share(const void *context, uint64_t part, uint64_t whole);

/* "40 ms", "12.3 s" */
const char *words_duration(const void *context, uint64_t milliseconds);

/* With a capital letter and a full stop. */
const char *words_sentence(const void *context, const char *text);

/* `list` with one more item. A list starts as NULL. */
const char *words_join(const void *context, const char *list, const char *separator,
                       const char *item);

/* A profile's time_unit, with Massif's abbreviations spelt out. */
const char *words_time_unit(const char *unit);

#endif
