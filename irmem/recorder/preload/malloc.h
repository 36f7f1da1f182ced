/* The malloc family of this library, under names that no program can displace. */
#ifndef IRMEM_RECORDER_PRELOAD_MALLOC_H
#define IRMEM_RECORDER_PRELOAD_MALLOC_H

#include <stddef.h>

#pragma GCC visibility push(hidden)

void *own_malloc(size_t size);
void *own_calloc(size_t count, size_t size);
void *own_realloc(void *block, size_t size);
void *own_reallocarray(void *block, size_t count, size_t size);
void own_free(void *block);
void *own_memalign(size_t alignment, size_t size);
void *own_aligned_alloc(size_t alignment, size_t size);
int own_posix_memalign(void **block, size_t alignment, size_t size);
void *own_valloc(size_t size);
void *own_pvalloc(size_t size);
size_t own_malloc_usable_size(void *block);

#pragma GCC visibility pop
#endif
