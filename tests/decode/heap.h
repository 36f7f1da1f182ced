/* A made-up heap: blocks that are entered in the recorder's books by hand. */
#ifndef TESTS_DECODE_HEAP_H
#define TESTS_DECODE_HEAP_H

#include "recorder/api/spans.h"
#include "recorder/census/owners.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* What follows is allocated by a new module, of which nothing has been learned. */
void heap_begin_module(void);

/* Of the ralloc blocks that follow. */
extern size_t heap_header_words;

/* Zero-filled. A ralloc block has Mesa's header, and `parent` can be NULL. */
uintptr_t *heap_malloc(size_t size);
uintptr_t *heap_ralloc(uintptr_t *parent, size_t words);

/* From malloc, by a library of this name, or by operator new for it. */
uintptr_t *heap_malloc_in(const char *library, size_t size);
uintptr_t *heap_new_in(const char *library, size_t size);

/* Gives a ralloc block a destructor. */
void heap_set_destructor(uintptr_t *block);

/* An empty exec_list, and a node at its end. */
void heap_list(uintptr_t *list);
void heap_append(uintptr_t *list, uintptr_t *node);

/* Runs the decoders, with all threads taken to be idle. The graph lasts until heap_end(). */
struct graph *heap_decode(void);

/* The same for a call that has left all of the latest module's blocks alive. */
struct graph *heap_decode_span(enum span_kind kind, struct handle *subject);

/* The same for a sample of one block. Returns whether its tree fitted. */
bool heap_sample(const void *start, uint32_t tree_blocks);
void heap_sample_with_holders(const void *start);

struct object *heap_object(const void *pointer);
const char *heap_type(const void *pointer);

/* A teardown for cmocka. */
int heap_end(void **state);

#endif
