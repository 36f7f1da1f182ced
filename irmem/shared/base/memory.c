/* Small requests are rounded up to a power of two and cut from shared chunks; large ones get a
 * mapping each. The mappings are listed, so that the leak scan does not take irmem's own pointers
 * for the program's. */
#include "shared/base/memory.h"

#include "shared/base/system.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
   SMALLEST_SHIFT = 4,
   LARGEST_SHIFT = 16,
   LARGEST_SMALL = 1 << LARGEST_SHIFT,
   CHUNK_SIZE = 1 << 20,
   SMALLEST_IN_HUGE_PAGES = 8 << 20,
   MAPPING_LIMIT = 1 << 15,
};

struct lock memory_lock = {.blocks_signals = true};
static size_t limit = SIZE_MAX, mapped, most_mapped;
static _Atomic size_t allowance = SIZE_MAX;
static struct range mappings[MAPPING_LIMIT];
static size_t mapping_count;
static void *free_lists[LARGEST_SHIFT + 1];
static struct range chunk, reserve;

/* The linker defines these. */
extern char __start_irmem_per_run[] __attribute__((weak, visibility("hidden")));
extern char __stop_irmem_per_run[] __attribute__((weak, visibility("hidden")));

void
memory_forget_run(void)
{
   memset(__start_irmem_per_run, 0,
          (uintptr_t)__stop_irmem_per_run - (uintptr_t)__start_irmem_per_run);
}

void
memory_set_limit(size_t bytes)
{
   limit = bytes;
}

void
memory_set_allowance(size_t bytes)
{
   allowance = bytes;
}

bool
memory_is_short_of(size_t bytes)
{
   return allowance != SIZE_MAX && memory_mapped_bytes() + bytes > allowance;
}

static void
count_mapped(size_t size)
{
   mapped += size;
   most_mapped = mapped > most_mapped ? mapped : most_mapped;
}

void
memory_reserve(size_t size)
{
   const uintptr_t start = (uintptr_t)system_map_unusable(size);

   reserve = (struct range){start, start ? start + size : 0};
}

static bool
spend_reserve(size_t size)
{
   const size_t page = getpagesize();

   size = (size + page - 1) / page * page;
   if (size > reserve.end - reserve.start)
      return false;
   reserve.end -= size;
   system_unmap((void *)reserve.end, size);
   return true;
}

bool
memory_spend_reserve(size_t size)
{
   lock_take(&memory_lock);
   const bool spent = spend_reserve(size);
   lock_release(&memory_lock);
   return spent;
}

static struct range *
find_mapping(const void *start)
{
   struct range *mapping = &mappings[mapping_count - 1];
   while (mapping->start != (uintptr_t)start)
      mapping--;
   return mapping;
}

static bool
has_room_for(size_t size)
{
   return mapped + size <= limit && memory_mapped_bytes() + size <= allowance &&
          mapping_count < MAPPING_LIMIT;
}

/* Makes a mapping, or grows the one at `old`. */
static void *
map(void *old, size_t old_size, size_t size)
{
   ASSERT(lock_is_mine(&memory_lock));
   if (!has_room_for(size - old_size))
      return NULL;

   void *memory;
   while (!(memory = old ? system_remap(old, old_size, size) : system_map(size))) {
      if (!spend_reserve(size))
         return NULL;
   }
   if (size >= SMALLEST_IN_HUGE_PAGES)
      system_advise(memory, size, MADV_HUGEPAGE);

   count_mapped(size - old_size);
   struct range *mapping = old ? find_mapping(old) : &mappings[mapping_count++];
   *mapping = (struct range){(uintptr_t)memory, (uintptr_t)memory + size};
   return memory;
}

static void
unmap(void *memory, size_t size)
{
   *find_mapping(memory) = mappings[mapping_count - 1];
   mapping_count--;
   mapped -= size;
   system_unmap(memory, size);
}

void *
memory_adopt(void *memory, size_t size)
{
   if (!memory)
      return NULL;

   lock_take(&memory_lock);
   const bool fits = has_room_for(size);
   if (fits) {
      count_mapped(size);
      mappings[mapping_count++] = (struct range){(uintptr_t)memory, (uintptr_t)memory + size};
   } else {
      system_unmap(memory, size);
   }
   lock_release(&memory_lock);
   return fits ? memory : NULL;
}

void
memory_unmap(void *memory, size_t size)
{
   lock_take(&memory_lock);
   unmap(memory, size);
   lock_release(&memory_lock);
}

size_t
memory_mapped_bytes(void)
{
   return mapped + (reserve.end - reserve.start);
}

size_t
memory_take_most_mapped(void)
{
   lock_take(&memory_lock);
   const size_t most = most_mapped + (reserve.end - reserve.start);
   most_mapped = mapped;
   lock_release(&memory_lock);
   return most;
}

static unsigned
size_shift(size_t size)
{
   return size <= 1u << SMALLEST_SHIFT ? SMALLEST_SHIFT : 64 - __builtin_clzll(size - 1);
}

static void *
alloc_small(size_t size)
{
   unsigned shift = size_shift(size);
   void *memory = free_lists[shift];
   if (memory) {
      free_lists[shift] = *(void **)memory;
      return memset(memory, 0, size);
   }

   size = (size_t)1 << shift;
   if (chunk.end - chunk.start < size) {
      memory = map(NULL, 0, CHUNK_SIZE);
      if (!memory)
         return NULL;
      chunk = (struct range){(uintptr_t)memory, (uintptr_t)memory + CHUNK_SIZE};
   }
   chunk.start += size;
   return (void *)(chunk.start - size);
}

void *
memory_alloc(size_t size)
{
   lock_take(&memory_lock);
   void *memory = size <= LARGEST_SMALL ? alloc_small(size) : map(NULL, 0, size);
   lock_release(&memory_lock);
   return memory;
}

void
memory_populate(void *memory, size_t size)
{
   if (size > LARGEST_SMALL)
      system_populate(memory, size);
}

void
memory_discard(void *memory, size_t size)
{
   if (size > LARGEST_SMALL)
      system_advise(memory, size, MADV_DONTNEED);
}

void *
memory_grow(void *old, size_t old_size, size_t size)
{
   void *memory;

   if (old_size > LARGEST_SMALL) {
      lock_take(&memory_lock);
      memory = map(old, old_size, size);
      lock_release(&memory_lock);
   } else if ((memory = memory_alloc(size)) && old) {
      memcpy(memory, old, old_size);
      memory_free(old, old_size);
   }
   return memory;
}

void
memory_free(void *memory, size_t size)
{
   if (!memory)
      return;

   lock_take(&memory_lock);
   if (size <= LARGEST_SMALL) {
      *(void **)memory = free_lists[size_shift(size)];
      free_lists[size_shift(size)] = memory;
   } else {
      unmap(memory, size);
   }
   lock_release(&memory_lock);
}

struct range
memory_next_mapping(uintptr_t address)
{
   struct range next = {UINTPTR_MAX, UINTPTR_MAX};

   lock_take(&memory_lock);
   for (size_t i = 0; i < mapping_count; i++) {
      if (mappings[i].end > address && mappings[i].start < next.start)
         next = mappings[i];
   }
   lock_release(&memory_lock);
   return next;
}

char *
memory_strdup(const char *text)
{
   size_t size = strlen(text) + 1;
   char *copy = memory_alloc(size);
   return copy ? memcpy(copy, text, size) : NULL;
}
