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

static VECTOR(struct window) windows;
static struct map window_ids;
static int pagemap = -1;
static bool assumed;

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
   static uint64_t entries[WINDOW_PAGES];
   uint32_t *id = must(map_at(&window_ids, number + 1));
   if (*id)
      return &windows.items[*id - 1];

   if (pagemap < 0 && !assumed)
      pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
   bool known = pread(pagemap, entries, sizeof(entries), (off_t)(number * sizeof(entries))) ==
                (ssize_t)sizeof(entries);
   assumed |= !known;

   struct window *window = must(vector_push(&windows));
   for (unsigned page = 0; page < WINDOW_PAGES; page++) {
      if (!known || entries[page] >> PAGEMAP_SWAPPED_OR_PRESENT_SHIFT)
         window->resident[page / 64] |= (uint64_t)1 << page % 64;
   }
   *id = windows.count;
   return window;
}

static unsigned
page_shift(void)
{
   static unsigned shift;
   return shift ? shift : (shift = __builtin_ctz(getpagesize()));
}

bool
peek_is_resident(uintptr_t address)
{
   uintptr_t page = address >> page_shift();
   return window_for(page / WINDOW_PAGES)->resident[page % WINDOW_PAGES / 64] >> page % 64 & 1;
}

size_t
peek_resident_bytes(uintptr_t start, size_t size)
{
   const size_t page_size = (size_t)1 << page_shift();
   size_t resident = 0;

   /* malloc writes at both ends of a block, and a block this small has no page between them. */
   if (size <= page_size)
      return size;

   for (uintptr_t at = start, end = start + size; at < end;) {
      uintptr_t next = (at | (page_size - 1)) + 1;
      next = next < end ? next : end;
      resident += peek_is_resident(at) ? next - at : 0;
      at = next;
   }
   return resident;
}

bool
peek_finish(void)
{
   bool known = !assumed;

   if (pagemap >= 0)
      close(pagemap);
   pagemap = -1;
   assumed = false;
   vector_free(&windows);
   map_free(&window_ids);
   return known;
}
