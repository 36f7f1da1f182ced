#include "recorder/census/mappings.h"

#include "shared/base/must.h"
#include "shared/base/system.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
   GLIBC_HEAP_ALIGNMENT = sizeof(void *) == 8 ? 64 << 20 : 1 << 20,
   GLIBC_ALIGNMENT = 16,
   GLIBC_CHUNK_FLAGS = 7,
   GLIBC_CHUNK_IS_MAPPED = 2,
};

/* START-END PERMISSIONS OFFSET DEVICE INODE NAME */
static struct mapping
parse_line(char *line)
{
   struct mapping mapping = {.range.start = strtoull(line, &line, 16)};

   mapping.range.end = strtoull(line + 1, &line, 16);
   mapping.is_readable = line[1] == 'r';
   mapping.is_writable = line[2] == 'w';
   mapping.is_shared = line[4] == 's';
   for (int field = 0; field < 4 && *line; field++)
      line = strchrnul(line + 1, ' ');
   mapping.name = line + strspn(line, " ");
   return mapping;
}

struct listing {
   void (*visit)(const struct mapping *mapping, void *data);
   void *data;
   struct mapping mapping; /* whose lines are being read */
   bool has_failed;
};

static void
visit_mapping(void *data)
{
   const struct listing *listing = data;

   if (listing->mapping.range.end)
      listing->visit(&listing->mapping, listing->data);
}

/* A mapping's further lines start with a capital. */
static void
read_line(struct listing *listing, char *line)
{
   static char name[PATH_MAX];

   if (*line < 'A' || *line > 'Z') {
      listing->has_failed = listing->has_failed || !must_attempt(visit_mapping, listing);
      listing->mapping = parse_line(line);
      *(char *)mempcpy(name, listing->mapping.name, strnlen(listing->mapping.name, PATH_MAX - 1)) =
         '\0';
      listing->mapping.name = name;
   } else if (line[0] == 'R' && !strncmp(line, "Rss:", strlen("Rss:"))) {
      listing->mapping.resident_bytes = (size_t)strtoull(line + strlen("Rss:"), NULL, 10) * 1024;
   } else if (line[0] == 'S' && !strncmp(line, "Shared_", strlen("Shared_"))) {
      listing->mapping.has_shared_pages |= strpbrk(line, "123456789") != NULL;
   }
}

void
mappings_visit(const char *path, void (*visit)(const struct mapping *mapping, void *data),
               void *data)
{
   /* The kernel can write each byte of a path as four. */
   static char text[5 * PATH_MAX];
   struct listing listing = {.visit = visit, .data = data};
   const int file = system_open(path, O_RDONLY);
   uint64_t offset = 0;

   for (size_t kept = 0, count;
        (count = system_read_at(file, text + kept, sizeof(text) - kept, offset)); offset += count) {
      char *line = text, *const end = text + kept + count;
      for (char *line_end; (line_end = memchr(line, '\n', end - line)); line = line_end + 1) {
         *line_end = '\0';
         read_line(&listing, line);
      }
      kept = end - line;
      memmove(text, line, kept);
   }
   system_close(file);
   must(!listing.has_failed);
   visit_mapping(&listing);
}

static void
keep_mapping(const struct mapping *mapping, void *data)
{
   struct mappings *mappings = data;
   const size_t size = strlen(mapping->name) + 1;

   must(vector_reserve(&mappings->text, mappings->text.count + size));
   memcpy(mappings->text.items + mappings->text.count, mapping->name, size);
   mappings->text.count += size;
   *must(vector_push(&mappings->all)) = *mapping;
}

/* By the thread, since the first one may have ended. */
void
mappings_read(struct mappings *mappings)
{
   *mappings = (struct mappings){0};
   mappings_visit("/proc/thread-self/maps", keep_mapping, mappings);

   const char *name = mappings->text.items;
   vector_foreach(&mappings->all, mapping) {
      mapping->name = name;
      name += strlen(name) + 1;
   }
}

void
mappings_free(struct mappings *mappings)
{
   vector_free(&mappings->all);
   vector_free(&mappings->text);
}

const struct mapping *
mappings_find(const struct mappings *mappings, uintptr_t address)
{
   const struct mapping *mapping = mappings->all.items;

   for (size_t count = mappings->all.count; count > 1; count -= count / 2)
      mapping += mapping[count / 2].range.start <= address ? count / 2 : 0;
   return mappings->all.count && address >= mapping->range.start && address < mapping->range.end
             ? mapping
             : NULL;
}

uintptr_t
mappings_thread_heap_start(uintptr_t address)
{
   return address - address % GLIBC_HEAP_ALIGNMENT;
}

/* A thread's heap starts with a pointer to its arena, which for the first lies just behind. */
size_t
mappings_thread_heap_size(uintptr_t start)
{
   struct {
      uintptr_t arena, previous, size, writable_size;
   } head;

   return system_peek(start, &head, sizeof(head)) == sizeof(head) && head.arena &&
                head.arena % GLIBC_HEAP_ALIGNMENT < 128 && head.size <= head.writable_size &&
                head.writable_size <= GLIBC_HEAP_ALIGNMENT
             ? head.writable_size
             : 0;
}

/* Heaps that are full have no gap between them, and the kernel lists them as one. */
size_t
mappings_glibc_heap_bytes(const struct mapping *mapping)
{
   const struct range range = mapping->range;
   size_t bytes = 0;

   /* The kernel also lists a mapping that lies just below it as part of it. */
   if (!strcmp(mapping->name, "[heap]")) {
      const uintptr_t start = system_heap_start();
      return range.end - (start > range.start && start < range.end ? start : range.start);
   }
   if (*mapping->name == '/' || mapping->is_shared || !mapping->is_writable)
      return 0;
   for (uintptr_t at = range.start + -range.start % GLIBC_HEAP_ALIGNMENT;
        at >= range.start && at < range.end; at += GLIBC_HEAP_ALIGNMENT) {
      const size_t size = mappings_thread_heap_size(at);
      if (!size)
         break;
      bytes += size <= range.end - at ? size : 0;
   }
   return bytes;
}

static uintptr_t
word_at(uintptr_t address)
{
   uintptr_t word = 0;

   system_peek(address, &word, sizeof(word));
   return word;
}

/* Among an arena's first words is a pointer to its top, which is the one chunk that reaches the end
 * of a heap. */
static uintptr_t
find_top(uintptr_t heap)
{
   const uintptr_t end = heap + word_at(heap + 2 * sizeof(heap));
   uintptr_t words[16] = {0};

   system_peek(word_at(heap), words, sizeof(words));
   for (const uintptr_t *word = words; word < words + sizeof(words) / sizeof(*word); word++) {
      if (*word > heap && *word < end &&
          *word + (word_at(*word + sizeof(*word)) & ~(uintptr_t)GLIBC_CHUNK_FLAGS) == end)
         return *word;
   }
   return 0;
}

/* A large block's header has the bytes that were skipped to align it, and its size from there. */
struct glibc_area
mappings_glibc_area(struct range range)
{
   const uintptr_t start = range.start, room = range.end - range.start;
   const size_t heap_size = start % GLIBC_HEAP_ALIGNMENT ? 0 : mappings_thread_heap_size(start);
   if (heap_size && heap_size <= room)
      return (struct glibc_area){start + heap_size, start + GLIBC_HEAP_ALIGNMENT, find_top(start)};

   struct {
      size_t skipped, size;
   } head = {0};
   const size_t skipped = GLIBC_ALIGNMENT - sizeof(head);
   system_peek(start + skipped, &head, sizeof(head));
   const size_t size = skipped + head.size - GLIBC_CHUNK_IS_MAPPED;
   const bool is_block = head.skipped == skipped && size && size <= room && !(size % getpagesize());
   return (struct glibc_area){.end = is_block ? start + size : 0};
}

static bool
starts_with_any(const char *name, const char *const *prefixes)
{
   while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes)) != 0)
      prefixes++;
   return *prefixes;
}

bool
mappings_is_shared_memory(const struct mapping *mapping)
{
   static const char *const names[] = {
      "/dev/zero", "/dev/shm/", "/memfd:", "/SYSV", "[anon_shmem", NULL};

   return starts_with_any(mapping->name, names);
}

bool
mappings_is_device(const struct mapping *mapping)
{
   static const char *const names[] = {"/dev/", "/sys/",       "/proc/", "/dmabuf",
                                       "/i915", "anon_inode:", "[v",     NULL};

   return starts_with_any(mapping->name, names) && !mappings_is_shared_memory(mapping);
}
