#include "census/peek.h"

#include "census/helper.h"
#include "census/must.h"
#include "record/threads.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
   WINDOW_PAGES = 512,
   PAGEMAP_SWAPPED_OR_PRESENT_SHIFT = 62
};

struct window {
   uint64_t resident[WINDOW_PAGES / 64];
};

/* One for the thread that takes the census, and one for its helper. */
static struct residency {
   _Alignas(HELPER_ALIGNMENT) VECTOR(struct window) windows;
   struct map window_ids;
   long pagemap;
   bool is_open, assumed;
   uint64_t entries[WINDOW_PAGES];
} residencies[2];

size_t
peek(uintptr_t address, void *bytes, size_t size)
{
   struct iovec to = {bytes, size}, from = {(void *)address, size};
   long count = syscall(SYS_process_vm_readv, threads_self->id, &to, 1UL, &from, 1UL, 0UL);
   return count > 0 ? count : 0;
}

uintptr_t
peek_word(uintptr_t address)
{
   uintptr_t word = 0;
   return peek(address, &word, sizeof(word)) == sizeof(word) ? word : 0;
}

static const struct window *
window_for(uintptr_t number)
{
   struct residency *own = &residencies[helper_is_self()];
   uint32_t *id = must(map_at(&own->window_ids, number + 1));
   if (*id)
      return &own->windows.items[*id - 1];

   if (!own->is_open && !own->assumed) {
      own->pagemap = syscall(SYS_openat, AT_FDCWD, "/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
      own->is_open = own->pagemap >= 0;
   }
   const bool known = syscall(SYS_pread64, own->pagemap, own->entries, sizeof(own->entries),
                              number * sizeof(own->entries)) == (long)sizeof(own->entries);
   own->assumed |= !known;

   struct window *window = must(vector_push(&own->windows));
   for (unsigned page = 0; page < WINDOW_PAGES; page++) {
      if (!known || own->entries[page] >> PAGEMAP_SWAPPED_OR_PRESENT_SHIFT)
         window->resident[page / 64] |= (uint64_t)1 << page % 64;
   }
   *id = own->windows.count;
   return window;
}

static unsigned
page_shift(void)
{
   static unsigned shift;
   return shift ? shift : (shift = __builtin_ctz(getpagesize()));
}

static bool
has_page(const struct window *window, uintptr_t page)
{
   return window->resident[page % WINDOW_PAGES / 64] >> page % 64 & 1;
}

bool
peek_is_resident(uintptr_t address)
{
   const uintptr_t page = address >> page_shift();
   return has_page(window_for(page / WINDOW_PAGES), page);
}

size_t
peek_resident_bytes(uintptr_t start, size_t size)
{
   const size_t page_size = (size_t)1 << page_shift();
   size_t resident = 0;

   /* malloc writes at both ends of a block, and a block this small has no page between them. */
   if (size <= page_size)
      return size;

   const struct window *window = NULL;
   for (uintptr_t at = start, end = start + size, page = start >> page_shift(); at < end; page++) {
      uintptr_t next = (at | (page_size - 1)) + 1;
      next = next < end ? next : end;
      if (!window || page % WINDOW_PAGES == 0)
         window = window_for(page / WINDOW_PAGES);
      resident += has_page(window, page) ? next - at : 0;
      at = next;
   }
   return resident;
}

bool
peek_finish(void)
{
   bool known = true;

   for (struct residency *own = residencies; own < residencies + 2; own++) {
      known &= !own->assumed;
      if (own->is_open)
         syscall(SYS_close, own->pagemap);
      own->is_open = own->assumed = false;
      vector_free(&own->windows);
      map_free(&own->window_ids);
   }
   return known;
}
