/* A site group is a piece of code that allocates: the innermost frames that a number of sites
 * share, with their tag. Nearly all make one type, so what is seen in one block holds for the rest.
 * The slabs and buffers of a site group hold a mix of types, which changes over the run. Such a
 * site group keeps each mix that it has had, and a moment in the ledger gets the one of its time.
 */
#ifndef IRMEM_RECORDER_STACKS_SITE_GROUPS_H
#define IRMEM_RECORDER_STACKS_SITE_GROUPS_H

#include "recorder/stacks/tables.h"

static inline struct site_group *
site_groups_get(uint32_t id)
{
   return pool_item(&ledger.site_groups, id, sizeof(struct site_group));
}

static inline struct site_group *
site_groups_of_site(uint32_t site)
{
   return site_groups_get(tables_account(site)->site_group);
}

/* Whether the site group's blocks have been seen to hold more than one type. */
bool site_groups_has_mix(const struct site_group *site_group);

/* Whether the site's blocks are known to be gc slabs or linear buffers. Needs no lock. */
bool site_groups_site_makes_containers(uint32_t site);

/* The rest need tables_lock, and give 0 or false when memory runs out. */
uint32_t site_groups_intern(const struct site *site);

/* All of the site group's blocks are of this type, and always were. A name counts as no object. */
bool site_groups_set_type(struct site_group *site_group, uint32_t type, bool is_name);

/* The site group has this mix from `mix->since` on, or else has always had it. One that is much
 * like the last is not kept. */
bool site_groups_set_mix(struct site_group *site_group, const struct mix *mix, bool keep_earlier);

#endif
