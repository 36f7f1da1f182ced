#include "recorder/census/types.h"

#include "shared/base/must.h"
#include "shared/ledger/store.h"

#include <string.h>

struct pool types_all, types_owner_kinds;

static uint32_t
intern(struct pool *pool, const char *name, enum ledger_type_kind kind)
{
   uint64_t key = hash_text(name);
   uint32_t id = map_get(&pool->ids, key);
   if (id)
      return id;

   struct census_type type = {must(memory_strdup(name)), kind};
   return must(pool_intern(pool, key, &type, sizeof(type)));
}

uint16_t
types_intern(const char *name, enum ledger_type_kind kind)
{
   if (!strncmp(name, "struct ", 7))
      name += 7;
   /* Past the limit, further types are counted as untyped. */
   if (types_all.count == UINT16_MAX)
      return map_get(&types_all.ids, hash_text(name));
   return intern(&types_all, name, kind);
}

uint32_t
types_intern_owner_kind(const char *name)
{
   return intern(&types_owner_kinds, name, TYPE_OBJECT);
}

uint16_t
types_untyped(void)
{
   return types_intern("untyped", TYPE_UNTYPED);
}

void
types_publish(void)
{
   const uint16_t untyped = types_untyped();

   while (ledger.types.count < types_all.count) {
      const struct census_type *type = types_get(ledger.types.count + 1);
      const struct ledger_type entry = {must(ledger_add_text(type->name)), type->kind};
      must(ledger_add(&ledger.types, &entry));
   }
   ledger.header->untyped = untyped;
}
