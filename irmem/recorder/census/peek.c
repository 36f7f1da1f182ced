#include "recorder/census/peek.h"

#include "shared/base/containers.h"
#include "shared/base/must.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The bits of /proc/PID/pagemap. */
#define PAGE_EXCLUSIVE ((uint64_t)1 << 56)
#define PAGE_SWAPPED ((uint64_t)1 << 62)
#define PAGE_PRESENT ((uint64_t)1 << 63)

enum {
   GROUP_PAGES = 128,
   IS_RESIDENT = 1,
   IS_EXCLUSIVE = 2,
};

/* The pages that one read tells of. */
struct page_group {
   uint8_t states[GROUP_PAGES];
};

static struct {
   VECTOR(struct page_group) groups;
   struct map group_ids;
   int file;
   bool is_open, assumed;
} pagemap;

uintptr_t
peek_word(uintptr_t address)
{
   uintptr_t word = 0;
   return system_peek(address, &word, sizeof(word)) == sizeof(word) ? word : 0;
}

size_t
peek_block(uintptr_t start, size_t size, size_t offset, void *bytes, size_t count)
{
   if (peek_could_be_guarded(start, size, offset + count))
      return system_peek(start + offset, bytes, count);
   memcpy(bytes, (const void *)(start + offset), count);
   return count;
}

/* Most blocks lie below the program's break, where there is no need to ask the kernel. */
static bool
is_mapped(uintptr_t address)
{
   static uintptr_t lowest_break = UINTPTR_MAX;
   const uintptr_t now = (uintptr_t)sbrk(0);

   lowest_break = now < lowest_break ? now : lowest_break;
   return (address >= lowest_break && address < now) || system_is_readable(address);
}

bool
peek_record(uintptr_t start, struct block *record)
{
   if (!blocks_is_live(start) || !is_mapped(start - sizeof(size_t)))
      return false;
   const uintptr_t last = start + blocks_usable_size(start) - 1;
   if (last - start < BLOCK_TAIL ||
       (last / SMALLEST_PAGE != (start - sizeof(size_t)) / SMALLEST_PAGE && !is_mapped(last)))
      return false;
   *record = blocks_read(start);
   return record->site;
}

static void
read_group(struct page_group *group, uint64_t number)
{
   static uint64_t entries[GROUP_PAGES];

   if (!pagemap.is_open)
      pagemap.file = system_open("/proc/thread-self/pagemap", O_RDONLY);
   pagemap.is_open = true;
   const size_t known =
      system_read_at(pagemap.file, entries, sizeof(entries), number * sizeof(entries)) /
      sizeof(*entries);
   pagemap.assumed |= !known;

   for (size_t page = 0; page < GROUP_PAGES; page++) {
      const uint64_t entry = page < known ? entries[page] : PAGE_SWAPPED;
      group->states[page] = (entry & (PAGE_PRESENT | PAGE_SWAPPED) ? IS_RESIDENT : 0) |
                            (entry & (PAGE_EXCLUSIVE | PAGE_SWAPPED) ? IS_EXCLUSIVE : 0);
   }
}

static unsigned
page_shift(void)
{
   static unsigned shift;
   return shift ? shift : (shift = __builtin_ctz(getpagesize()));
}

/* The states of the address's page and of those that follow it in its group. */
static const uint8_t *
states_from(uintptr_t address)
{
   const uintptr_t page = address >> page_shift();
   uint32_t *id = must(map_at(&pagemap.group_ids, page / GROUP_PAGES + 1));

   if (!*id) {
      read_group(must(vector_push(&pagemap.groups)), page / GROUP_PAGES);
      *id = pagemap.groups.count;
   }
   return &pagemap.groups.items[*id - 1].states[page % GROUP_PAGES];
}

bool
peek_is_resident(uintptr_t address)
{
   return *states_from(address) & IS_RESIDENT;
}

bool
peek_is_exclusive(uintptr_t address)
{
   return *states_from(address) & IS_EXCLUSIVE;
}

size_t
peek_resident_bytes(uintptr_t start, size_t size)
{
   const size_t page_size = (size_t)1 << page_shift();
   size_t resident = 0;

   /* malloc writes at both ends of a block, and a block this small has no page between them. */
   if (size <= page_size)
      return size;

   const uint8_t *state = NULL;
   for (uintptr_t at = start, end = start + size, next; at < end; at = next) {
      next = end - at > page_size - at % page_size ? (at | (page_size - 1)) + 1 : end;
      state = state && (at >> page_shift()) % GROUP_PAGES ? state + 1 : states_from(at);
      resident += *state & IS_RESIDENT ? next - at : 0;
   }
   return resident;
}

bool
peek_finish(void)
{
   const bool known = !pagemap.assumed;

   if (pagemap.is_open)
      system_close(pagemap.file);
   pagemap.is_open = pagemap.assumed = false;
   vector_free(&pagemap.groups);
   map_free(&pagemap.group_ids);
   return known;
}
