#include "recorder/preload/next.h"

#include "recorder/preload/gl/libraries.h"
#include "recorder/preload/mmap.h"
#include "recorder/preload/new_delete.h"
#include "recorder/preload/side_doors.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

_Alignas(16) char next_early[NEXT_EARLY_BYTES];
static size_t early_used;

static void *
early_malloc(size_t size)
{
   if (size >= sizeof(next_early) - early_used)
      return NULL;
   void *block = next_early + early_used;
   early_used += size / 16 * 16 + 16;
   return block;
}

static void *
early_calloc(size_t count, size_t size)
{
   return count < sizeof(next_early) && size < sizeof(next_early) ? early_malloc(count * size)
                                                                  : NULL;
}

struct next next = {.basic.malloc = early_malloc, .calloc = early_calloc};
enum attach_answer next_answer;

static struct range
find_loader(void)
{
   /* AT_BASE is 0 when the loader was run as the program. */
   uintptr_t base = getauxval(AT_BASE) ? getauxval(AT_BASE) : _r_debug.r_ldbase;
   const ElfW(Ehdr) *header = (const void *)base;
   const ElfW(Phdr) *segments = (const void *)(base + header->e_phoff);
   struct range range = {base, base};

   for (int i = 0; i < header->e_phnum; i++) {
      if (segments[i].p_type == PT_LOAD)
         range.end = base + segments[i].p_vaddr + segments[i].p_memsz;
   }
   return range;
}

const void *
next_module_of(const void *function)
{
   Dl_info info;
   return dladdr(function, &info) ? info.dli_fbase : NULL;
}

/* In front of another allocator's block there may be nothing to read. glibc is tried on one, since
 * its layout is no promise, and it can be told to tag its pointers. */
static bool
has_size_words(const struct allocator *allocator)
{
   const void *libc = next_module_of((const void *)gnu_get_libc_version);
   if (next_module_of((const void *)allocator->malloc) != libc ||
       next_module_of((const void *)allocator->usable_size) != libc)
      return false;

   void *block = allocator->malloc(1);
   const bool agrees = block && !((uint64_t)(uintptr_t)block >> 48) &&
                       blocks_size_by_word((uintptr_t)block) == allocator->usable_size(block);
   allocator->free(block);
   return agrees;
}

/* irmem finds the end of a block by its usable size. tcmalloc gives that as 0 until its constructor
 * has run. */
static bool
knows_sizes(const struct allocator *allocator)
{
   void *block = allocator->malloc(1);
   const bool knows = !block || allocator->usable_size(block);

   allocator->free(block);
   return knows;
}

/* The first allocation comes before the program can have a second thread. */
bool
next_start(void)
{
   static bool starting;
   if (starting)
      return false;

   int saved_errno = errno;
   starting = true;
   if (!next.basic.free) {
      struct next found = {
         {dlsym(RTLD_NEXT, "malloc"), dlsym(RTLD_NEXT, "realloc"), dlsym(RTLD_NEXT, "free"),
          dlsym(RTLD_NEXT, "malloc_usable_size"), false},
         dlsym(RTLD_NEXT, "calloc"),
         dlsym(RTLD_NEXT, "memalign"),
         dlsym(RTLD_NEXT, "aligned_alloc"),
         dlsym(RTLD_NEXT, "posix_memalign"),
         find_loader(),
      };
      found.basic.has_size_words = has_size_words(&found.basic);
      next = found;
   }
   enum attach_answer answer = irmem_attach_start(&next.basic);
   if (answer == ATTACH_RECORD && !knows_sizes(&next.basic))
      answer = ATTACH_ASK_AGAIN;
   if (answer == ATTACH_ASK_AGAIN)
      irmem_attach_missed_block();
   if (answer == ATTACH_RECORD) {
      side_doors_redirect();
      mmap_redirect();
      gl_libraries_start();
   }
   if (answer != ATTACH_ASK_AGAIN)
      new_delete_start(answer == ATTACH_RECORD);
   next_answer = answer;
   starting = false;
   errno = saved_errno;
   return next_answer == ATTACH_RECORD;
}

/* libirmem's own constructor has called malloc by now. If that did not come here, the program has a
 * malloc of its own built in, and a profile would be empty. If it came too early for the next
 * allocator, recording starts now, before the program maps anything. */
__attribute__((constructor)) static void
check_for_bypass(void)
{
   if (!next.basic.free)
      irmem_attach_bypassed();
   else
      next_is_recording();
}
