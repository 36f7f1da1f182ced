#include "recorder/stacks/tables.h"

#include "recorder/stacks/id_index.h"
#include "recorder/stacks/modules.h"
#include "recorder/stacks/site_groups.h"

enum {
   STACKS_PER_GROUP = 8
};

atomic_bool tables_have_tagged_sites;
struct lock tables_lock;
struct pool tables_tags;

PER_RUN static struct id_index stack_index, site_index;

/* Most sites are added right after their stack. They are found from here, and need no index: for
 * each group of stacks, how many sites there were when it began. */
PER_RUN static struct pool sites_before;

static uint64_t
hash_stack(struct ledger_stack stack)
{
   return hash_add(0, (uint64_t)stack.caller << 32 | stack.frame);
}

static uint64_t
hash_of_stack(uint32_t id)
{
   return hash_stack(*tables_stack(id));
}

/* Most stacks are added right after their caller. They are found there, and need no index. */
uint32_t
tables_find_stack(struct ledger_stack stack)
{
   const uint32_t next = stack.caller + 1;

   if (next > ledger.header->counts[LEDGER_TABLE_stacks])
      return 0;
   if (tables_stack(next)->caller == stack.caller && tables_stack(next)->frame == stack.frame)
      return next;
   return id_index_find(&stack_index, hash_of_stack, hash_stack(stack));
}

uint32_t
tables_intern_stack(struct ledger_stack stack)
{
   ASSERT(lock_is_mine(&tables_lock));
   uint32_t id = tables_find_stack(stack);
   if (id)
      return id;
   if (sites_before.count < (ledger.stacks.count + 1) / STACKS_PER_GROUP &&
       !pool_add(&sites_before, &ledger.sites.count, sizeof(uint32_t)))
      return 0;
   if (!(id = ledger_add(&ledger.stacks, &stack)))
      return 0;
   return id == stack.caller + 1 || id_index_add(&stack_index, hash_of_stack, id) ? id : 0;
}

bool
tables_are_crowded(void)
{
   enum {
      BYTES_PER_SITE = 150,
      MARGIN = 4 << 20
   };
   return sizeof(void *) == 4 &&
          memory_is_short_of(MARGIN +
                             (size_t)ledger.header->counts[LEDGER_TABLE_sites] * BYTES_PER_SITE);
}

uint32_t
tables_intern_tag(struct tag tag)
{
   tag.trace_module = modules_find((uintptr_t)tag.trace);
   uint64_t key = hash_add(hash_text(tag.name), (uintptr_t)tag.trace);
   key = hash_add(key, (uint64_t)tag.trace_module << 32 | tag.roles << 1 | tag.described);

   uint32_t id = map_get(&tables_tags.ids, key);
   if (id || !(tag.name = memory_strdup(tag.name)))
      return id;
   return pool_intern(&tables_tags, key, &tag, sizeof(tag));
}

void
tables_drop_indexes(void)
{
   id_index_discard(&stack_index);
   id_index_discard(&site_index);
}

uint32_t
tables_api_call_of(uint32_t site)
{
   uint32_t found = 0;

   for (uint32_t id = site ? tables_site(site)->stack : 0; id; id = tables_stack(id)->caller) {
      const uint32_t frame = tables_stack(id)->frame,
                     module = frame ? tables_frame(frame)->module : 0;
      found = module && modules_get(module)->is_preload ? id : found;
   }
   return found;
}

/* 0 if it is not known. */
static uint16_t
innermost_module(uint32_t stack)
{
   for (; stack && tables_stack(stack)->frame; stack = tables_stack(stack)->caller) {
      const uint32_t module = tables_frame(tables_stack(stack)->frame)->module;
      if (module && !modules_get(module)->is_libralloc)
         return module <= UINT16_MAX ? module : 0;
   }
   return 0;
}

static uint32_t
add_site(struct site *site)
{
   const struct account account = {.site_group = site_groups_intern(site)};

   site->module = innermost_module(site->stack);
   if (site->tag || site->kind || site->roles)
      tables_have_tagged_sites = true;
   if (!account.site_group || ledger.sites.count != ledger.accounts.count ||
       !ledger_add(&ledger.sites, site))
      return 0;
   return ledger_add(&ledger.accounts, &account);
}

static uint64_t
hash_site(const struct site *site)
{
   const uint64_t hash = hash_add(site->thread, (uint64_t)site->stack << 32 | site->region);
   return hash_add(hash, (uint64_t)site->tag << 32 | (uint32_t)site->payload << 16 |
                            site->kind << 8 | site->roles);
}

static uint64_t
hash_of_site(uint32_t id)
{
   return hash_site(tables_site(id));
}

/* The last id that a site of this stack can have, and not be in the index. */
static uint32_t
last_near(uint32_t stack)
{
   const uint32_t group = stack / STACKS_PER_GROUP;
   return STACKS_PER_GROUP +
          (group ? *(const uint32_t *)pool_item(&sites_before, group, sizeof(uint32_t)) : 0);
}

uint32_t
tables_find_site(const struct site *site)
{
   const uint32_t last = last_near(site->stack),
                  count = ledger.header->counts[LEDGER_TABLE_accounts];
   const uint64_t hash = hash_site(site);

   for (uint32_t id = last - STACKS_PER_GROUP + 1; id <= last && id <= count; id++) {
      if (tables_site(id)->stack == site->stack && hash_of_site(id) == hash)
         return id;
   }
   return count > last ? id_index_find(&site_index, hash_of_site, hash) : 0;
}

uint32_t
tables_intern_site(struct site site)
{
   ASSERT(lock_is_mine(&tables_lock));
   uint32_t id = tables_find_site(&site);
   if (id || !(id = add_site(&site)))
      return id;
   return id <= last_near(site.stack) || id_index_add(&site_index, hash_of_site, id) ? id : 0;
}
