#include "recorder/census/mappings.h"

#include "shared/base/must.h"
#include "shared/base/system.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum {
   GLIBC_HEAP_ALIGNMENT = sizeof(void *) == 8 ? 64 << 20 : 1 << 20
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

/* By the thread, since the first one may have ended. */
void
mappings_read(struct mappings *mappings)
{
   const int file = system_open("/proc/thread-self/maps", O_RDONLY);
   bool has_room = true;

   *mappings = (struct mappings){0};
   for (size_t count = 1; count; mappings->text.count += count) {
      has_room = vector_reserve(&mappings->text, mappings->text.count + SMALLEST_PAGE + 1);
      count = has_room ? system_read_at(file, mappings->text.items + mappings->text.count,
                                        SMALLEST_PAGE, mappings->text.count)
                       : 0;
   }
   system_close(file);
   must(has_room);

   for (char *line = mappings->text.items, *end; (end = strchr(line, '\n')); line = end + 1) {
      *end = '\0';
      *must(vector_push(&mappings->all)) = parse_line(line);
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

/* A thread's heap starts with a pointer to its arena, which for the first lies just behind. */
static size_t
size_of_thread_heap(uintptr_t start)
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
      const size_t size = size_of_thread_heap(at);
      if (!size)
         break;
      bytes += size <= range.end - at ? size : 0;
   }
   return bytes;
}
