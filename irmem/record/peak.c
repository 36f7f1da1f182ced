#include "record/peak.h"

PER_RUN _Atomic uint64_t peak_bytes;

/* Guards the peak, and the passing of credit from one thread to another. */
static struct lock peak_lock;

static int64_t
credit_of(const struct thread *thread)
{
   return thread->ceiling - __atomic_load_n(&thread->net, __ATOMIC_SEQ_CST);
}

/* Takes at least half, so that two threads do not pass small sums back and forth. */
static int64_t
take_credit(struct thread *from, int64_t debt)
{
   const int64_t credit = credit_of(from);
   if (credit <= 0)
      return 0;

   const int64_t taken = credit <= debt ? credit : credit / 2 > debt ? credit / 2 : debt;
   from->ceiling -= taken;

   /* It may have spent some of that before it could see its new ceiling. */
   const int64_t overdrawn = -credit_of(from);
   if (overdrawn <= 0)
      return taken;
   const int64_t returned = overdrawn < taken ? overdrawn : taken;
   from->ceiling += returned;
   return taken - returned;
}

void
peak_take_all_credit(struct thread *thread)
{
   lock_take(&peak_lock);
   threads_foreach(other) {
      if (other != thread)
         thread->ceiling += take_credit(other, INT64_MAX);
   }
   lock_release(&peak_lock);
}

__attribute__((noinline)) void
peak_settle_debt(struct thread *thread)
{
   lock_take(&peak_lock);
   int64_t credit = credit_of(thread);

   for (struct thread *other = threads_all; other && credit < 0; other = other->next)
      credit += take_credit(other, -credit);
   if (credit < 0) {
      peak_raise(-credit);
      credit = 0;
   }
   atomic_store_explicit(&thread->ceiling, thread->net + credit, memory_order_relaxed);
   lock_release(&peak_lock);
}

uint64_t
peak_live_bytes(void)
{
   int64_t live = (int64_t)peak_bytes;
   threads_foreach(thread)
      live -= credit_of(thread);
   return live > 0 ? live : 0;
}
