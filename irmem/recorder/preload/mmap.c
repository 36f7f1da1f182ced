#include "recorder/preload/mmap.h"

#include "recorder/preload/next.h"
#include "recorder/preload/redirect.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>

static struct {
   void *(*mmap)(void *hint, size_t size, int protection, int flags, int file, long offset);
   void *(*mmap64)(void *hint, size_t size, int protection, int flags, int file, int64_t offset);
   void *(*mremap)(void *old, size_t old_size, size_t size, int flags, ...);
   int (*munmap)(void *start, size_t size);
   int (*mprotect)(void *start, size_t size, int protection);
} real;

/* The code of a malloc other than glibc's, whose own calls go past these wrappers. It maps while it
 * holds locks that it also takes for a fork, so it must never wait for irmem. */
static struct range allocator;

static bool
is_recorded(const struct caller *caller)
{
   return caller->ip - allocator.start >= allocator.end - allocator.start;
}

/* A fixed mapping fails where its address is out of range, which is how Wine finds the limit. */
static void *
mapped(void *start, const void *hint, size_t size, int flags, const struct caller *caller)
{
   const enum mapping_kind kind = !(flags & MAP_ANONYMOUS) ? MAPPING_OTHER
                                  : hint                   ? MAPPING_PLACED
                                                           : MAPPING_ANYWHERE;
   if (!is_recorded(caller))
      return start;

   if (start != MAP_FAILED)
      irmem_attach_mapping(&(struct mapping_call){kind, start, size, NULL, 0, 0}, caller);
   else if (errno == ENOMEM && !(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE | MAP_HUGETLB)))
      irmem_attach_mapping_failed(size, caller);
   return start;
}

static void *
own_mmap(void *hint, size_t size, int protection, int flags, int file, long offset)
{
   return mapped(real.mmap(hint, size, protection, flags, file, offset), hint, size, flags,
                 &CALLER);
}

static void *
own_mmap64(void *hint, size_t size, int protection, int flags, int file, int64_t offset)
{
   return mapped(real.mmap64(hint, size, protection, flags, file, offset), hint, size, flags,
                 &CALLER);
}

static void *
own_mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
   const struct caller caller = CALLER;
   va_list rest;

   va_start(rest, flags);
   void *target = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
   va_end(rest);
   if (!is_recorded(&caller))
      return real.mremap(old, old_size, size, flags, target);

   const uint64_t serial = irmem_attach_before_unmap(size < old_size ? old_size - size : 0);
   void *start = real.mremap(old, old_size, size, flags, target);
   if (start != MAP_FAILED)
      irmem_attach_mapping(&(struct mapping_call){MAPPING_MOVED, start, size, old,
                                                  flags & MREMAP_DONTUNMAP ? 0 : old_size, serial},
                           &caller);
   else if (errno == ENOMEM && flags == MREMAP_MAYMOVE)
      irmem_attach_mapping_failed(size, &caller);
   return start;
}

static int
own_munmap(void *start, size_t size)
{
   const struct caller caller = CALLER;
   if (!is_recorded(&caller))
      return real.munmap(start, size);

   const uint64_t serial = irmem_attach_before_unmap(size);
   const int result = real.munmap(start, size);
   if (!result)
      irmem_attach_mapping(&(struct mapping_call){MAPPING_OTHER, NULL, 0, start, size, serial},
                           &caller);
   return result;
}

static int
own_mprotect(void *start, size_t size, int protection)
{
   const bool holds =
      !(protection & PROT_READ) && is_recorded(&CALLER) && irmem_attach_hold_censuses();
   const int result = real.mprotect(start, size, protection);

   if (holds)
      irmem_attach_allow_censuses();
   return result;
}

void
mmap_redirect(void)
{
   const void *libc = next_module_of((const void *)dladdr);
   struct dl_find_object module;

   if (next_module_of((const void *)next.basic.malloc) != libc &&
       !_dl_find_object((void *)next.basic.malloc, &module))
      allocator = (struct range){(uintptr_t)module.dlfo_map_start, (uintptr_t)module.dlfo_map_end};

   real.mmap = dlsym(RTLD_NEXT, "mmap");
   real.mmap64 = dlsym(RTLD_NEXT, "mmap64");
   real.mremap = dlsym(RTLD_NEXT, "mremap");
   real.munmap = dlsym(RTLD_NEXT, "munmap");
   real.mprotect = dlsym(RTLD_NEXT, "mprotect");
   const struct redirect redirects[] = {{real.mmap, own_mmap},
                                        {real.mmap64, own_mmap64},
                                        {real.mremap, own_mremap},
                                        {real.munmap, own_munmap},
                                        {real.mprotect, own_mprotect}};
   /* Another library's mprotect could wait for a lock of its own. */
   const size_t count = sizeof(redirects) / sizeof(redirects[0]) -
                        (next_module_of((const void *)real.mprotect) != libc);

   /* A library such as Mesa's drm-shim defines some of them, and libc the rest. */
   const void *previous = NULL;
   for (size_t i = 0; i < count; i++) {
      const void *definer = next_module_of(redirects[i].function);
      if (definer && definer != previous)
         redirect_functions(definer, redirects, count);
      previous = definer;
   }
}
