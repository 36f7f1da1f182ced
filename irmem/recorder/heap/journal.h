/* The order in which objects came and went, for the scopes of unit tests. It lists what threads
 * allocate while they have a scope open, and is empty when none has.
 *
 * Types are worked out only when an assertion asks, because an object is tagged, or given its
 * vtable, after it has been allocated.
 */
#ifndef IRMEM_RECORDER_HEAP_JOURNAL_H
#define IRMEM_RECORDER_HEAP_JOURNAL_H

#include "recorder/heap/threads.h"

struct journal_entry {
   uintptr_t start;
   uint64_t size;
   const struct thread *thread;
   uint32_t site; /* as it was allocated or, once it is gone, as it was last tagged */
   uint32_t
      container; /* the entry, from 1, of the block that it was carved from, if that has one */
   bool live;
   /* Its first word soon after it was made, and as it went. A constructor may not have finished at
    * the one, and a destructor may have put back a base class's vtable at the other. */
   uintptr_t early_word, last_word;
};

struct journal_event {
   uint32_t entry;
   bool is_free;
};

struct journal {
   struct lock lock; /* taken under a thread's lock, so it is free while all threads are stopped */
   atomic_uint scopes;
   VECTOR(struct journal_entry) entries;
   VECTOR(struct journal_event) events;
   struct map live; /* from an object's start to its entry, from 1 */
   bool has_gaps;   /* memory ran out */
};

extern struct journal journal;

static inline bool
journal_is_open(void)
{
   return unlikely(atomic_load_explicit(&journal.scopes, memory_order_relaxed));
}

/* These need the thread's lock. journal_open() returns how many entries there are so far. */
size_t journal_open(struct thread *thread);
void journal_close(struct thread *thread);
void journal_add(struct thread *thread, uintptr_t start, size_t size, uint32_t site,
                 uintptr_t container);
void journal_remove(uintptr_t start, uint32_t site);

/* The first word of a live entry's payload, or 0. */
uintptr_t journal_first_word(const struct journal_entry *entry);

#endif
