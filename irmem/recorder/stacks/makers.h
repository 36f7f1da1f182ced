/* A maker is a piece of code that allocates: the innermost frames that a number of sites share,
 * with their tag. Nearly all make one type, so what is seen in one block holds for the rest. The
 * slabs and buffers of a maker hold a mix of types, which changes over the run. Such a maker keeps
 * each mix that it has had, and a moment in the ledger gets the one of its time.
 */
#ifndef IRMEM_RECORDER_STACKS_MAKERS_H
#define IRMEM_RECORDER_STACKS_MAKERS_H

#include "recorder/stacks/tables.h"

static inline struct maker *
makers_get(uint32_t id)
{
   return pool_item(&ledger.makers, id, sizeof(struct maker));
}

static inline struct maker *
makers_of_site(uint32_t site)
{
   return makers_get(tables_account(site)->maker);
}

/* Whether the maker's blocks have been seen to hold more than one type. */
bool makers_has_mix(const struct maker *maker);

/* Whether the site's blocks are known to be gc slabs or linear buffers. */
bool makers_site_makes_containers(uint32_t site);

/* The rest need tables_lock, and give 0 or false when memory runs out. */
uint32_t makers_intern(const struct site *site);

/* All of the maker's blocks are of this type, and always were. A name counts as no object. */
bool makers_set_type(struct maker *maker, uint32_t type, bool is_name);

/* The maker has this mix from `mix->since` on, or else has always had it. One that is much like the
 * last is not kept. */
bool makers_set_mix(struct maker *maker, const struct mix *mix, bool keep_earlier);

#endif
