/* The malloc family. Without IR_MEM, each function only forwards. */
#include "recorder/preload/malloc.h"

#include "recorder/preload/gl/libraries.h"
#include "recorder/preload/next.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

static inline void *
recorded(void *block, size_t size, const struct caller *caller)
{
   irmem_attach_add(block, size, caller, false);
   return block;
}

static inline bool
is_loader(const void *code)
{
   return (uintptr_t)code - next.loader.start < next.loader.end - next.loader.start;
}

void *
own_malloc(size_t size)
{
   if (!next_is_recording())
      return next.basic.malloc(size);
   return recorded(next.basic.malloc(attach_padded(size)), size, &CALLER);
}

void *
own_calloc(size_t count, size_t size)
{
   size_t total;

   if (!next_is_recording() || __builtin_mul_overflow(count, size, &total))
      return next.calloc(count, size);

   /* The loader does so for a new library, once it has mapped it and before it binds anything.
    * Its one calloc outside dlopen is for a new thread's TLS, with two words for each module. */
   if (unlikely(is_loader(__builtin_return_address(0))) && size != 2 * sizeof(void *))
      gl_libraries_look_again();

   void *block = next.calloc(1, attach_padded(total));
   irmem_attach_add(block, total, &CALLER, true);
   return block;
}

static inline void *
resize(void *block, size_t size, const struct caller *caller)
{
   bool recording = next_is_recording();
   size_t early_size = next_early_size(block);

   if (block && !early_size)
      return recording ? irmem_attach_realloc(block, size, caller)
                       : next.basic.realloc(block, size);

   void *fresh = recording ? recorded(next.basic.malloc(attach_padded(size)), size, caller)
                           : next.basic.malloc(size);
   if (fresh && block)
      memcpy(fresh, block, size < early_size ? size : early_size);
   return fresh;
}

void *
own_realloc(void *block, size_t size)
{
   return resize(block, size, &CALLER);
}

void *
own_reallocarray(void *block, size_t count, size_t size)
{
   size_t total;

   if (__builtin_mul_overflow(count, size, &total)) {
      errno = ENOMEM;
      return NULL;
   }
   return resize(block, total, &CALLER);
}

void
own_free(void *block)
{
   if (!block || unlikely(next_early_size(block)))
      return;
   if (!next_is_recording()) {
      next.basic.free(block);
      return;
   }

   /* This also catches the libraries that libc unloads by itself, as wrapping dlclose would not. */
   if (unlikely(is_loader(__builtin_return_address(0))))
      irmem_attach_loader_freed();
   irmem_attach_free(block, &CALLER);
}

static inline void *
align(size_t alignment, size_t size, const struct caller *caller)
{
   if (!next_is_recording())
      return next.memalign(alignment, size);
   return recorded(next.memalign(alignment, attach_padded(size)), size, caller);
}

void *
own_memalign(size_t alignment, size_t size)
{
   return align(alignment, size, &CALLER);
}

void *
own_valloc(size_t size)
{
   return align(getpagesize(), size, &CALLER);
}

void *
own_pvalloc(size_t size)
{
   size_t page = getpagesize();
   return align(page, size > SIZE_MAX - page ? SIZE_MAX : (size + page - 1) / page * page, &CALLER);
}

/* Some allocators, such as Scudo, refuse a size that is not a multiple of the alignment. */
void *
own_aligned_alloc(size_t alignment, size_t size)
{
   if (!next_is_recording())
      return next.aligned_alloc(alignment, size);
   if (alignment && !(alignment & (alignment - 1)))
      return align(alignment, size, &CALLER);
   return recorded(next.aligned_alloc(alignment, attach_padded(size)), size, &CALLER);
}

int
own_posix_memalign(void **block, size_t alignment, size_t size)
{
   if (!next_is_recording())
      return next.posix_memalign(block, alignment, size);

   int error = next.posix_memalign(block, alignment, attach_padded(size));
   if (error != EINVAL)
      recorded(error ? NULL : *block, size, &CALLER);
   return error;
}

/* A program may fill all that this returns, so it must stop short of irmem's tail. */
size_t
own_malloc_usable_size(void *block)
{
   if (!block || next_early_size(block))
      return 0;
   return next_is_recording() ? irmem_attach_usable_size(block) : next.basic.usable_size(block);
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared. */
#define EXPORT(name) __typeof__(name) name __attribute__((alias("own_" #name)))
EXPORT(malloc);
EXPORT(calloc);
EXPORT(realloc);
EXPORT(reallocarray);
EXPORT(free);
EXPORT(memalign);
EXPORT(aligned_alloc);
EXPORT(posix_memalign);
EXPORT(valloc);
EXPORT(pvalloc);
EXPORT(malloc_usable_size);
