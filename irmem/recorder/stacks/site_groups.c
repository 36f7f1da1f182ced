#include "recorder/stacks/site_groups.h"

enum {
   SMALLEST_CHANGE_PERCENT = 2
};

uint32_t
site_groups_intern(const struct site *site)
{
   static const struct site_group unknown;
   uint64_t key = hash_add(site->tag, site->payload << 16 | site->kind << 8 | site->roles);
   uint32_t stack = site->stack;

   ASSERT(lock_is_mine(&tables_lock));
   for (int i = 0; i < LEDGER_SITE_GROUP_FRAMES && stack; i++, stack = tables_stack(stack)->caller)
      key = hash_add(key, tables_stack(stack)->frame);
   return ledger_intern(&ledger.site_groups, key, &unknown);
}

static const struct mix *
mix_of(const struct site_group *site_group)
{
   return ledger_get(&ledger, mixes, site_group->mix);
}

bool
site_groups_has_mix(const struct site_group *site_group)
{
   return mix_of(site_group)->earlier || mix_of(site_group)->shares[1].type;
}

static bool
set(struct site_group *site_group, uint32_t mix)
{
   if (mix)
      __atomic_store_n(&site_group->mix, mix, __ATOMIC_RELEASE);
   return mix;
}

bool
site_groups_set_type(struct site_group *site_group, uint32_t type, bool is_name)
{
   const struct mix mix = {.shares[0] = {1, is_name ? 0 : 1, type}};

   ASSERT(lock_is_mine(&tables_lock) && type - 1 < ledger.types.count);
   return set(site_group, ledger_intern(&ledger.mixes, 2 * type + is_name, &mix));
}

/* The part of the bytes that both give to the same types. */
static float
overlap(const struct mix *one, const struct mix *other)
{
   float part = 0;

   for (const struct mix_share *a = one->shares; a < one->shares + LEDGER_MIX_TYPES; a++) {
      for (const struct mix_share *b = other->shares;
           a->type && b < other->shares + LEDGER_MIX_TYPES; b++)
         part += a->type != b->type ? 0 : a->part < b->part ? a->part : b->part;
   }
   return part;
}

bool
site_groups_set_mix(struct site_group *site_group, const struct mix *mix, bool keep_earlier)
{
   struct mix entry = *mix;

   ASSERT(lock_is_mine(&tables_lock));
   entry.earlier = keep_earlier ? site_group->mix : 0;
   return overlap(mix, mix_of(site_group)) * 100 > 100 - SMALLEST_CHANGE_PERCENT ||
          set(site_group, ledger_add(&ledger.mixes, &entry));
}

bool
site_groups_site_makes_containers(uint32_t site)
{
   const uint32_t id = __atomic_load_n(&site_groups_of_site(site)->mix, __ATOMIC_ACQUIRE);
   const struct mix *mix = id ? pool_item(&ledger.mixes, id, sizeof(*mix)) : NULL;

   for (int i = 0; mix && i < LEDGER_MIX_TYPES && mix->shares[i].type; i++) {
      const struct ledger_type *type = pool_item(&ledger.types, mix->shares[i].type, sizeof(*type));
      if (type->kind == TYPE_OVERHEAD)
         return true;
   }
   return tables_site(site)->kind == SITE_GC_SLAB || tables_site(site)->kind == SITE_LINEAR_BUFFER;
}
