#include "recorder/census/peek.h"

#include "recorder/census/mappings.h"
#include "shared/base/containers.h"
#include "shared/base/must.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The bits of /proc/PID/pagemap. */
#define ENTRY_EXCLUSIVE ((uint64_t)1 << 56)
#define ENTRY_OF_FILE ((uint64_t)1 << 61)
#define ENTRY_SWAPPED ((uint64_t)1 << 62)
#define ENTRY_PRESENT ((uint64_t)1 << 63)

enum {
   GROUP_PAGES = 128,
   MOST_GROUPS = 8192, /* that are remembered */
   KNOWN_HEAPS = 8,
   CORE_PAGES = 16384, /* that one call to mincore tells of */
};

/* The pages that one read tells of. */
struct page_group {
   uint8_t states[GROUP_PAGES];
};

static struct {
   VECTOR(struct page_group) groups;
   struct map group_ids;
   bool assumed;
} pagemap;

/* Heaps of threads' arenas that have been met since peek_finish(). */
static struct range known_heaps[KNOWN_HEAPS];

static unsigned char core_states[CORE_PAGES];

/* These are open only during a census. */
struct proc_file {
   const char *path;
   int descriptor;
   bool is_open;
};

static struct proc_file pagemap_file = {.path = "/proc/thread-self/pagemap"};
static struct proc_file memory_file = {.path = "/proc/thread-self/mem"};

static size_t
read_file(struct proc_file *file, void *bytes, size_t size, uint64_t offset)
{
   if (!file->is_open)
      file->descriptor = system_open(file->path, O_RDONLY);
   file->is_open = true;
   return system_read_at(file->descriptor, bytes, size, offset);
}

static void
close_file(struct proc_file *file)
{
   if (file->is_open)
      system_close(file->descriptor);
   file->is_open = false;
}

size_t
peek_even_if_protected(uintptr_t address, void *bytes, size_t size)
{
   const size_t count = system_peek(address, bytes, size);
   return count ? count : read_file(&memory_file, bytes, size, address);
}

uintptr_t
peek_word(uintptr_t address)
{
   uintptr_t word = 0;
   return system_peek(address, &word, sizeof(word)) == sizeof(word) ? word : 0;
}

size_t
peek_block(uintptr_t start, size_t size, size_t offset, void *bytes, size_t count)
{
   const size_t room = offset < size ? size - offset : 0;

   count = count < room ? count : room;
   const bool is_in_last_page = (start + offset) / SMALLEST_PAGE == (start + size) / SMALLEST_PAGE;

   if (!is_in_last_page && peek_could_be_guarded(start, size, offset + count))
      return system_peek(start + offset, bytes, count);
   memcpy(bytes, (const void *)(start + offset), count);
   return count;
}

static bool
is_in_thread_heap(uintptr_t address)
{
   const uintptr_t start = mappings_thread_heap_start(address);
   struct range *heap = &known_heaps[hash_add(0, start) % KNOWN_HEAPS];

   if (heap->start != start)
      *heap = (struct range){start, start + mappings_thread_heap_size(start)};
   return address < heap->end;
}

/* Most blocks lie below the program's break or in a thread's heap, and then there is no need to ask
 * the kernel about each. */
static bool
is_mapped(uintptr_t address)
{
   static uintptr_t lowest_break = UINTPTR_MAX;
   const uintptr_t now = (uintptr_t)sbrk(0);

   lowest_break = now < lowest_break ? now : lowest_break;
   return (address >= lowest_break && address < now) ||
          (blocks_allocator.has_size_words && is_in_thread_heap(address)) ||
          system_is_readable(address);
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

   const size_t known =
      read_file(&pagemap_file, entries, sizeof(entries), number * sizeof(entries)) /
      sizeof(*entries);

   pagemap.assumed |= !known;
   for (size_t page = 0; page < GROUP_PAGES; page++) {
      const uint64_t entry = page < known ? entries[page] : ENTRY_SWAPPED | ENTRY_OF_FILE;
      group->states[page] = entry & (ENTRY_PRESENT | ENTRY_SWAPPED)
                               ? PAGE_RESIDENT | (entry & ENTRY_OF_FILE ? 0 : PAGE_MODIFIED) |
                                    (entry & (ENTRY_EXCLUSIVE | ENTRY_SWAPPED) ? PAGE_EXCLUSIVE : 0)
                               : 0;
   }
}

static unsigned
page_shift(void)
{
   static unsigned shift;
   return shift ? shift : (shift = __builtin_ctz(getpagesize()));
}

static unsigned
state_of(uintptr_t page)
{
   static uint64_t last_number;
   static uint32_t last_id;
   const uint64_t number = page / GROUP_PAGES;

   if (number != last_number || !pagemap.groups.count) {
      if (pagemap.groups.count == MOST_GROUPS) {
         pagemap.groups.count = 0;
         map_free(&pagemap.group_ids);
      }
      uint32_t *id = must(map_at(&pagemap.group_ids, number + 1));
      if (!*id) {
         read_group(must(vector_push(&pagemap.groups)), number);
         *id = pagemap.groups.count;
      }
      last_number = number;
      last_id = *id;
   }
   return pagemap.groups.items[last_id - 1].states[page % GROUP_PAGES];
}

bool
peek_is_resident(uintptr_t address)
{
   return state_of(address >> page_shift()) & PAGE_RESIDENT;
}

bool
peek_is_in_core(uintptr_t address)
{
   unsigned char state = 0;
   return system_pages_in_core(address >> page_shift() << page_shift(), 1, &state) && state & 1;
}

/* The first page from `page` on whose being in core is as wanted, or else `end`. If the kernel does
 * not say, all are in core. Over empty address space this is far quicker than the pagemap. */
static uintptr_t
find_in_core(uintptr_t page, uintptr_t end, bool is_wanted)
{
   for (size_t count = GROUP_PAGES; page < end; page += count, count *= 2) {
      count = count < CORE_PAGES ? count : CORE_PAGES;
      count = count < end - page ? count : end - page;
      if (!system_pages_in_core(page << page_shift(), count << page_shift(), core_states))
         return is_wanted ? page : end;
      const unsigned char *found = memchr(core_states, is_wanted, count);
      if (found)
         return page + (found - core_states);
   }
   return end;
}

/* mincore takes a page that is swapped out for one that was never touched. */
static bool
has_swapped_pages(void)
{
   static char status[SMALLEST_PAGE];

   system_read_text("/proc/thread-self/status", status, sizeof(status));
   const char *line = strstr(status, "VmSwap:");
   return !line || strtoul(line + strlen("VmSwap:"), NULL, 10);
}

static uintptr_t
find_page(uintptr_t page, uintptr_t end, enum page_state state)
{
   for (size_t untouched = 0; page < end && !(state_of(page) & state); page++) {
      untouched = state_of(page) ? 0 : untouched + 1;
      if (untouched == GROUP_PAGES && end - page > CORE_PAGES / 4 && !has_swapped_pages()) {
         page = find_in_core(page + 1, end, true) - 1;
         untouched = 0;
      }
   }
   return page;
}

struct range
peek_next_pages(struct range range, enum page_state state)
{
   if (range.start >= range.end)
      return (struct range){0};

   const uintptr_t end = ((range.end - 1) >> page_shift()) + 1;
   uintptr_t first = range.start >> page_shift(), last;
   if (state == PAGE_IN_CORE) {
      first = find_in_core(first, end, true);
      last = find_in_core(first, end, false);
   } else {
      for (last = first = find_page(first, end, state); last < end && state_of(last) & state;)
         last++;
   }
   if (first == last)
      return (struct range){0};
   return (struct range){first << page_shift() > range.start ? first << page_shift() : range.start,
                         last < end ? last << page_shift() : range.end};
}

size_t
peek_bytes_in_state(struct range range, enum page_state state)
{
   size_t bytes = 0;

   for (struct range run; (run = peek_next_pages(range, state)).end; range.start = run.end)
      bytes += run.end - run.start;
   return bytes;
}

size_t
peek_resident_bytes(uintptr_t start, size_t size)
{
   /* malloc writes at both ends of a block, and a block this small has no page between them. */
   if (size <= (size_t)1 << page_shift())
      return size;

   const uintptr_t first = start >> page_shift(),
                   count = ((start + size - 1) >> page_shift()) - first + 1;
   if (count > GROUP_PAGES ||
       !system_pages_in_core(first << page_shift(), count << page_shift(), core_states))
      return peek_bytes_in_state((struct range){start, start + size}, PAGE_RESIDENT);

   size_t absent = 0;
   for (uintptr_t page = first; page < first + count; page++) {
      const uintptr_t low = page == first ? start : page << page_shift();
      const uintptr_t high = page + 1 == first + count ? start + size : (page + 1) << page_shift();
      absent += core_states[page - first] & 1 ? 0 : high - low;
   }
   return size - absent;
}

bool
peek_finish(void)
{
   const bool known = !pagemap.assumed;

   close_file(&pagemap_file);
   close_file(&memory_file);
   pagemap.assumed = false;
   memset(known_heaps, 0, sizeof(known_heaps));
   vector_free(&pagemap.groups);
   map_free(&pagemap.group_ids);
   return known;
}
