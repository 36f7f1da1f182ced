/* What each compile costs: its peak, what it keeps, and for the worst, what each site had at that
 * peak. A compile's figures are in the ledger while it runs, so they are there if it is killed.
 *
 * A compile's bytes are in the blocks that its thread allocates. No block says when it was made, so
 * one that is freed counts as the compile's own if the compile still has that much from its site.
 * Only the thread itself uses any of this, so the hot path needs no lock.
 */
#ifndef IRMEM_RECORDER_HEAP_COSTS_H
#define IRMEM_RECORDER_HEAP_COSTS_H

#include "recorder/stacks/tables.h"

struct thread_costs {
   struct compile *compile; /* NULL outside a span. `unlisted` until that has proved to compile */
   struct compile unlisted;
   uint32_t id;   /* in the ledger, or 0 */
   id_list sites; /* at which it has allocated; there is room for all of the thread's */
   uint32_t site_count;
};

struct thread;

/* The thread's span has begun, or is about to end. These take tables_lock, and return false when
 * memory runs out. */
bool costs_begin(struct thread *thread);
bool costs_end(struct thread *thread);

/* An object can get its name or label after its compile has begun. Returns that one's id, or 0. */
struct handle;
uint32_t costs_note_names(const struct handle *handle);

/* The span will not end, since its thread has. */
void costs_abandon(struct thread *thread);

/* Now and then during a span: lists it, if by now it is a compile. */
bool costs_catch_up(struct thread *thread);

static inline void
costs_save(struct compile_part *part, const struct compile *compile)
{
   part->saved_bytes = part->bytes;
   part->saved_blocks = part->blocks;
   atomic_signal_fence(memory_order_seq_cst);
   part->saved_peak = compile->peak_number;
   atomic_signal_fence(memory_order_seq_cst);
}

/* These two are for the thread's own sites. */
static inline void
costs_add(struct thread_costs *costs, uint32_t site, struct account *account, size_t size,
          uint64_t moment)
{
   struct compile *compile = costs->compile;
   struct compile_part *part = &account->compile;
   if (!compile)
      return;

   if (part->saved_peak != compile->peak_number) {
      if (part->saved_peak < compile->first_peak) {
         part->bytes = part->blocks = 0;
         costs->sites.items[costs->sites.count++] = site;
      }
      costs_save(part, compile);
   }
   part->bytes += size;
   part->blocks++;
   compile->bytes += size;
   if (compile->bytes > compile->peak_bytes) {
      compile->peak_bytes = compile->bytes;
      compile->peak_site = site;
      compile->peak_moment = moment;
      compile->peak_number++;
   }
}

/* Returns whether the block was the compile's. */
static inline bool
costs_remove(struct thread_costs *costs, struct account *account, size_t size)
{
   struct compile *compile = costs->compile;
   struct compile_part *part = &account->compile;
   if (!compile || part->saved_peak < compile->first_peak || !part->blocks || part->bytes < size)
      return false;

   if (part->saved_peak != compile->peak_number)
      costs_save(part, compile);
   part->bytes -= size;
   part->blocks -= part->blocks > 1 || !part->bytes;
   compile->bytes -= size;
   return true;
}

#endif
