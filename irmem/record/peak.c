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

void
peak_take_all_credit(struct thread *thread)
{
   lock_take(&peak_lock);
   threads_foreach(other)
      thread->credit += take_credit(other, INT64_MAX);
   lock_release(&peak_lock);
}

__attribute__((noinline)) void
peak_settle_debt(struct thread *thread)
{
   lock_take(&peak_lock);
   int64_t credit = atomic_load_explicit(&thread->credit, memory_order_relaxed);

   for (struct thread *other = threads_all; other && credit < 0; other = other->next)
      credit += take_credit(other, -credit);
   if (credit < 0)
      peak_raise(thread, credit);
   else
      atomic_store_explicit(&thread->credit, credit, memory_order_relaxed);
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
