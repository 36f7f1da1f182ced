#include "census/peek.h"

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

/* The thread that takes the census shares this with its helper. */
static struct {
   struct lock lock;
   VECTOR(struct window) windows;
   struct map window_ids;
   long pagemap;
   bool assumed;
} residency = {.pagemap = -1};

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

size_t
peek_block(uintptr_t start, size_t size, size_t offset, void *bytes, size_t count)
{
   if (peek_could_be_guarded(start, size, offset + count))
      return peek(start + offset, bytes, count);
   memcpy(bytes, (const void *)(start + offset), count);
   return count;
}

/* Needs the lock. */
static struct window
read_window(uintptr_t number)
{
   static uint64_t entries[WINDOW_PAGES];
   struct window window = {0};

   if (residency.pagemap < 0 && !residency.assumed)
      residency.pagemap = syscall(SYS_openat, AT_FDCWD, "/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
   const bool known = syscall(SYS_pread64, residency.pagemap, entries, sizeof(entries),
                              number * sizeof(entries)) == (long)sizeof(entries);
   residency.assumed |= !known;

   for (unsigned page = 0; page < WINDOW_PAGES; page++) {
      const bool is_resident = !known || entries[page] >> PAGEMAP_SWAPPED_OR_PRESENT_SHIFT;
      window.resident[page / 64] |= (uint64_t)is_resident << page % 64;
   }
   return window;
}

static struct window
window_for(uintptr_t number)
{
   lock_take(&residency.lock);
   uint32_t *id = map_at(&residency.window_ids, number + 1);
   if (id && !*id && vector_reserve(&residency.windows, residency.windows.count + 1)) {
      *id = ++residency.windows.count;
      residency.windows.items[*id - 1] = read_window(number);
   }
   const bool has_room = id && *id;
   const struct window window = has_room ? residency.windows.items[*id - 1] : (struct window){0};
   lock_release(&residency.lock);
   must(has_room);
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
   const struct window window = window_for(page / WINDOW_PAGES);

   return has_page(&window, page);
}

size_t
peek_resident_bytes(uintptr_t start, size_t size)
{
   const size_t page_size = (size_t)1 << page_shift();
   size_t resident = 0;

   /* malloc writes at both ends of a block, and a block this small has no page between them. */
   if (size <= page_size)
      return size;

   struct window window = window_for((start >> page_shift()) / WINDOW_PAGES);
   for (uintptr_t at = start, end = start + size, page = start >> page_shift(); at < end; page++) {
      uintptr_t next = (at | (page_size - 1)) + 1;
      next = next < end ? next : end;
      if (page % WINDOW_PAGES == 0)
         window = window_for(page / WINDOW_PAGES);
      resident += has_page(&window, page) ? next - at : 0;
      at = next;
   }
   return resident;
}

bool
peek_finish(void)
{
   const bool known = !residency.assumed;

   if (residency.pagemap >= 0)
      syscall(SYS_close, residency.pagemap);
   residency.pagemap = -1;
   residency.assumed = false;
   vector_free(&residency.windows);
   map_free(&residency.window_ids);
   return known;
}
