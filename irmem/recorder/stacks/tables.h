/* What all threads share: frames, stacks, tags and sites, each stored once and known by an id. All
 * but the tags are in the ledger.
 *
 * Entries are added under tables_lock, and can be read without it. Every function that adds one
 * returns 0 when memory runs out.
 */
#ifndef IRMEM_RECORDER_STACKS_TABLES_H
#define IRMEM_RECORDER_STACKS_TABLES_H

#include "recorder/stacks/unwind/rule.h"
#include "shared/ledger/store.h"

#include <irmem/irmem.h>

/* A type that the program named, with a macro or with irmem_tag(). */
struct tag {
   const char *name;
   void (*trace)(const void *object, irmem_walk *walk);
   uint32_t trace_module; /* `trace` can be called only while this is loaded */
   unsigned roles;
   bool described; /* by an irmem_type, which outranks RTTI; a macro's name does not */
};

/* Whether any site is more than a call to malloc. */
extern atomic_bool tables_have_tagged_sites;

/* Also guards modules, regions and all additions to the ledger. It is taken after all other locks
 * but memory_lock. It blocks signals, except with libralloc alone, which takes it for each block.
 */
extern struct lock tables_lock;
extern struct pool tables_tags;

static inline struct ledger_frame *
tables_frame(uint32_t id)
{
   return pool_item(&ledger.frames, id, sizeof(struct ledger_frame));
}

static inline const struct ledger_stack *
tables_stack(uint32_t id)
{
   return pool_item(&ledger.stacks, id, sizeof(struct ledger_stack));
}

static inline const struct tag *
tables_tag(uint32_t id)
{
   return pool_item(&tables_tags, id, sizeof(struct tag));
}

static inline struct site *
tables_site(uint32_t id)
{
   return pool_item(&ledger.sites, id, sizeof(struct site));
}

static inline struct account *
tables_account(uint32_t site)
{
   return pool_item(&ledger.accounts, site, sizeof(struct account));
}

/* What makes the site the one that it is, without what has been learned of it. */
static inline struct site
tables_site_like(uint32_t id)
{
   const struct site *site = tables_site(id);
   return (struct site){.stack = site->stack,
                        .region = site->region,
                        .tag = site->tag,
                        .thread = site->thread,
                        .payload = site->payload,
                        .kind = site->kind,
                        .roles = site->roles};
}

/* The outermost call on a site's stack into the preloaded library, or 0. */
uint32_t tables_api_call_of(uint32_t site);

/* These need no lock, and give 0 for what is new. Without the lock they can also miss the rest. */
uint32_t tables_find_stack(struct ledger_stack stack);
uint32_t tables_find_site(const struct site *site);

/* These need tables_lock. The tag's name is copied. */
uint32_t tables_intern_stack(struct ledger_stack stack);
uint32_t tables_intern_tag(struct tag tag);
uint32_t tables_intern_site(struct site site);

/* Whether, in a 32-bit process, irmem's share of the address space has room for the tables to
 * double only once more. */
bool tables_are_crowded(void);

/* Saves memory at exit, after which a stack or site would get a second id. Needs tables_lock. */
void tables_drop_indexes(void);

#endif
