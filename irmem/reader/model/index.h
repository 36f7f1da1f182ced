/* A hash table from a pair of integers to an id. */
#ifndef IRMEM_READER_MODEL_INDEX_H
#define IRMEM_READER_MODEL_INDEX_H

#include <stddef.h>
#include <stdint.h>

struct index;

struct index *index_create(const void *context);

/* The same for millions of keys in which the low 32 bits of `a` are a stack, or another id from 0
 * on. Keys with nearby ids lie close together, which spares most misses of the cache. */
struct index *index_create_by_id(const void *context);

/* The id stored for (a, b), which is 0 for a new key. The pointer lasts until the next call. */
uint32_t *index_at(struct index *index, uint64_t a, uint64_t b);

/* The same for a key that is a text and a number. The text is not copied, and must outlive the
 * index. An index holds keys of one kind only. */
uint32_t *index_at_text(struct index *index, const char *text, uint64_t number);

/* For an index whose ids are ordinals in an array: 1 for its first element. Gives the element for
 * `ordinal`, a result of index_at(), and appends a zeroed one if the key is new. */
#define FIND_OR_APPEND(context, array, count, ordinal)                                             \
   (*(ordinal) ? &(array)[*(ordinal)-1] : (*(ordinal) = (count) + 1, APPEND(context, array, count)))

/* A small number that stands for (a, b), to make up longer keys. */
uint32_t index_pair(struct index *index, uint64_t a, uint64_t b);

uint64_t index_hash_bytes(const char *bytes, size_t length);

#endif
