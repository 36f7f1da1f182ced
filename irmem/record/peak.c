#include "record/peak.h"

_Atomic uint64_t peak_bytes;

static struct lock peak_lock;

/* Takes at least half, so that two threads do not pass small sums back and forth. */
static int64_t
take_credit(struct thread *from, int64_t debt)
{
   int64_t credit = atomic_load_explicit(&from->credit, memory_order_relaxed);

   while (credit > 0) {
      int64_t taken = credit <= debt ? credit : credit / 2 > debt ? credit / 2 : debt;
      if (atomic_compare_exchange_weak(&from->credit, &credit, credit - taken))
         return taken;
   }
   return 0;
}

__attribute__((noinline)) void
peak_settle_debt(struct thread *thread, bool alone)
{
   if (!alone)
      lock_take(&peak_lock);
   int64_t credit = atomic_load_explicit(&thread->credit, memory_order_relaxed);

   for (struct thread *other = threads_all; other && credit < 0; other = other->next)
      credit += take_credit(other, -credit);
   if (credit < 0) {
      uint64_t peak = atomic_load_explicit(&peak_bytes, memory_order_relaxed);
      atomic_store_explicit(&peak_bytes, peak - credit, memory_order_relaxed);
      credit = 0;
   }
   atomic_store_explicit(&thread->credit, credit, memory_order_relaxed);
   if (!alone)
      lock_release(&peak_lock);
}

uint64_t
peak_live_bytes(void)
{
   int64_t live = (int64_t)peak_bytes;
   threads_foreach(thread)
      live -= thread->credit;
   return live > 0 ? live : 0;
}
