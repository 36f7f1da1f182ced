#include "recorder/write/address_space.h"

#include "recorder/heap/blocks.h"
#include "recorder/heap/fold.h"
#include "recorder/state/settings.h"
#include "recorder/write/profile.h"
#include "shared/base/system.h"
#include "shared/ledger/store.h"

enum {
   IS_NARROW = sizeof(void *) == 4,

   /* irmem keeps to 64 MB and a tenth of the peak. Its libraries take the rest of the first. */
   BASE_ALLOWANCE = 60 * 1000 * 1000,
   HEAP_SHARE = 10,
   RESERVE = 4 << 20,

   /* What a census takes, with the room that its vectors have to spare. */
   CENSUS_BYTES_PER_OBJECT = 36,
   CENSUS_BYTES_PER_BLOCK = 24,
   CENSUS_BYTES_PER_SITE = 96,
   CENSUS_HEAP_SHARE = 256,
   CENSUS_BASE = 4 << 20,
};

/* In the last census. Slabs and buffers make the objects more than the blocks. */
static uint64_t last_blocks = 1, last_objects = 2;

static bool program_is_exiting;
static uint64_t own_library_bytes;

static uint64_t
allowance(void)
{
   const uint64_t peak = fold_peak_bytes();

   if (settings.memory_limit)
      return settings.memory_limit;
   return BASE_ALLOWANCE + (peak + profile_parent.heap_bytes) / HEAP_SHARE;
}

void
address_space_start(void)
{
   if (IS_NARROW)
      memory_reserve(RESERVE);
   address_space_follow_heap();
}

void
address_space_follow_heap(void)
{
   if (IS_NARROW)
      memory_set_allowance(program_is_exiting ? SIZE_MAX : allowance());
}

uint64_t
address_space_count_blocks(void)
{
   uint64_t blocks = 0;

   for (uint32_t id = ledger.header->counts[LEDGER_TABLE_accounts]; id; id--) {
      const struct account *account = pool_item(&ledger.accounts, id, sizeof(*account));
      blocks += __atomic_load_n(&account->blocks, __ATOMIC_RELAXED);
   }
   return blocks;
}

uint64_t
address_space_own_bytes(uint64_t library_bytes)
{
   const uint64_t fixed =
      library_bytes + (IS_NARROW ? address_space_count_blocks() * BLOCK_TAIL : 0);
   const int64_t most = (int64_t)(fixed + memory_take_most_mapped());

   own_library_bytes = library_bytes;
   if (!program_is_exiting && most > ledger.header->peak_irmem_bytes)
      ledger.header->peak_irmem_bytes = most;
   return library_bytes + memory_mapped_bytes();
}

static bool
is_free(uint64_t size)
{
   void *trial = size <= SIZE_MAX ? system_map_unusable(size) : NULL;

   if (trial)
      system_unmap(trial, size);
   return trial;
}

bool
address_space_begin_census(bool is_exiting)
{
   if (is_exiting && !program_is_exiting) {
      address_space_own_bytes(own_library_bytes);
      program_is_exiting = true;
   }
   if (!IS_NARROW)
      return true;

   const uint64_t blocks = address_space_count_blocks();
   const uint64_t needed =
      CENSUS_BASE + blocks * CENSUS_BYTES_PER_BLOCK +
      blocks * last_objects / last_blocks * CENSUS_BYTES_PER_OBJECT +
      (uint64_t)ledger.header->counts[LEDGER_TABLE_sites] * CENSUS_BYTES_PER_SITE +
      fold_peak_bytes() / CENSUS_HEAP_SHARE;

   /* A vector that grows may have to move, and is then mapped twice. */
   if (!is_free(2 * needed) ||
       (!program_is_exiting &&
        memory_mapped_bytes() + blocks * BLOCK_TAIL + needed > allowance())) {
      ledger.header->skipped_snapshots++;
      return false;
   }
   /* To run out in the middle of it would end the recording. */
   memory_set_allowance(SIZE_MAX);
   return true;
}

void
address_space_end_census(uint64_t blocks, uint64_t objects)
{
   last_blocks = blocks ? blocks : 1;
   last_objects = objects > blocks ? objects : last_blocks;
   address_space_follow_heap();
}
