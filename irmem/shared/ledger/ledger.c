#include "shared/ledger/ledger.h"

/* These hold for either width only if no struct has padding in front of a 64-bit field. */
_Static_assert(sizeof(struct ledger_module) == 64 && sizeof(struct ledger_frame) == 16 &&
                  sizeof(struct site) == 24 && sizeof(struct account) == 64 &&
                  sizeof(struct event) == 24 && sizeof(struct event_stream) == 128 &&
                  sizeof(struct ledger_compile) == 120 && sizeof(struct compile_part) == 48 &&
                  sizeof(struct mix) == 208 && sizeof(struct point) == 2048,
               "the layout is the same for 32-bit and 64-bit code");

const void *
ledger_item(const struct ledger *ledger, enum ledger_table table, uint32_t id)
{
   static const struct point largest_item;

   if (id - 1 >= ledger->tables[table].count)
      return &largest_item;
   return pool_item(&ledger->tables[table], id, ledger_item_size(table));
}
