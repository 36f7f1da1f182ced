#include "recorder/heap/recorder.h"

#include "recorder/heap/accounts.h"
#include "recorder/heap/journal.h"
#include "recorder/heap/peak.h"
#include "recorder/heap/solo.h"
#include "recorder/stacks/modules.h"

/* How far into its block irmem_tag() looks for an object. */
enum {
   TAG_REACH = 1 << 20
};

atomic_bool recorder_missed_blocks;
PER_RUN atomic_bool recorder_lost_sites;

/* The thread's caches have addresses in their keys, which another module may now be using. */
__attribute__((noinline)) static void
catch_up_with_loader(struct thread *thread)
{
   thread->suspicions_seen = modules_suspicions;
   modules_refresh();
   if (thread->unloads_seen == modules_unloads)
      return;

   thread->unloads_seen = modules_unloads;
   threads_end_calls(thread);
   unwind_reset(&thread->unwinder);
   map_free(&thread->retagged_sites);
   routes_clear(&thread->routes);
}

/* Only the preloaded library sees the loader's own calls to free, which give every unload away.
 * Without it, the loader has to be asked each time. */
static inline void
check_loader(struct thread *thread)
{
   if (unlikely(thread->suspicions_seen !=
                   atomic_load_explicit(&modules_suspicions, memory_order_relaxed) ||
                blocks_only_ralloc))
      catch_up_with_loader(thread);
}

bool
recorder_capture(struct thread *thread, const struct caller *caller)
{
   check_loader(thread);
   thread->routes.last = 0;
   return unwind_capture(&thread->unwinder, &thread->calls, caller, thread->net);
}

static uint32_t
intern_site(struct thread *thread, const struct origin *origin)
{
   struct site site = {.payload = origin->payload, .kind = origin->kind};
   if (origin->old_site)
      site = tables_site_like(origin->old_site);
   site.region = thread->regions.current;
   site.thread = thread->ledger_id;

   lock_take(&tables_lock);
   site.stack = calls_intern(&thread->calls);
   if (origin->type && !(site.tag && tables_tag(site.tag)->described))
      site.tag = tables_intern_tag((struct tag){.name = origin->type});
   uint32_t id = site.stack && (site.tag || !origin->type) ? tables_intern_site(site, thread) : 0;
   lock_release(&tables_lock);
   return id;
}

static inline uint64_t
site_key_of(const struct thread *thread, const struct origin *origin)
{
   if (likely(!(origin->kind | thread->regions.current | origin->old_site)))
      return 0;

   uint64_t hash = hash_add((uintptr_t)origin->type, (uint64_t)thread->regions.current << 32 |
                                                        origin->payload << 8 | origin->kind);
   if (origin->old_site) {
      const struct site *old = tables_site(origin->old_site);
      hash = hash_add(hash, (uint64_t)old->tag << 32 | (uint32_t)old->payload << 16 |
                               old->kind << 8 | old->roles);
   }
   return hash;
}

__attribute__((noinline)) static struct route *
unwind_to_route(struct thread *thread, struct origin copy, uint64_t site_key)
{
   const struct origin *origin = &copy;
   if (!unwind_capture(&thread->unwinder, &thread->calls, origin->caller, thread->net))
      return NULL;

   struct route *route = routes_find(&thread->routes, &thread->calls, origin->caller->sp, site_key);
   if (route)
      return route;

   solo_lock(thread);
   const uint32_t site = intern_site(thread, origin);
   lock_release(&thread->lock);
   if (!site)
      return NULL;
   if (!__atomic_load_n(&makers_of_site(site)->offers, __ATOMIC_RELAXED))
      thread->sample_at_bytes = 0;
   return routes_add(&thread->routes, &thread->calls, origin->caller->sp, site_key, site);
}

/* Brings the thread's stack up to date. NULL when memory runs out. */
__attribute__((always_inline)) static inline struct route *
find_route(struct thread *thread, const struct origin *origin)
{
   const uint64_t site_key = site_key_of(thread, origin);

   check_loader(thread);
   struct route *route =
      routes_follow(&thread->routes, &thread->calls, origin->caller->sp, site_key);
   if (unlikely(!route))
      return unwind_to_route(thread, *origin, site_key);
   route_replay(route, &thread->calls, thread->net);
   return route;
}

/* Returns the site. Needs the thread's lock. */
static inline uint32_t
count_on_route(struct thread *thread, struct route *route, size_t size)
{
   if (unlikely(!route->makes_no_shaders))
      route->makes_no_shaders =
         atomic_load_explicit(&tables_site(route->site)->makes_no_shaders, memory_order_relaxed);
   thread->last_site_makes_no_shaders = route->makes_no_shaders;
   route->account->allocations++;
   route->account->allocated_bytes += size;
   return thread->last_site = route->site;
}

/* Unless the thread is alone, its share has room for the block. `account` is NULL if the block has
 * lost its site. */
__attribute__((always_inline)) static inline void
put_in(struct thread *thread, struct account *account, struct thread *owner, block_word *word,
       const struct block *block, bool alone)
{
   blocks_write_tail(block);
   blocks_set_live(word, block->start, true, alone);
   if (account)
      accounts_change(account, owner, 1, (int64_t)block->size);
   if (account && owner == thread)
      costs_add(&thread->costs, block->site, account, block->size,
                thread->allocations + thread->others_allocations);
   accounts_add_to_share(&thread->share, block);
   thread->net += (int64_t)block->size;
   if (alone)
      peak_cover(thread);
   if (journal_is_open() && block->site)
      journal_add(thread, block->start, block->size, block->site, 0);
}

__attribute__((always_inline)) static inline void
book(struct thread *thread, struct route *route, block_word *word, struct block *block, bool alone)
{
   block->site = count_on_route(thread, route, block->size);
   __atomic_store_n(&thread->allocations, thread->allocations + 1, __ATOMIC_RELAXED);
   __atomic_store_n(&thread->allocated_bytes, thread->allocated_bytes + block->size,
                    __ATOMIC_RELAXED);
   thread->last_block = block->start;
   put_in(thread, route->account, thread, word, block, alone);
   calls_note_net(&thread->calls, thread->net);
   thread->regions.high = thread->net > thread->regions.high ? thread->net : thread->regions.high;
}

/* For a thread that is not alone. */
__attribute__((noinline)) static void
book_under_lock(struct thread *thread, struct route *route, block_word *word, struct block block)
{
   const bool has_room = peak_has_room(thread, block.size);

   if (likely(has_room))
      book(thread, route, word, &block, false);
   solo_close(thread, false);
   if (unlikely(!has_room)) {
      threads_hold_all();
      peak_gather_room(thread, block.size);
      book(thread, route, word, &block, true);
      threads_release_all();
   }
}

__attribute__((noinline)) static void
drop_earlier_block(struct thread *thread, uintptr_t start)
{
   const bool alone = solo_open(thread);
   blocks_drop_freed(start);
   solo_close(thread, alone);
}

__attribute__((always_inline)) static inline bool
add(struct thread *thread, uintptr_t start, size_t size, const struct origin *origin)
{
   block_word *word = blocks_word(start);
   if (unlikely(!word) && !(word = blocks_add_leaf(start)))
      return false;
   __builtin_prefetch((const void *)word, 1);

   struct route *route = find_route(thread, origin);
   if (unlikely(atomic_load_explicit(word, memory_order_relaxed) & blocks_bit(start)))
      drop_earlier_block(thread, start);
   struct block block = {.start = start, .size = size, .usable = blocks_usable_size(start)};
   const bool carved = origin->kind == SITE_LINEAR_BUFFER || origin->kind == SITE_GC_SLAB;
   if (!route || (carved && !(block.carvings = carvings_create())))
      return false;

   if (solo_open(thread)) {
      book(thread, route, word, &block, true);
      solo_close(thread, true);
   } else {
      book_under_lock(thread, route, word, block);
   }
   return true;
}

bool
recorder_add(struct thread *thread, uintptr_t start, size_t size, const struct origin *origin)
{
   if (!add(thread, start, size, origin))
      return false;
   if (origin->is_small_step) {
      const bool alone = solo_open(thread);
      struct account *account = tables_account(thread->last_site);
      account->small_steps += account->small_steps < UINT32_MAX;
      solo_close(thread, alone);
   }
   return true;
}

bool
recorder_add_plain(struct thread *thread, uintptr_t start, size_t size, const struct caller *caller)
{
   return add(thread, start, size, &(struct origin){.caller = caller});
}

__attribute__((noinline)) static void
remove_from_journal(uintptr_t start)
{
   const struct block record = blocks_read(start), *block = &record;

   for (size_t i = 0; block->carvings && i < block->carvings->slots.count; i++) {
      const struct carving *carving = &block->carvings->slots.items[i];
      journal_remove(block->start + carving->offset, carving->site);
   }
   journal_remove(block->start, block->site);
}

static inline struct thread *
owner_of(struct thread *thread, const struct account *account)
{
   return likely(account->owner == thread->number) ? thread : threads_by_number(account->owner);
}

/* `holder` is the thread whose lock is held, or this one if it is alone. */
__attribute__((always_inline)) static inline void
take_out(struct thread *thread, struct thread *holder, struct block *block, bool alone)
{
   if (journal_is_open())
      remove_from_journal(block->start);
   blocks_set_live(blocks_word(block->start), block->start, false, alone);
   accounts_take_from_share(&holder->share, block);
   thread->net -= (int64_t)block->size;
   if (unlikely(!block->site)) {
      recorder_lost_sites = true;
      return;
   }

   struct account *account = tables_account(block->site);
   struct thread *owner = owner_of(thread, account);
   accounts_change(account, owner, -1, -(int64_t)block->size);
   if (likely(owner == thread)) {
      account->temporary += block->start == thread->last_block;
      costs_remove(&thread->costs, account, block->size);
   }
}

__attribute__((noinline)) static struct block
remove_under_owners_lock(struct thread *thread, struct thread *owner, uintptr_t start)
{
   lock_release(&thread->lock);
   solo_lock(owner);
   struct block block = blocks_read(start);
   take_out(thread, owner, &block, false);
   solo_unlock(thread, owner);
   return block;
}

/* The thread has taken its own lock, which is most often the one that it needs. */
__attribute__((always_inline)) static inline struct block
remove_under_lock(struct thread *thread, uintptr_t start)
{
   struct block block = blocks_read(start);
   struct thread *owner = block.site ? owner_of(thread, tables_account(block.site)) : thread;
   if (unlikely(owner != thread))
      return remove_under_owners_lock(thread, owner, start);

   take_out(thread, thread, &block, false);
   solo_unlock(thread, thread);
   return block;
}

struct block
recorder_remove(struct thread *thread, uintptr_t start)
{
   if (!solo_open(thread))
      return remove_under_lock(thread, start);

   struct block block = blocks_read(start);
   take_out(thread, thread, &block, true);
   solo_close(thread, true);
   return block;
}

void
recorder_restore(struct thread *thread, const struct block *block)
{
   struct account *account = block->site ? tables_account(block->site) : NULL;

   threads_hold_all();
   peak_gather_room(thread, block->size);
   put_in(thread, account, account ? owner_of(thread, account) : NULL, blocks_word(block->start),
          block, true);
   threads_release_all();
}

bool
recorder_carve(struct thread *thread, uintptr_t block, uintptr_t slot, size_t size,
               const struct origin *origin)
{
   struct carvings *carvings = blocks_read(block).carvings;
   struct route *route = find_route(thread, origin);
   if (!route)
      return false;

   solo_lock(thread);
   uint32_t site = count_on_route(thread, route, size);
   bool added = !carvings || carvings_add(carvings, (struct carving){slot - block, size, site});
   if (journal_is_open() && added && carvings)
      journal_add(thread, slot, size, site, block);
   lock_release(&thread->lock);
   return added;
}

void
recorder_release(struct thread *thread, uintptr_t block, uintptr_t slot)
{
   lock_take(&thread->lock);
   struct carvings *carvings = blocks_read(block).carvings;
   struct carving *carving = carvings ? carvings_find(carvings, slot - block) : NULL;
   if (carving && journal_is_open())
      journal_remove(slot, carving->site);
   if (carving)
      carving->site = 0;
   lock_release(&thread->lock);
}

/* The site that is like `old` but for its type and roles, or 0. */
static uint32_t
retag_site(struct thread *thread, uint32_t old, const irmem_type *type, unsigned roles)
{
   uint64_t key = hash_add(hash_add(old, roles), (uintptr_t)type);
   uint32_t *id = map_at(&thread->retagged_sites, key);
   if (!id || *id)
      return id ? *id : 0;

   lock_take(&tables_lock);
   struct site site = tables_site_like(old);
   site.roles |= roles;
   if (type)
      site.tag = tables_intern_tag((struct tag){type->name, type->trace, 0, type->roles, true});
   *id = site.tag || !type ? tables_intern_site(site, owner_of(thread, tables_account(old))) : 0;
   lock_release(&tables_lock);
   return *id;
}

static void
move_block(struct thread *thread, const struct block *block, uint32_t new_site)
{
   struct account *from = tables_account(block->site), *to = tables_account(new_site);

   accounts_change(from, owner_of(thread, from), -1, -(int64_t)block->size);
   accounts_change(to, owner_of(thread, to), 1, (int64_t)block->size);
   if (from->owner == thread->number && costs_remove(&thread->costs, from, block->size))
      costs_add(&thread->costs, new_site, to, block->size,
                thread->allocations + thread->others_allocations);
}

bool
recorder_tag(struct thread *thread, uintptr_t address, const irmem_type *type, unsigned roles)
{
   bool tagged = true;

   /* Unless the address is in it, the nearest block can be another thread's, about to be freed. */
   threads_hold_all();
   uintptr_t start = blocks_previous(address, TAG_REACH);
   struct block block = start ? blocks_read(start) : (struct block){0};

   if (block.site && address - start <= block.size) {
      struct carving *carving =
         block.carvings ? carvings_find(block.carvings, address - start) : NULL;
      uint32_t *site = carving ? &carving->site : &block.site;
      uint32_t new_site = *site ? retag_site(thread, *site, type, roles) : 0;
      tagged = new_site || !*site;
      if (new_site && !carving)
         move_block(thread, &block, new_site);
      if (new_site) {
         *site = new_site;
         blocks_write_tail(&block);
      }
   }
   threads_release_all();
   return tagged;
}
