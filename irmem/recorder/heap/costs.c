#include "recorder/heap/costs.h"

#include "recorder/heap/compile_sums.h"
#include "recorder/heap/events.h"
#include "recorder/state/state.h"

#include <string.h>

enum {
   FIRST_LOG_ROOM = 1 << 12,
   PARTS_ADDED_AT_ONCE = 64,
};

PER_RUN static uint32_t first_unused_part;

static inline struct compile_part *
part_at(uint32_t id)
{
   return pool_item(&ledger.compile_parts, id, sizeof(struct compile_part));
}

/* Leaves in the log the latest entry for each block of the set, and empties the set. */
static void
move_set_to_log(struct thread_costs *costs)
{
   uint64_t *const first = costs->log.items, *const end = first + costs->log.count, *kept = end;

   for (const uint64_t *entry = end; entry-- > first;) {
      kept[-1] = *entry;
      kept -= block_set_remove(&costs->own_blocks, spans_entry_start(kept[-1]));
   }
   costs->log.count = end - kept;
   memmove(first, kept, costs->log.count * sizeof(*first));
}

__attribute__((noinline)) static bool
make_room_in_log(struct thread_costs *costs)
{
   if (costs->log.count)
      move_set_to_log(costs);
   vector_foreach(&costs->log, entry)
      block_set_add(&costs->own_blocks, spans_entry_start(*entry));
   return vector_reserve(&costs->log, 4 * costs->log.count + FIRST_LOG_ROOM);
}

static void
give_back_part(uint32_t id)
{
   part_at(id)->site = 0;
   part_at(id)->next = first_unused_part;
   first_unused_part = id;
}

/* Needs tables_lock. */
static bool
add_unused_parts(void)
{
   for (uint32_t i = 0, id; i < PARTS_ADDED_AT_ONCE &&
                            (id = ledger_add(&ledger.compile_parts, &(struct compile_part){0}));
        i++)
      give_back_part(id);
   return first_unused_part;
}

/* Once irmem has stopped, a thread that will never run again may have tables_lock. */
__attribute__((noinline)) static bool
lock_and_add_unused_parts(void)
{
   if (!state_is_recording())
      return false;

   lock_take(&tables_lock);
   const bool has_added = add_unused_parts();
   lock_release(&tables_lock);
   return has_added;
}

static inline struct compile_part *
find_part(const struct account *account, uint32_t site)
{
   return account->part && part_at(account->part)->site == site ? part_at(account->part) : NULL;
}

/* Moves an unused part, of which there must be one, into the thread's list at `link`. */
static inline uint32_t
add_part(const struct thread *thread, uint32_t *link, uint32_t site, struct abandonment why)
{
   const uint32_t id = first_unused_part;

   first_unused_part = part_at(id)->next;
   *part_at(id) = (struct compile_part){.saved_peak = thread->costs.compile->peak_number,
                                        .site = site,
                                        .stream = thread->number,
                                        .next = *link,
                                        .why = why};
   fold_order_stores();
   return *link = id;
}

/* Must come before the compile's bytes change, and before it ends. */
static inline void
save_at_run_peak(struct ledger_compile *compile)
{
   if (compile->saved_run_peak != ledger.header->peak_number) {
      compile->bytes_at_run_peak = compile->bytes;
      fold_order_stores();
      compile->saved_run_peak = ledger.header->peak_number;
   }
}

static inline void
change_part(const struct ledger_compile *compile, struct compile_part *part, int blocks,
            uint64_t bytes)
{
   if (part->saved_peak != compile->peak_number) {
      part->saved_bytes = part->bytes;
      part->saved_blocks = part->blocks;
      fold_order_stores();
      part->saved_peak = compile->peak_number;
      fold_order_stores();
   }
   part->bytes += bytes;
   part->blocks += blocks;
}

static inline void
change(struct ledger_compile *compile, struct compile_part *part, int blocks, uint64_t bytes)
{
   change_part(compile, part, blocks, bytes);
   save_at_run_peak(compile);
   compile->bytes += bytes;
}

void
costs_add(struct thread *thread, uintptr_t start, uint64_t size, uint32_t site,
          struct account *account, uint64_t moment)
{
   struct thread_costs *costs = &thread->costs;
   struct ledger_compile *compile = costs->compile;
   const uint64_t entry = spans_entry(start, site);
   struct compile_part *part = find_part(account, site);

   if (!part && (likely(first_unused_part) || lock_and_add_unused_parts())) {
      account->part = add_part(thread, &compile->first_part, site, (struct abandonment){0});
      part = part_at(account->part);
   }
   if (unlikely(
          !part ||
          (costs->log.count * sizeof(uint64_t) == costs->log.bytes && !make_room_in_log(costs)) ||
          !block_set_add(&costs->own_blocks, start))) {
      if (state_is_recording())
         state_fail_for_memory();
      return;
   }
   costs->log.items[costs->log.count++] = entry;
   /* A block whose tail was overwritten is freed with no site, and so stays in that set. */
   if (unlikely(compile->abandoned_bytes))
      block_set_remove(&costs->abandoned_blocks, start);

   change(compile, part, 1, size);
   if (moment == ledger.header->peak.allocations && compile->bytes_at_run_peak < compile->bytes)
      compile->bytes_at_run_peak = compile->bytes;
   if (compile->bytes > compile->peak_bytes) {
      compile->peak_bytes = compile->bytes;
      compile->peak_site = site;
      compile->peak_moment = moment;
      compile->abandoned_at_peak = compile->abandoned_bytes;
      compile->peak_number++;
   }
}

struct thread *
costs_remove(struct thread *likely_owner, uintptr_t start, uint64_t size, uint32_t site,
             struct account *account, bool is_free)
{
   struct compile_part *part = find_part(account, site);
   if (!part)
      return NULL;

   struct thread *owner =
      likely(part->stream == likely_owner->number) ? likely_owner : threads_by_number(part->stream);
   if (!block_set_remove(&owner->costs.own_blocks, start))
      return NULL;
   const bool was_abandoned = unlikely(owner->costs.compile->abandoned_bytes) &&
                              block_set_remove(&owner->costs.abandoned_blocks, start);
   if (owner != likely_owner && is_free)
      return owner;

   change(owner->costs.compile, part, -1, -size);
   if (was_abandoned) {
      change_part(owner->costs.compile, part_at(part->next), -1, -size);
      owner->costs.compile->abandoned_bytes -= size;
   }
   return owner;
}

bool
costs_abandon(struct thread *thread, uintptr_t start, uint64_t size, uint32_t site,
              struct abandonment why)
{
   struct thread_costs *costs = &thread->costs;
   struct compile_part *part = find_part(tables_account(site), site);

   if (!part || !block_set_has(&costs->own_blocks, start) ||
       block_set_has(&costs->abandoned_blocks, start))
      return true;
   if (!part->next || !part_at(part->next)->why.head) {
      if (!first_unused_part && !add_unused_parts())
         return false;
      add_part(thread, &part->next, site, why);
   }
   change_part(costs->compile, part_at(part->next), 1, size);
   part_at(part->next)->why = why;
   costs->compile->abandoned_bytes += size;
   return block_set_add(&costs->abandoned_blocks, start);
}

/* A new number makes what each part has now its share of the peak. */
void
costs_end_look(struct thread *thread)
{
   struct ledger_compile *compile = thread->costs.compile;

   if (compile->bytes - compile->abandoned_bytes > compile->needed_bytes)
      compile->needed_bytes = compile->bytes - compile->abandoned_bytes;
   compile->looked_at_bytes = compile->bytes;
   compile->abandoned_at_peak = compile->abandoned_bytes;
   compile->peak_number++;
}

void
costs_open(struct thread *thread)
{
   struct thread_costs *costs = &thread->costs;

   costs->unlisted = (struct ledger_compile){0};
   costs->compile = &costs->unlisted;
   costs->id = costs->log.count = costs->look_at = 0;
   costs->allocations_before = thread->allocations;
   thread->event_flags = EVENT_IN_SPAN;
}

/* The fold does not touch the costs of a span that has not allocated. */
static bool
lock_if_allocated(const struct thread *thread)
{
   const bool has_allocated = thread->allocations != thread->costs.allocations_before;

   if (has_allocated)
      events_lock();
   return has_allocated;
}

bool
costs_list(struct thread *thread, const struct ledger_compile *description)
{
   struct thread_costs *costs = &thread->costs;
   const bool is_locked = lock_if_allocated(thread);
   struct ledger_compile *compile = &costs->unlisted;

   compile->call = description->call;
   compile->noun = description->noun;
   compile->label = description->label;
   compile->source_hashes = description->source_hashes;
   compile->name = description->name;
   compile->is_job = description->is_job;
   compile->thread = thread->ledger_id;
   lock_take(&tables_lock);
   costs->id = ledger_add(&ledger.compiles, compile);
   lock_release(&tables_lock);
   if (costs->id)
      costs->compile = pool_item(&ledger.compiles, costs->id, sizeof(struct ledger_compile));
   if (is_locked)
      events_unlock();
   return costs->id;
}

static const struct ledger_compile *
compile_in(const struct worst_compile *worst)
{
   return ledger_get(&ledger, compiles, worst->compile);
}

/* The largest compile of each kind outranks all others, so that a kind of small ones has one. */
static uint64_t
rank_of(const struct ledger_compile *compile, const struct ledger_compile *newcomer)
{
   bool leads = compile->peak_bytes;

   for (int i = -1; i < LEDGER_WORST_COMPILES && leads; i++) {
      const struct ledger_compile *other = i < 0 ? newcomer : compile_in(&ledger.header->worst[i]);
      leads = other == compile || other->call != compile->call ||
              other->is_job != compile->is_job ||
              other->peak_bytes + (compile == newcomer) <= compile->peak_bytes;
   }
   return compile->peak_bytes + (leads ? UINT64_MAX / 2 : 0);
}

static struct compile_row *
row_at(uint32_t place, uint32_t index)
{
   return pool_item(&ledger.compile_rows, place * LEDGER_COMPILE_ROWS + index + 1,
                    sizeof(struct compile_row));
}

/* The first row sums the sites below `smallest`, and the second what they have abandoned. Returns
 * how many rows there are, or 0 if too many. */
static uint32_t
fill_rows(const struct thread_costs *costs, uint32_t place, uint64_t smallest)
{
   struct compile_row rest[2] = {{0}, {.why.head = UINT32_MAX}};
   uint32_t count = 2;
   bool is_small = false;

   for (uint32_t id = costs->compile->first_part; id; id = part_at(id)->next) {
      const struct compile_row row = ledger_row_at_peak(costs->compile, part_at(id));
      is_small = row.why.head ? is_small : row.bytes < smallest;
      if (!row.blocks || is_small) {
         rest[row.why.head != 0].bytes += row.bytes;
         rest[row.why.head != 0].blocks += row.blocks;
      } else if (count == LEDGER_COMPILE_ROWS) {
         return 0;
      } else {
         *row_at(place, count++) = row;
      }
   }
   *row_at(place, 0) = rest[0];
   *row_at(place, 1) = rest[1];
   return count;
}

static bool
keep_if_among_worst(const struct thread_costs *costs)
{
   struct worst_compile *const all = ledger.header->worst, *least = all;
   const uint64_t own_rank = rank_of(costs->compile, costs->compile);
   uint64_t least_rank = own_rank;

   for (struct worst_compile *worst = all; worst < all + LEDGER_WORST_COMPILES; worst++) {
      const uint64_t rank = compile_in(worst)->peak_bytes < least_rank
                               ? rank_of(compile_in(worst), costs->compile)
                               : UINT64_MAX;
      least = rank < least_rank ? worst : least;
      least_rank = rank < least_rank ? rank : least_rank;
   }
   if (least_rank == own_rank)
      return true;

   const uint32_t place = least - all;
   while (ledger.compile_rows.count < (place + 1) * LEDGER_COMPILE_ROWS) {
      if (!ledger_add(&ledger.compile_rows, &(struct compile_row){0}))
         return false;
   }
   least->compile = 0;
   fold_order_stores();
   for (uint64_t smallest = 0; !(least->row_count = fill_rows(costs, place, smallest));)
      smallest = 2 * smallest + 64;
   fold_order_stores();
   least->compile = costs->id;
   return true;
}

static void
forget_blocks(struct thread_costs *costs, uint32_t first_part)
{
   for (uint32_t id = first_part, next; id; id = next) {
      next = part_at(id)->next;
      give_back_part(id);
   }
   if (costs->log.count) {
      move_set_to_log(costs);
      block_set_shrink(&costs->own_blocks);
   }
   if (costs->abandoned_blocks.words.count) {
      map_free(&costs->abandoned_blocks.areas);
      vector_free(&costs->abandoned_blocks.words);
   }
}

bool
costs_close(struct thread *thread, enum compile_state state)
{
   struct thread_costs *costs = &thread->costs;
   if (!costs->compile)
      return true;

   const bool is_locked = lock_if_allocated(thread);
   const uint32_t first_part = costs->compile->first_part;
   bool had_memory = true;

   if (costs->id) {
      lock_take(&tables_lock);
      had_memory = keep_if_among_worst(costs) &&
                   (state != COMPILE_FINISHED || compile_sums_add(costs->id, costs->compile));
      save_at_run_peak(costs->compile);
      costs->compile->first_part = 0;
      costs->compile->state = state;
      lock_release(&tables_lock);
   }
   forget_blocks(costs, first_part);
   costs->compile = NULL;
   thread->event_flags = 0;
   if (is_locked)
      events_unlock();
   return had_memory;
}
