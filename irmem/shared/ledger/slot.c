#include "shared/ledger/slot.h"

#include "shared/ledger/run_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
   SLOTS_TRIED = 256,
   WINDOW_SIZE = 64 << 10,
};

_Static_assert(sizeof(struct ledger_header) <= SLOT_HEADER_SIZE, "the header fits");

static char file_path[48];
static unsigned long long words[RUN_FILE_WORDS];
static char *first_page; /* of the file. Forked children keep it */

PER_RUN static struct {
   struct ledger_header *header;
   uint64_t start, end; /* of the ledger in the file */
   char *last_page;     /* of the ledger */

   /* Only a window on the end of the spool's text is mapped. */
   struct spool_header *spool;
   char *window;
   uint64_t spooled;
   bool spool_is_taken;
} slot;

void
slot_describe_file(const char *description)
{
   char *rest = strchrnul(description, ' ');

   snprintf(file_path, sizeof(file_path), "%.*s", (int)(rest - description), description);
   for (int i = 0; i < RUN_FILE_WORDS; i++)
      words[i] = strtoull(rest, &rest, 16);
}

/* If irmem-run has ended, or is in another namespace, the path can lead anywhere. */
static int
open_if_named(const char *path, const char *name)
{
   char link[64], expected[64];

   system_read_link(path, link, sizeof(link));
   snprintf(expected, sizeof(expected), "/memfd:%s (deleted)", name);
   return strcmp(link, expected) ? -1 : system_open(path, O_RDWR);
}

/* Each way gives a description of the file that is this process's alone, as its lock needs. The
 * second serves a sandbox that passes descriptors on, and the third one that shares the network. */
static int
open_file(void)
{
   char name[32], inherited[sizeof(file_path)];

   if (*file_path != '/')
      return -1;
   snprintf(name, sizeof(name), RUN_FILE_NAME_FORMAT, words[RUN_FILE_ID]);
   snprintf(inherited, sizeof(inherited), "/proc/self/fd%s", strrchr(file_path, '/'));

   int file = open_if_named(file_path, name);
   if (file < 0)
      file = open_if_named(inherited, name);
   return file < 0 ? system_ask_for_file(name, words[RUN_FILE_PASSWORD]) : file;
}

static bool
is_free(int file, uint64_t start)
{
   uint32_t magic = 1;

   if (!start || system_lock_byte(file, (off_t)start, false))
      return false;
   if (system_read_at(file, &magic, sizeof(magic), start) && !magic)
      return true;
   system_unlock_byte(file, (off_t)start);
   return false;
}

/* Pages are asked for ahead, since a fault in shared memory that cannot be met is a SIGBUS. */
static void *
map_part(int file, uint64_t position, size_t size)
{
   void *part = memory_adopt(system_map_shared(file, position, size), size);

   if (!part || system_populate(part, size))
      return part;
   memory_unmap(part, size);
   return NULL;
}

static bool
map_slot(int file, uint64_t start)
{
   if (!(slot.header = map_part(file, start, SLOT_HEADER_SIZE)) ||
       !(slot.spool = map_part(file, start + RUN_FILE_SPOOL, getpagesize())) ||
       !(slot.window = map_part(file, start + RUN_FILE_SPOOL_TEXT, WINDOW_SIZE)))
      return false;
   slot.start = start;
   slot.end = start + SLOT_HEADER_SIZE;
   slot.last_page = (char *)slot.header + SLOT_HEADER_SIZE - getpagesize();

   /* Emulators can lack what a slot needs to grow. */
   void *page = system_map_following(slot.last_page, getpagesize());
   if (page)
      system_unmap(page, getpagesize());
   return page;
}

/* Through a description of its own, since a mapping keeps the locks of its description. */
static void
map_first_page(void)
{
   const int file = open_file();

   first_page = file < 0 ? NULL : system_map_shared(file, 0, getpagesize());
   system_close(file);
}

void
slot_report_lost_profile(void)
{
   if (first_page && system_populate(first_page, getpagesize()))
      snprintf(first_page + RUN_FILE_LOST_NAME, RUN_FILE_LOST_NAME_SIZE, "%s",
               program_invocation_short_name);
}

struct ledger_header *
slot_claim(void)
{
   const int file = open_file();
   const unsigned first = getpid();
   unsigned next = first;

   while (file >= 0 && next < first + SLOTS_TRIED &&
          !is_free(file, next % LEDGER_SLOTS * LEDGER_SLOT_SIZE))
      next++;
   /* irmem-run looks for slots once more after it has unlocked its own. */
   if (file < 0 || next == first + SLOTS_TRIED ||
       !map_slot(file, next % LEDGER_SLOTS * LEDGER_SLOT_SIZE) || !system_byte_is_locked(file, 0))
      slot_forget();
   system_close(file);
   if (file >= 0 && !first_page)
      map_first_page();
   return slot.header;
}

static void *
map_following(void *page, size_t size)
{
   void *memory;

   do
      memory = system_map_following(page, size);
   while (!memory && memory_spend_reserve(size));
   return memory;
}

void *
slot_extend(size_t size, uint64_t *position)
{
   char *memory = slot.end + size <= slot.start + RUN_FILE_SPOOL
                     ? memory_adopt(map_following(slot.last_page, size), size)
                     : NULL;

   if (memory) {
      *position = slot.end;
      slot.end += size;
      slot.last_page = memory + size - getpagesize();
   }
   return memory;
}

void
slot_print_place(char *text, size_t room)
{
   snprintf(text, room, "%s %llu", file_path, (unsigned long long)slot.start);
}

/* The window keeps its address, and so stays counted as irmem's own memory. */
static int
move_window(void)
{
   if (RUN_FILE_SPOOL_TEXT + slot.spooled + WINDOW_SIZE > LEDGER_SLOT_SIZE)
      return EFBIG;

   void *next = map_following(slot.window + WINDOW_SIZE - getpagesize(), WINDOW_SIZE);
   if (next && system_populate(next, WINDOW_SIZE) &&
       system_move_onto(next, slot.window, WINDOW_SIZE))
      return 0;
   if (next)
      system_unmap(next, WINDOW_SIZE);
   return ENOMEM;
}

static int
append_to_spool(const char *bytes, size_t size)
{
   for (const char *end = bytes + size; bytes < end;) {
      const size_t used = slot.spooled % WINDOW_SIZE, left = end - bytes;
      const size_t part = left < WINDOW_SIZE - used ? left : WINDOW_SIZE - used;
      const int error = slot.spooled && !used ? move_window() : 0;
      if (error)
         return error;

      memcpy(slot.window + used, bytes, part);
      const char *line_end = memrchr(bytes, '\n', part);
      if (line_end)
         __atomic_store_n(&slot.spool->size, slot.spooled + (line_end + 1 - bytes),
                          __ATOMIC_RELEASE);
      slot.spooled += part;
      bytes += part;
   }
   return 0;
}

bool
slot_spool_output(struct output *output, const char *pattern)
{
   if (!slot.header || slot.spool_is_taken || hash_text(pattern) != words[RUN_FILE_PATTERN_HASH])
      return false;
   slot.spool_is_taken = true;
   output->spool = append_to_spool;
   strcpy(output->path, "the profile");
   return true;
}

void
slot_forget(void)
{
   if (slot.header)
      memory_unmap(slot.header, SLOT_HEADER_SIZE);
   if (slot.spool)
      memory_unmap(slot.spool, getpagesize());
   if (slot.window)
      memory_unmap(slot.window, WINDOW_SIZE);
   memset(&slot, 0, sizeof(slot));
}
