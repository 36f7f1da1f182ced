#include "shared/ledger/store.h"

#include "shared/base/system.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
   HEADER_SIZE = (sizeof(struct ledger_header) / SMALLEST_PAGE + 1) * SMALLEST_PAGE,
   POPULATED_AT_ONCE = 64 << 10,
   SLOTS_TRIED = 256,
};

PER_RUN struct ledger ledger;

static char file_path[64], file_link[64];

/* Where the ledger lies in irmem-run's file, and the last page of it that is mapped. */
PER_RUN static struct {
   uint64_t start, end;
   char *last_page;
} slot;

PER_RUN static struct ledger_header private_header;
PER_RUN static void *sign;

void
ledger_use_file(const char *description)
{
   const char *space = strchrnul(description, ' ');

   snprintf(file_path, sizeof(file_path), "%.*s", (int)(space - description), description);
   snprintf(file_link, sizeof(file_link), "%s", space + !!*space);
}

static bool
is_in_slot(void)
{
   return slot.last_page;
}

/* If irmem-run has ended, or is in another namespace, the path can lead anywhere. */
static bool
file_is_there(void)
{
   char link[sizeof(file_link)];

   system_read_link(file_path, link, sizeof(link));
   return *link && !strcmp(link, file_link);
}

bool
ledger_is_kept(void)
{
   return is_in_slot() && file_is_there();
}

/* The lock lasts for as long as the slot is mapped, and tells irmem-run to leave it alone. */
static void *
try_slot(uint64_t start)
{
   const int file = system_open(file_path, O_RDWR);
   uint32_t magic = 1;
   void *header = NULL;

   if (!system_lock_byte(file, (off_t)start, false) &&
       system_read_at(file, &magic, sizeof(magic), start) && !magic)
      header = memory_adopt(system_map_shared(file, start, HEADER_SIZE), HEADER_SIZE);
   system_close(file);
   return header;
}

/* Emulators can lack what a shared ledger needs to grow. */
static bool
can_grow(void *header)
{
   void *page = system_map_following(header, SMALLEST_PAGE);

   if (page)
      system_unmap(page, SMALLEST_PAGE);
   return page && system_populate(header, HEADER_SIZE);
}

static void *
claim_slot(void)
{
   if (!file_is_there())
      return NULL;

   for (unsigned i = 0; i < SLOTS_TRIED; i++) {
      const uint64_t start = (getpid() + i) % LEDGER_SLOTS * LEDGER_SLOT_SIZE;
      char *header = try_slot(start);
      if (!header)
         continue;
      if (!can_grow(header)) {
         memory_unmap(header, HEADER_SIZE);
         break;
      }
      slot.start = start;
      slot.end = start + HEADER_SIZE;
      slot.last_page = header + HEADER_SIZE - SMALLEST_PAGE;
      return header;
   }
   return NULL;
}

static void
note_process(void)
{
   char pid[16];

   system_read_link("/proc/self", pid, sizeof(pid));
   ledger.header->pid = strtol(pid, NULL, 10);
   ledger.header->started = system_process_start(getpid());
}

void
ledger_start(void)
{
   if (ledger.header)
      return;

   struct ledger_header *shared = claim_slot();
   ledger.header = shared ? shared : &private_header;
   note_process();
   atomic_thread_fence(memory_order_release);
   ledger.header->magic = LEDGER_MAGIC;
}

static void
put_up_sign(void)
{
   char name[sizeof(LEDGER_SIGN) + sizeof(file_path) + 32];

   if (is_in_slot())
      snprintf(name, sizeof(name), LEDGER_SIGN " %s %llu", file_path,
               (unsigned long long)slot.start);
   else
      snprintf(name, sizeof(name), LEDGER_SIGN " /proc/%d/mem %llu", (int)ledger.header->pid,
               (unsigned long long)(uintptr_t)ledger.header);
   sign = system_map_name(name);
}

void
ledger_begin_profile(void)
{
   note_process();
   /* JSON's numbers are safe up to 2^53. */
   ledger.header->run = (int64_t)(system_nanoseconds() % (INT64_C(1) << 53));
   ledger.header->written = (struct ledger_written){0};
   put_up_sign();
}

static size_t
chunk_size(enum ledger_table table, unsigned chunk)
{
   const size_t size = ledger_item_size(table) << (POOL_FIRST_SHIFT + chunk);
   return (size + SMALLEST_PAGE - 1) / SMALLEST_PAGE * SMALLEST_PAGE;
}

static bool
add_chunk(enum ledger_table table, unsigned chunk)
{
   const size_t size = chunk_size(table, chunk);
   const bool is_shared = is_in_slot();
   if (is_shared && slot.end + size > slot.start + LEDGER_SLOT_SIZE)
      return false;

   char *memory;
   do
      memory = is_shared ? system_map_following(slot.last_page, size) : system_map(size);
   while (!memory && memory_spend_reserve(size));
   if (!memory_adopt(memory, size))
      return false;
   ledger.tables[table].chunks[chunk] = memory;
   ledger.header->positions[table][chunk] = is_shared ? slot.end : (uintptr_t)memory;
   if (is_shared) {
      slot.end += size;
      slot.last_page = memory + size - SMALLEST_PAGE;
   }
   return true;
}

/* Pages are asked for ahead, since a fault in shared memory that cannot be met is a SIGBUS. */
static bool
make_room(enum ledger_table table, uint32_t id)
{
   const struct pool *pool = &ledger.tables[table];
   const unsigned chunk = pool_chunk_of(id);
   if (chunk == POOL_CHUNKS)
      return false;
   const bool is_new = !pool->chunks[chunk];
   if (is_new && !add_chunk(table, chunk))
      return false;

   const size_t item_size = ledger_item_size(table), size = chunk_size(table, chunk);
   const size_t last_byte =
      (char *)pool_item(pool, id, item_size) + item_size - 1 - pool->chunks[chunk];
   if (!is_new && last_byte % POPULATED_AT_ONCE >= item_size)
      return true;
   const size_t from = last_byte / POPULATED_AT_ONCE * POPULATED_AT_ONCE;
   return system_populate(pool->chunks[chunk] + from,
                          size - from < POPULATED_AT_ONCE ? size - from : POPULATED_AT_ONCE);
}

uint32_t
ledger_add(struct pool *pool, const void *item)
{
   const enum ledger_table table = pool - ledger.tables;
   const uint32_t id = pool->count + 1;
   if (!make_room(table, id))
      return 0;

   memcpy(pool_item(pool, id, ledger_item_size(table)), item, ledger_item_size(table));
   atomic_store_explicit(&ledger.header->counts[table], id, memory_order_release);
   return pool->count = id;
}

uint32_t
ledger_intern(struct pool *table, uint64_t key, const void *item)
{
   uint32_t *id = map_at(&table->ids, key);

   if (id && !*id)
      *id = ledger_add(table, item);
   return id ? *id : 0;
}

static uint32_t
add_text(const char *text)
{
   const size_t length = strnlen(text, PATH_MAX - 1), piece = sizeof(struct ledger_text);
   struct pool *texts = &ledger.texts;

   /* A text lies in one chunk. */
   while (pool_chunk_of(texts->count + 1) != pool_chunk_of(texts->count + 1 + length / piece)) {
      if (!ledger_add(texts, &(struct ledger_text){0}))
         return 0;
   }
   const uint32_t id = texts->count + 1;
   for (size_t at = 0; at <= length; at += piece) {
      struct ledger_text part = {0};
      memcpy(part.bytes, text + at, length - at < piece ? length - at : piece);
      if (!ledger_add(texts, &part))
         return 0;
   }
   return id;
}

uint32_t
ledger_add_text(const char *text)
{
   uint32_t *id = map_at(&ledger.texts.ids, hash_text(text));

   if (id && !*id)
      *id = add_text(text);
   return id ? *id : 0;
}

static bool
make_table_private(enum ledger_table table, bool keeps_contents)
{
   char *const *chunks = ledger.tables[table].chunks;

   for (unsigned chunk = 0; chunk < POOL_CHUNKS && chunks[chunk]; chunk++) {
      const size_t size = chunk_size(table, chunk);
      void *copy = system_map(size);
      if (!copy || !system_move_onto(memcpy(copy, chunks[chunk], keeps_contents ? size : 0),
                                     chunks[chunk], size))
         return false;
   }
   return true;
}

bool
ledger_make_private(void)
{
   struct ledger_header *shared = ledger.header;
   if (!is_in_slot())
      return true;

   private_header = *shared;
   ledger.header = &private_header;
   shared->is_finished = true;
   memory_unmap(shared, HEADER_SIZE);
   slot.last_page = NULL;

   for (enum ledger_table table = 0; table < LEDGER_TABLE_COUNT; table++) {
      char *const *chunks = ledger.tables[table].chunks;
      if (table < LEDGER_TABLE_events && !make_table_private(table, true))
         return false;
      for (unsigned chunk = 0; chunk < POOL_CHUNKS && chunks[chunk]; chunk++)
         private_header.positions[table][chunk] = (uintptr_t)chunks[chunk];
   }
   if (sign)
      system_unmap(sign, SMALLEST_PAGE);
   put_up_sign();
   return true;
}

bool
ledger_drop_events(void)
{
   return make_table_private(LEDGER_TABLE_events, false) &&
          make_table_private(LEDGER_TABLE_streams, false);
}

void
ledger_forget(void)
{
   for (enum ledger_table table = 0; table < LEDGER_TABLE_COUNT; table++) {
      char *const *chunks = ledger.tables[table].chunks;
      for (unsigned chunk = 0; chunk < POOL_CHUNKS && chunks[chunk]; chunk++)
         memory_unmap(chunks[chunk], chunk_size(table, chunk));
   }
   if (is_in_slot())
      memory_unmap(ledger.header, HEADER_SIZE);
   ledger = (struct ledger){0};
}
