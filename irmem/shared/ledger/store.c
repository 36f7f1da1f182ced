#include "shared/ledger/store.h"

#include "shared/base/system.h"
#include "shared/ledger/slot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
   POPULATED_AT_ONCE = 64 << 10,
};

PER_RUN struct ledger ledger;

PER_RUN static struct ledger_header private_header;
PER_RUN static void *sign;

bool
ledger_is_kept(void)
{
   return ledger.header && ledger.header != &private_header;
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

   struct ledger_header *shared = slot_claim();
   ledger.header = shared ? shared : &private_header;
   note_process();
   atomic_thread_fence(memory_order_release);
   ledger.header->magic = LEDGER_MAGIC;
}

static void
put_up_sign(void)
{
   char name[128] = LEDGER_SIGN " ", *place = strchr(name, '\0');
   const size_t room = name + sizeof(name) - place;

   if (ledger_is_kept())
      slot_print_place(place, room);
   else
      snprintf(place, room, "/proc/%d/mem %llu", (int)ledger.header->pid,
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
   const size_t size = ledger_item_size(table) << (POOL_FIRST_SHIFT + chunk), page = getpagesize();
   return (size + page - 1) / page * page;
}

static bool
add_chunk(enum ledger_table table, unsigned chunk)
{
   const size_t size = chunk_size(table, chunk);
   uint64_t *position = &ledger.header->positions[table][chunk];
   char *memory;

   if (ledger_is_kept()) {
      memory = slot_extend(size, position);
   } else {
      do
         memory = system_map(size);
      while (!memory && memory_spend_reserve(size));
      memory = memory_adopt(memory, size);
      *position = (uintptr_t)memory;
   }
   ledger.tables[table].chunks[chunk] = memory;
   return memory;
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

   const size_t item_size = ledger_item_size(table);
   const size_t last_byte =
      (char *)pool_item(pool, id, item_size) + item_size - 1 - pool->chunks[chunk];
   if (!is_new && last_byte % POPULATED_AT_ONCE >= item_size)
      return true;

   const size_t size = chunk_size(table, chunk);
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
   atomic_thread_fence(memory_order_release);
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
   if (!ledger_is_kept())
      return true;

   private_header = *shared;
   ledger.header = &private_header;
   shared->is_finished = true;

   for (enum ledger_table table = 0; table < LEDGER_TABLE_COUNT; table++) {
      char *const *chunks = ledger.tables[table].chunks;
      if (table < LEDGER_TABLE_events && !make_table_private(table, true))
         return false;
      for (unsigned chunk = 0; chunk < POOL_CHUNKS && chunks[chunk]; chunk++)
         private_header.positions[table][chunk] = (uintptr_t)chunks[chunk];
   }
   if (sign)
      system_unmap(sign, getpagesize());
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
   slot_forget();
   ledger = (struct ledger){0};
}
