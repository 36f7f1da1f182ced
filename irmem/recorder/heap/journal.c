#include "recorder/heap/journal.h"

#include <string.h>

/* How many allocations a constructor, with its arguments, can make and still be seen to finish. */
enum {
   RECENT_ENTRIES = 16
};

struct journal journal;

size_t
journal_open(struct thread *thread)
{
   lock_take(&journal.lock);
   journal.scopes++;
   thread->scopes++;
   size_t count = journal.entries.count;
   lock_release(&journal.lock);
   return count;
}

void
journal_close(struct thread *thread)
{
   lock_take(&journal.lock);
   thread->scopes--;
   if (!--journal.scopes) {
      vector_free(&journal.entries);
      vector_free(&journal.events);
      map_free(&journal.live);
      journal.has_gaps = false;
   }
   lock_release(&journal.lock);
}

uintptr_t
journal_first_word(const struct journal_entry *entry)
{
   const struct site *site = tables_site(entry->site);
   uintptr_t word = 0;

   if (site->kind != SITE_GC_SLAB && site->kind != SITE_LINEAR_BUFFER &&
       site->payload + sizeof(word) <= entry->size)
      memcpy(&word, (const void *)(entry->start + site->payload), sizeof(word));
   return word;
}

static void
add_event(uint32_t entry, bool is_free)
{
   struct journal_event *event = vector_push(&journal.events);

   if (event)
      *event = (struct journal_event){entry, is_free};
   else
      journal.has_gaps = true;
}

__attribute__((noinline)) void
journal_add(struct thread *thread, uintptr_t start, size_t size, uint32_t site, uintptr_t container)
{
   if (!thread->scopes)
      return;

   lock_take(&journal.lock);
   const size_t count = journal.entries.count;
   for (size_t i = count > RECENT_ENTRIES ? count - RECENT_ENTRIES : 0; i < count; i++) {
      struct journal_entry *recent = &journal.entries.items[i];
      if (recent->live && recent->thread == thread)
         recent->early_word = journal_first_word(recent);
   }

   uint32_t container_id = container ? map_get(&journal.live, container) : 0;
   if (container_id && !journal.entries.items[container_id - 1].live)
      container_id = 0;
   uint32_t *id = count < UINT32_MAX ? map_at(&journal.live, start) : NULL;
   struct journal_entry *entry = id ? vector_push(&journal.entries) : NULL;
   if (entry) {
      *entry = (struct journal_entry){start, size, thread, site, container_id, true, 0, 0};
      *id = count + 1;
      add_event(count, false);
   } else {
      journal.has_gaps = true;
   }
   lock_release(&journal.lock);
}

void
journal_remove(uintptr_t start, uint32_t site)
{
   lock_take(&journal.lock);
   uint32_t id = map_get(&journal.live, start);
   struct journal_entry *entry = id ? &journal.entries.items[id - 1] : NULL;
   if (entry && entry->live) {
      entry->last_word = journal_first_word(entry);
      entry->site = site ? site : entry->site;
      entry->live = false;
      add_event(id - 1, true);
   }
   lock_release(&journal.lock);
}
