#include "recorder/heap/probes.h"

#include "recorder/heap/blocks.h"
#include "shared/base/system.h"

enum {
   PARTS = 64,
   /* Every fourth of a maker's first blocks is probed, and then its 64th, 128th and so on. */
   FIRST_BLOCKS = 32,
   FIRST_INTERVAL = 4,
   COPY_SIZE = 64 << 10,
   /* Clearing a larger one would make it resident. It is mostly fresh from the kernel anyway. */
   LARGEST_CLEARED = 1 << 20,
};

struct maker_probes {
   uint64_t written; /* a bit for each part */
   uint64_t allocations;
   size_t size; /* of the blocks that were read */
};

struct probe {
   uintptr_t start; /* 0 once it is gone */
   size_t size;
   uint32_t maker;
};

/* Under tables_lock. */
PER_RUN static VECTOR(struct maker_probes) makers;
PER_RUN static VECTOR(struct probe) probes;
PER_RUN static struct map probe_ids;

static bool
is_mostly_written(const struct maker_probes *maker)
{
   return __builtin_popcountll(maker->written) > PARTS / 2;
}

static bool
is_due(struct maker_probes *maker, size_t size)
{
   const uint64_t count = ++maker->allocations;

   if (is_mostly_written(maker))
      return false;
   return count <= FIRST_BLOCKS && size <= LARGEST_CLEARED ? count % FIRST_INTERVAL == 0
                                                           : !(count & (count - 1));
}

static bool
add_probe(struct probe probe)
{
   uint32_t *id = map_at(&probe_ids, probe.start);
   if (!id || !vector_reserve(&probes, probes.count + 1))
      return false;

   *id = *id ? *id : ++probes.count;
   probes.items[*id - 1] = probe;
   return true;
}

__attribute__((noinline)) bool
probes_note_new(uintptr_t start, size_t size, uint32_t site, bool may_clear)
{
   const uint32_t maker = tables_account(site)->maker;

   lock_take(&tables_lock);
   bool had_memory = vector_reserve(&makers, maker + 1);
   const bool is_probed = had_memory && is_due(&makers.items[maker], size);
   if (is_probed)
      had_memory = add_probe((struct probe){start, size, maker});
   lock_release(&tables_lock);

   if (is_probed && may_clear && size <= LARGEST_CLEARED)
      memset((void *)start, 0, size);
   return had_memory;
}

/* Through the kernel, since the program may have put a guard page there. `copied` is what is at
 * hand. */
static bool
is_all_zero(struct range part, uintptr_t block_end, struct range *copied)
{
   static char copy[COPY_SIZE];

   for (uintptr_t at = part.start, end; at < part.end; at = end) {
      if (at < copied->start || at >= copied->end)
         *copied = (struct range){
            at,
            at + system_peek(at, copy, block_end - at < COPY_SIZE ? block_end - at : COPY_SIZE)};
      end = part.end < copied->end ? part.end : copied->end;

      const char *bytes = copy + (at - copied->start);
      if (at == end || *bytes || memcmp(bytes, bytes + 1, end - at - 1) != 0)
         return false;
   }
   return true;
}

static void
read_probe(struct probe *probe)
{
   struct maker_probes *maker = &makers.items[probe->maker];
   const uint64_t size = probe->size;
   struct range copied = {0};

   /* Where sizes differ, a block is sized by need, and its zeroes are data. */
   if (maker->size && maker->size != size)
      maker->written = UINT64_MAX;
   maker->size = size;
   for (unsigned part = 0; part < PARTS && !is_mostly_written(maker); part++) {
      const size_t from = size * part / PARTS, to = size * (part + 1) / PARTS;
      if (!(maker->written >> part & 1) &&
          !is_all_zero((struct range){probe->start + from, probe->start + to},
                       probe->start + probe->size, &copied))
         maker->written |= (uint64_t)1 << part;
   }
   probe->start = 0;
}

__attribute__((noinline)) void
probes_note_free(uintptr_t start, size_t size)
{
   lock_take(&tables_lock);
   const uint32_t id = map_get(&probe_ids, start);
   if (id && probes.items[id - 1].start && probes.items[id - 1].size == size)
      read_probe(&probes.items[id - 1]);
   lock_release(&tables_lock);
}

void
probes_read_live(void)
{
   ASSERT(lock_is_mine(&tables_lock));
   vector_foreach(&probes, probe) {
      if (probe->start && blocks_is_live(probe->start))
         read_probe(probe);
   }
}

struct probe_result
probes_result(uint32_t id)
{
   if (id >= makers.bytes / sizeof(struct maker_probes))
      return (struct probe_result){0};

   const struct maker_probes *maker = &makers.items[id];
   unsigned longest = 0;
   for (uint64_t clear = is_mostly_written(maker) ? 0 : ~maker->written; clear; clear &= clear >> 1)
      longest++;
   return (struct probe_result){maker->allocations, maker->size,
                                longest < PARTS / 2 ? 0 : (uint64_t)maker->size * longest / PARTS};
}
