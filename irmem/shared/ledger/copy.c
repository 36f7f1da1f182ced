#include "shared/ledger/copy.h"

#include "shared/base/system.h"
#include "shared/ledger/fold.h"
#include "shared/ledger/run_file.h"

#include <string.h>
#include <talloc.h>
#include <unistd.h>

bool
ledger_read_header(int file, uint64_t position, struct ledger_header *header)
{
   if (system_read_at(file, header, sizeof(*header), position) != sizeof(*header) ||
       header->magic != LEDGER_MAGIC)
      return false;
   header->profile[sizeof(header->profile) - 1] = '\0';
   header->failure[sizeof(header->failure) - 1] = '\0';
   return true;
}

int64_t
ledger_next_slot(int file, int64_t position)
{
   const off_t data = lseek(file, position, SEEK_DATA);
   return data < 0 ? -1 : data - data % LEDGER_SLOT_SIZE;
}

static bool
copy_table(struct ledger *ledger, int file, enum ledger_table table)
{
   struct pool *pool = &ledger->tables[table];
   const size_t item_size = ledger_item_size(table);

   pool->count = ledger->header->counts[table];
   if (pool->count >= 1 << POOL_ID_BITS || pool_chunk_of(pool->count) >= POOL_CHUNKS)
      return false;
   for (unsigned chunk = 0; pool->count && chunk <= pool_chunk_of(pool->count); chunk++) {
      const size_t room = 1 << (POOL_FIRST_SHIFT + chunk), first = room - (1 << POOL_FIRST_SHIFT);
      const size_t size = (pool->count - first < room ? pool->count - first + 1 : room) * item_size;
      /* One more byte ends the last text. */
      pool->chunks[chunk] = talloc_size(ledger, size + 1);
      if (!pool->chunks[chunk] || system_read_at(file, pool->chunks[chunk], size,
                                                 ledger->header->positions[table][chunk]) != size)
         return false;
      pool->chunks[chunk][size] = '\0';
   }
   return true;
}

/* The header is read from its start to its end, while the process adds to tables in that same
 * order. So the counts are taken again from the last table back, and no item refers to a missing
 * one. */
static bool
read_counts(struct ledger_header *header, int file, uint64_t position)
{
   for (size_t table = LEDGER_TABLE_COUNT; table--;) {
      const size_t offset = (char *)&header->counts[table] - (char *)header;
      if (!system_read_at(file, (char *)header + offset, sizeof(uint32_t), position + offset))
         return false;
   }
   return system_read_at(file, header->positions, sizeof(header->positions),
                         position + offsetof(struct ledger_header, positions));
}

static struct ledger *
copy_tables_from(void *ctx, int file, uint64_t position, enum ledger_table first)
{
   struct ledger *ledger = talloc_zero(ctx, struct ledger);
   bool ok = ledger && (ledger->header = talloc(ledger, struct ledger_header)) &&
             ledger_read_header(file, position, ledger->header) &&
             read_counts(ledger->header, file, position);

   for (enum ledger_table table = first; ok && table < LEDGER_TABLE_COUNT; table++)
      ok = copy_table(ledger, file, table);
   if (!ok)
      TALLOC_FREE(ledger);
   return ledger;
}

/* `before` has the streams as they were before the rest was copied. If the process has folded
 * since, the accounts may have some of the events already, and they are recent enough as they are.
 */
static bool
fold_remaining_events(struct ledger *ledger, const struct ledger *before)
{
   struct fold_cursor *cursors =
      talloc_zero_array(ledger, struct fold_cursor, ledger->streams.count);
   if (!cursors)
      return false;

   for (uint32_t id = 1; id <= ledger->streams.count; id++) {
      struct event_stream *stream = pool_item(&ledger->streams, id, sizeof(*stream));
      const struct event_stream *earlier = ledger_get(before, streams, id);
      if (stream->folded != earlier->folded || stream->begun != earlier->begun)
         return true;
      if (earlier->written - stream->folded > LEDGER_RING_EVENTS ||
          ledger_ring_start(id + 1) - 1 > ledger->events.count)
         return true;
      cursors[id - 1] =
         (struct fold_cursor){.stream = stream,
                              .ring = ledger_get(ledger, events, ledger_ring_start(id)),
                              .end = earlier->written};
   }
   fold_from_outside(ledger, cursors);
   return true;
}

struct ledger *
ledger_copy(void *ctx, int file, uint64_t position)
{
   struct ledger *before = copy_tables_from(ctx, file, position, LEDGER_TABLE_streams);
   struct ledger *ledger = before ? copy_tables_from(ctx, file, position, 0) : NULL;

   if (ledger && !fold_remaining_events(ledger, before))
      TALLOC_FREE(ledger);
   talloc_free(before);
   return ledger;
}
