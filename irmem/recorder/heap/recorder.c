#include "recorder/heap/recorder.h"

#include "recorder/heap/events.h"
#include "recorder/heap/fold.h"
#include "recorder/heap/journal.h"
#include "recorder/stacks/modules.h"
#include "shared/base/system.h"

enum {
   /* How far into its block irmem_tag() looks for an object. */
   TAG_REACH = 1 << 20,
   LARGEST_READ_UNLISTED = 1 << 20,
};

atomic_bool recorder_missed_blocks;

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
   stack_cache_clear(&thread->stack_cache);
}

/* Only the preloaded library sees the loader's own calls to free, which give every unload away.
 * Without it, the loader has to be asked each time. */
static inline void
check_loader(struct thread *thread)
{
   if (unlikely(thread->suspicions_seen !=
                   atomic_load_explicit(&modules_suspicions, memory_order_relaxed) ||
                state_only_ralloc))
      catch_up_with_loader(thread);
}

bool
recorder_capture(struct thread *thread, const struct caller *caller)
{
   check_loader(thread);
   thread->stack_cache.last = 0;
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
   site.stack = calls_find(&thread->calls);

   uint32_t id = site.stack && !origin->type ? tables_find_site(&site) : 0;
   if (id)
      return id;

   lock_take(&tables_lock);
   site.stack = calls_intern(&thread->calls);
   if (origin->type && !(site.tag && tables_tag(site.tag)->described))
      site.tag = tables_intern_tag((struct tag){.name = origin->type});
   id = site.stack && (site.tag || !origin->type) ? tables_intern_site(site) : 0;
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

__attribute__((noinline)) static struct cached_stack *
unwind_and_cache(struct thread *thread, struct origin copy, uint64_t site_key)
{
   const struct origin *origin = &copy;
   if (!unwind_capture(&thread->unwinder, &thread->calls, origin->caller, thread->net))
      return NULL;

   struct cached_stack *entry = stack_cache_find(&thread->stack_cache, &thread->calls,
                                                 caller_place(origin->caller), site_key);
   if (entry)
      return entry;

   const uint32_t site = intern_site(thread, origin);
   if (!site)
      return NULL;

   const uint8_t before = FIGURE_GET(tables_site(site)->lookups),
                 lookups = before + (before < UINT8_MAX);
   FIGURE_SET(tables_site(site)->lookups, lookups);
   if (!__atomic_load_n(&site_groups_of_site(site)->offers, __ATOMIC_RELAXED))
      thread->sample_at_bytes = 0;
   return stack_cache_add(&thread->stack_cache, &thread->calls, caller_place(origin->caller),
                          site_key, site, lookups);
}

/* Brings the thread's stack up to date. NULL when memory runs out. */
__attribute__((always_inline)) static inline struct cached_stack *
find_stack(struct thread *thread, const struct origin *origin)
{
   const uint64_t site_key = site_key_of(thread, origin);

   check_loader(thread);
   struct cached_stack *entry = stack_cache_follow(&thread->stack_cache, &thread->calls,
                                                   caller_place(origin->caller), site_key);
   if (unlikely(!entry))
      return unwind_and_cache(thread, *origin, site_key);
   cached_stack_replay(entry, &thread->calls, thread->net);
   return entry;
}

static inline uint32_t
take_site(struct thread *thread, struct cached_stack *entry)
{
   if (unlikely(!entry->makes_no_shaders))
      entry->makes_no_shaders =
         atomic_load_explicit(&tables_site(entry->site)->makes_no_shaders, memory_order_relaxed);
   thread->last_site_makes_no_shaders = entry->makes_no_shaders;
   FIGURE_SET(thread->last_site, entry->site);
   return entry->site;
}

/* What the block takes up in glibc's heaps: nothing if it has a mapping of its own. */
static inline int64_t
arena_bytes(const struct block *block)
{
   const bool is_mapped = unlikely(block->usable >= SMALLEST_PAGE - BLOCK_ALIGNMENT) &&
                          blocks_allocator.has_size_words && !blocks_size_by_word(block->start);
   return is_mapped ? 0 : (int64_t)(block->usable + sizeof(size_t));
}

__attribute__((noinline)) static void
add_to_journal(struct thread *thread, uintptr_t start, size_t size, uint32_t site)
{
   lock_take(&thread->lock);
   journal_add(thread, start, size, site, 0);
   lock_release(&thread->lock);
}

__attribute__((always_inline)) static inline void
put_in(struct thread *thread, const struct block *block, enum event_kind kind, unsigned flags)
{
   blocks_write_tail(block);
   FIGURE_ADD(thread->net, (int64_t)block->size);
   FIGURE_ADD(thread->arena_bytes, arena_bytes(block));
   events_append(thread, kind, block->start | flags | thread->event_flags, block->size,
                 block->site);
   if (journal_is_open())
      add_to_journal(thread, block->start, block->size, block->site);
}

bool
recorder_add(struct thread *thread, uintptr_t start, size_t size, const struct origin *origin)
{
   struct cached_stack *entry = find_stack(thread, origin);
   if (unlikely(!entry))
      return false;

   struct block block = {start, size, blocks_usable_size(start), take_site(thread, entry), NULL};
   const bool carved = origin->kind == SITE_LINEAR_BUFFER || origin->kind == SITE_GC_SLAB;
   if (carved && !(block.carvings = carvings_create()))
      return false;

   FIGURE_ADD(thread->allocations, 1);
   FIGURE_ADD(thread->allocated_bytes, size);
   put_in(thread, &block, EVENT_ALLOCATE, origin->is_small_step ? EVENT_SMALL_STEP : 0);
   calls_note_net(&thread->calls, thread->net);
   if (unlikely(thread->regions.current) && thread->net > thread->regions.high)
      FIGURE_SET(thread->regions.high, thread->net);
   return true;
}

/* What looks like a large block may be no block at all, whose end could not be read. */
__attribute__((noinline)) static bool
is_listed(uintptr_t start, bool can_fold)
{
   if (!blocks_is_live(start) && can_fold)
      events_catch_up();
   return blocks_is_live(start);
}

struct block
recorder_find(uintptr_t start, bool can_fold)
{
   const size_t usable = blocks_usable_size(start);

   if (unlikely(usable - BLOCK_TAIL > LARGEST_READ_UNLISTED) && !is_listed(start, can_fold))
      return (struct block){.start = start};
   return blocks_read_tail(start, usable);
}

__attribute__((noinline)) static void
remove_from_journal(struct thread *thread, uintptr_t start, uint32_t site,
                    const struct carvings *carvings)
{
   lock_take(&thread->lock);
   for (size_t i = 0; carvings && i < carvings->slots.count; i++) {
      const struct carving *carving = &carvings->slots.items[i];
      journal_remove(start + carving->offset, carving->site);
   }
   journal_remove(start, site);
   lock_release(&thread->lock);
}

/* Only the fold can tell a block that was never recorded from one whose tail was overwritten. */
void
recorder_remove(struct thread *thread, const struct block *block)
{
   if (journal_is_open())
      remove_from_journal(thread, block->start, block->site, block->carvings);
   if (unlikely(!block->site)) {
      events_append(thread, EVENT_FREE, block->start, 0, 0);
      return;
   }

   FIGURE_ADD(thread->net, -(int64_t)block->size);
   FIGURE_ADD(thread->arena_bytes, -arena_bytes(block));
   events_append(thread, EVENT_FREE, block->start, block->size, block->site);
   blocks_erase_tail(block);
}

void
recorder_restore(struct thread *thread, const struct block *block)
{
   if (block->site)
      put_in(thread, block, EVENT_RESTORE, 0);
   else
      recorder_missed_blocks = true;
}

bool
recorder_carve(struct thread *thread, const struct block *block, uintptr_t slot, size_t size,
               const struct origin *origin)
{
   struct cached_stack *entry = find_stack(thread, origin);
   if (!entry)
      return false;

   const uint32_t site = take_site(thread, entry);
   events_append(thread, EVENT_CARVE, 0, size, site);
   if (!block->carvings)
      return true;

   lock_take(&thread->lock);
   const bool added =
      carvings_add(block->carvings, (struct carving){slot - block->start, size, site});
   if (journal_is_open() && added)
      journal_add(thread, slot, size, site, block->start);
   lock_release(&thread->lock);
   return added;
}

void
recorder_release(struct thread *thread, const struct block *block, uintptr_t slot)
{
   lock_take(&thread->lock);
   struct carving *carving =
      block->carvings ? carvings_find(block->carvings, slot - block->start) : NULL;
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
   *id = site.tag || !type ? tables_intern_site(site) : 0;
   lock_release(&tables_lock);
   return *id;
}

bool
recorder_tag(struct thread *thread, uintptr_t address, const irmem_type *type, unsigned roles)
{
   bool tagged = true;

   /* Unless the address is in it, the nearest block can be another thread's, about to be freed. */
   threads_hold_frees();
   events_lock();
   uintptr_t start = blocks_previous(address, TAG_REACH);
   struct block block = start ? blocks_read(start) : (struct block){0};

   if (block.site && address - start <= block.size) {
      struct carving *carving =
         block.carvings ? carvings_find(block.carvings, address - start) : NULL;
      uint32_t *site = carving ? &carving->site : &block.site;
      uint32_t new_site = *site ? retag_site(thread, *site, type, roles) : 0;
      tagged = new_site || !*site;
      if (new_site && !carving)
         fold_move_block(start, block.size, block.site, new_site);
      if (new_site) {
         *site = new_site;
         blocks_write_tail(&block);
      }
   }
   threads_release_frees();
   events_unlock();
   return tagged;
}
