#include "recorder/preload/side_doors.h"

#include "recorder/preload/malloc.h"
#include "recorder/preload/next.h"
#include "recorder/preload/redirect.h"

#include <dlfcn.h>

enum {
   MALLOCX_ZERO = 0x40
};

static struct {
   void *(*mallocx)(size_t size, int flags);
   void *(*rallocx)(void *block, size_t size, int flags);
   void (*dallocx)(void *block, int flags);
   size_t (*nallocx)(size_t size, int flags);
} jemalloc;

static void *
own_mallocx(size_t size, int flags)
{
   void *block = jemalloc.mallocx(attach_padded(size), flags);

   irmem_attach_add(block, size, &CALLER, flags & MALLOCX_ZERO);
   return block;
}

static void *
own_rallocx(void *block, size_t size, int flags)
{
   const size_t old_size = irmem_attach_usable_size(block);
   if (!irmem_attach_release(block))
      return NULL;

   char *resized = jemalloc.rallocx(block, attach_padded(size), flags);
   /* jemalloc takes irmem's tail for the program's data. */
   if (resized && flags & MALLOCX_ZERO && size > old_size)
      memset(resized + old_size, 0, size - old_size);
   irmem_attach_add(resized ? resized : block, resized ? size : old_size, &CALLER, true);
   return resized;
}

static void
own_dallocx(void *block, int flags)
{
   if (irmem_attach_release(block))
      jemalloc.dallocx(block, flags);
}

/* The size that the program knows is not the one that was asked of the allocator. */
static void
own_sdallocx(void *block, size_t size, int flags)
{
   (void)size;
   if (jemalloc.dallocx)
      own_dallocx(block, flags);
   else
      own_free(block);
}

/* This also serves for xallocx, which may always decline to resize a block in place. */
static size_t
own_sallocx(void *block)
{
   return irmem_attach_usable_size(block);
}

/* A program may use as much of a block as this says. */
static size_t
own_nallocx(size_t size, int flags)
{
   return jemalloc.nallocx(attach_padded(size), flags) ? size : 0;
}

/* mimalloc would take irmem's tail for the program's data, and not clear it. */
static void *
own_rezalloc(void *block, size_t size)
{
   const size_t old_size = own_malloc_usable_size(block);
   char *resized = own_realloc(block, size);

   if (resized && size > old_size)
      memset(resized + old_size, 0, size - old_size);
   return resized;
}

static void *
own_recalloc(void *block, size_t count, size_t size)
{
   size_t total;
   return own_rezalloc(block, __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

/* It may always decline to resize a block in place. */
static void *
own_expand(void *block, size_t size)
{
   return size <= own_malloc_usable_size(block) ? block : NULL;
}

static void *
find(const void *module, const char *name)
{
   void *function = dlsym(RTLD_NEXT, name);
   return function && next_module_of(function) == module ? function : NULL;
}

void
side_doors_redirect(void)
{
   const void *module = next_module_of((const void *)next.basic.malloc);

   /* A look-up that fails is slow, and other allocators have none of the family without this. */
   if ((jemalloc.nallocx = find(module, "nallocx"))) {
      jemalloc.mallocx = find(module, "mallocx");
      jemalloc.rallocx = find(module, "rallocx");
      jemalloc.dallocx = find(module, "dallocx");
   }
   /* Other names for the same functions, such as tc_malloc and mi_free, come along. A sized free is
    * given the size that the program knows, which is not the one that was asked of the allocator.
    */
   const struct redirect redirects[] = {
      {find(module, "malloc"), own_malloc},
      {find(module, "calloc"), own_calloc},
      {find(module, "realloc"), own_realloc},
      {find(module, "reallocarray"), own_reallocarray},
      {find(module, "free"), own_free},
      {find(module, "memalign"), own_memalign},
      {find(module, "aligned_alloc"), own_aligned_alloc},
      {find(module, "posix_memalign"), own_posix_memalign},
      {find(module, "valloc"), own_valloc},
      {find(module, "pvalloc"), own_pvalloc},
      {find(module, "malloc_usable_size"), own_malloc_usable_size},
      {find(module, "free_sized"), own_free},
      {find(module, "free_aligned_sized"), own_free},
      {find(module, "cfree"), own_free},
      {find(module, "tc_free_sized"), own_free},
      {find(module, "tc_delete_nothrow"), own_free},
      {find(module, "tc_delete_aligned"), own_free},
      {find(module, "tc_delete_aligned_nothrow"), own_free},
      {find(module, "tc_delete_sized_aligned"), own_free},
      {find(module, "mi_free_size"), own_free},
      {find(module, "mi_free_aligned"), own_free},
      {find(module, "mi_free_size_aligned"), own_free},
      {find(module, "mi_malloc_size"), own_malloc_usable_size},
      {find(module, "mi_malloc_usable_size"), own_malloc_usable_size},
      {find(module, "mi_reallocn"), own_reallocarray},
      {find(module, "mi_rezalloc"), own_rezalloc},
      {find(module, "mi_recalloc"), own_recalloc},
      {find(module, "mi_expand"), own_expand},
      {jemalloc.mallocx, own_mallocx},
      {jemalloc.rallocx, own_rallocx},
      {jemalloc.dallocx, own_dallocx},
      {jemalloc.nallocx, own_nallocx},
      {find(module, "sdallocx"), own_sdallocx},
      {jemalloc.mallocx ? find(module, "sallocx") : NULL, own_sallocx},
      {jemalloc.mallocx ? find(module, "xallocx") : NULL, own_sallocx},
   };
   redirect_functions(module, redirects, sizeof(redirects) / sizeof(redirects[0]));
}
