#include "record/makers.h"

uint32_t
makers_intern(const struct site *site)
{
   static const struct maker unknown;
   uint64_t key = hash_add(site->tag, site->payload << 16 | site->kind << 8 | site->roles);
   uint32_t stack = site->stack;

   ASSERT(lock_is_mine(&tables_lock));
   for (int i = 0; i < LEDGER_MAKER_FRAMES && stack; i++, stack = tables_stack(stack)->caller)
      key = hash_add(key, tables_stack(stack)->frame);
   return ledger_intern(&ledger.makers, key, &unknown);
}

static struct maker *
maker_of(uint32_t site)
{
   ASSERT(lock_is_mine(&tables_lock));
   return pool_item(&ledger.makers, tables_account(site)->maker, sizeof(struct maker));
}

void
makers_count_blocks(uint32_t site, uint64_t blocks)
{
   maker_of(site)->blocks += blocks;
}

/* Where there are too many types, a new one takes the place of a smaller. */
void
makers_teach(uint32_t site, uint32_t type, uint64_t objects, uint64_t bytes)
{
   struct maker_share *shares = maker_of(site)->shares, *smallest = shares;

   ASSERT(type - 1 < ledger.types.count);
   for (struct maker_share *share = shares; share < shares + LEDGER_MAKER_TYPES; share++) {
      if (share->type == type) {
         share->bytes += bytes;
         share->objects += objects;
         return;
      }
      smallest = share->bytes < smallest->bytes ? share : smallest;
   }
   if (bytes > smallest->bytes)
      *smallest = (struct maker_share){bytes, objects, type};
}
