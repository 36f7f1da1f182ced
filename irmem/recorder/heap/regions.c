#include "recorder/heap/regions.h"

#include "recorder/heap/threads.h"

PER_RUN struct pool regions_all, regions_counters;

/* By content, since a name can be in a buffer, and a place in a library that is later unloaded. */
static uint64_t
key_for(const struct thread *thread, const char *name, const irmem_place *place)
{
   uint64_t key = hash_add(hash_text(name), hash_text(place->file));
   return hash_add(key, (uint64_t)thread->regions.current << 32 | place->line);
}

bool
regions_enter(struct thread *thread, const char *name, const irmem_place *place)
{
   struct open_regions *regions = &thread->regions;
   if (regions->depth == REGION_DEPTH_LIMIT)
      return true;

   uint64_t key = key_for(thread, name, place);
   lock_take(&tables_lock);
   uint32_t id = map_get(&regions_all.ids, key);
   if (!id) {
      const struct ledger_region entry = {ledger_add_text(name), ledger_add_text(place->file),
                                          place->line, regions->current};
      const struct region_figures region = {.parent = regions->current};
      if (entry.name && entry.file && ledger_add(&ledger.regions, &entry))
         id = pool_intern(&regions_all, key, &region, sizeof(region));
   }
   if (id)
      regions_get(id)->calls++;
   lock_release(&tables_lock);
   if (!id)
      return false;

   regions->open[regions->depth++] = (struct open_region){
      id, thread->net, regions->high, thread->net, thread->allocations, thread->allocated_bytes};
   regions->current = id;
   regions->high = thread->net;
   return true;
}

/* Returns the highest net bytes in the region around this one. */
static int64_t
hand_in(const struct thread *thread, struct open_region *open, int64_t high)
{
   struct region_figures *region = regions_get(open->id);
   const uint64_t allocations = FIGURE_GET(thread->allocations),
                  bytes = FIGURE_GET(thread->allocated_bytes);
   const int64_t net = FIGURE_GET(thread->net);

   region->allocations += allocations - open->allocations_counted;
   region->bytes += bytes - open->bytes_counted;
   region->kept += net - open->net_counted;
   if (high - open->net_at_entry > (int64_t)region->peak)
      region->peak = high - open->net_at_entry;

   open->allocations_counted = allocations;
   open->bytes_counted = bytes;
   open->net_counted = net;
   return high > open->outer_high ? high : open->outer_high;
}

void
regions_leave(struct thread *thread, int depth)
{
   struct open_regions *regions = &thread->regions;

   lock_take(&tables_lock);
   while (regions->depth > depth) {
      struct open_region *open = &regions->open[--regions->depth];
      regions->high = hand_in(thread, open, regions->high);
      regions->current = regions_get(open->id)->parent;
   }
   lock_release(&tables_lock);
}

void
regions_hand_in(struct thread *thread)
{
   int64_t high = FIGURE_GET(thread->regions.high);
   for (int depth = thread->regions.depth; depth--;)
      high = hand_in(thread, &thread->regions.open[depth], high);
}

bool
regions_count(struct thread *thread, const char *name, int64_t amount, const irmem_place *place)
{
   uint64_t key = key_for(thread, name, place);

   lock_take(&tables_lock);
   uint32_t id = map_get(&regions_counters.ids, key);
   if (!id) {
      struct region_counter counter = {.name = memory_strdup(name),
                                       .file = memory_strdup(place->file),
                                       .line = place->line,
                                       .region = thread->regions.current};
      if (counter.name && counter.file)
         id = pool_intern(&regions_counters, key, &counter, sizeof(counter));
   }
   if (id) {
      regions_counter(id)->calls++;
      regions_counter(id)->sum += amount;
   }
   lock_release(&tables_lock);
   return id;
}
