#include "recorder/heap/mapped.h"

#include "shared/ledger/fold.h"

#include <string.h>

PER_RUN _Atomic uint64_t mapped_serial, mapped_bytes;

/* By falling address, since that is how the kernel hands them out. */
PER_RUN static VECTOR(struct mapped_range) ranges;
PER_RUN static uint64_t peak_bytes;

static size_t
count_ending_above(uintptr_t address)
{
   size_t low = 0;

   ASSERT(lock_is_mine(&tables_lock));
   for (size_t high = ranges.count; low < high;) {
      const size_t middle = low + (high - low) / 2;
      if (ranges.items[middle].range.end > address)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

const struct mapped_range *
mapped_next(uintptr_t address)
{
   const size_t count = count_ending_above(address);
   return count ? &ranges.items[count - 1] : NULL;
}

/* `sign` is 1 as the range comes and -1 as it goes. */
static void
count_range(const struct mapped_range *mapped, int sign)
{
   struct mapped_account *account = mapped_account(mapped->account);
   const uint64_t change = sign * (int64_t)(mapped->range.end - mapped->range.start);
   uint32_t *peak_number = &ledger.header->process.mapped_peak_number;

   if (account->saved_peak != *peak_number) {
      account->saved_bytes = account->bytes;
      account->saved_ranges = account->ranges;
      fold_order_stores();
      account->saved_peak = *peak_number;
      fold_order_stores();
   }
   account->bytes += change;
   account->ranges += sign;
   fold_order_stores();
   mapped_bytes += change;
   if (mapped_bytes > peak_bytes) {
      peak_bytes = mapped_bytes;
      ++*peak_number;
   }
}

static bool
insert(struct mapped_range mapped)
{
   const size_t index = count_ending_above(mapped.range.start);
   if (!vector_reserve(&ranges, ranges.count + 1))
      return false;

   memmove(&ranges.items[index + 1], &ranges.items[index],
           (ranges.count++ - index) * sizeof(mapped));
   ranges.items[index] = mapped;
   count_range(&mapped, 1);
   return true;
}

static bool
insert_remnant(const struct mapped_range *old, uintptr_t start, uintptr_t end)
{
   return start >= end ||
          insert((struct mapped_range){{start, end}, old->serial, old->account, false});
}

bool
mapped_remove(struct range range, uint64_t serial)
{
   for (uintptr_t at = range.start; at < range.end;) {
      const size_t count = count_ending_above(at);
      if (!count || ranges.items[count - 1].range.start >= range.end)
         break;

      const struct mapped_range old = ranges.items[count - 1];
      at = old.range.end;
      if (old.serial > serial)
         continue;
      memmove(&ranges.items[count - 1], &ranges.items[count],
              (ranges.count-- - count) * sizeof(old));
      count_range(&old, -1);
      if (!insert_remnant(&old, old.range.start, range.start) ||
          !insert_remnant(&old, range.end, old.range.end))
         return false;
   }
   return true;
}

bool
mapped_add(struct range range, uint32_t site, bool is_whole)
{
   const uint32_t account =
      ledger_intern(&ledger.mapped, site, &(struct mapped_account){.site = site});

   return account && mapped_remove(range, mapped_serial) &&
          insert((struct mapped_range){range, ++mapped_serial, account, is_whole});
}
