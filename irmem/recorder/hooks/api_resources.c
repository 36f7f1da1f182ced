/* The part of api.h for resources, which have no handles, and for command buffers. */
#include "recorder/hooks/api.h"

#include "recorder/api/origins.h"
#include "recorder/api/uses.h"
#include "recorder/census/peek.h"
#include "recorder/hooks/api_lock.h"

enum {
   RECENT_SITES = 256
};

/* The last sites of calls whose blocks have been looked at. Another such call has nothing new. */
PER_RUN static atomic_uint recent_sites[RECENT_SITES];

PER_RUN static struct map digests;
PER_RUN static uint32_t unique_digests;

static bool
is_the_object(const struct block *block, enum object_kind kind, uint64_t key)
{
   uint32_t words[ORIGINS_NAME_WORDS];

   if (kind >= FIRST_VULKAN_RESOURCE)
      return key - block->start < block->size;
   const size_t size =
      system_peek(block->start, words, block->size < sizeof(words) ? block->size : sizeof(words));
   return origins_find_name(words, size / sizeof(*words), key);
}

/* A small name can be in other blocks by chance, as a count. The object is the largest. */
static bool
note_site(const struct span *span, enum object_kind kind, uint64_t key)
{
   struct block largest = {0}, block;

   vector_foreach(&span->left, entry) {
      if (peek_record(spans_entry_start(*entry), &block) && block.size > largest.size &&
          is_the_object(&block, kind, key))
         largest = block;
   }
   if (!vector_reserve(&origins.resource_sites, (size_t)largest.site + 1))
      return false;
   origins.resource_sites.items[largest.site] = largest.site ? kind : KIND_NONE;
   return true;
}

void
irmem_api_end_resource(enum object_kind kind, uint64_t key)
{
   struct thread *thread = threads_self && threads_self->spans.current ? threads_enter() : NULL;
   if (!thread)
      return;

   const bool has_allocated = thread->allocations != thread->spans.current->allocations_before;
   atomic_uint *recent = &recent_sites[thread->last_site % RECENT_SITES];
   bool had_memory = costs_end(thread);
   struct span *span = spans_end(thread);

   origins.resources[kind] += key && kind >= FIRST_VULKAN_RESOURCE;
   if (key && has_allocated && *recent != thread->last_site && state_is_recording()) {
      *recent = thread->last_site;
      lock_take(&state_lock);
      had_memory &= spans_hand_in(thread, span) && note_site(span, kind, key);
      lock_release(&state_lock);
   }
   if (spans_release(span))
      spans_free(thread, span);
   if (!had_memory)
      state_fail_for_memory();
   threads_leave(thread);
}

void
irmem_api_destroy_resource(enum object_kind kind)
{
   if (state_is_recording())
      origins.resources[kind]--;
}

void
irmem_api_set_digest(uint64_t key, uint64_t hash)
{
   struct thread *thread = api_enter(key);
   if (!thread)
      return;

   uint32_t *digest = map_at(&digests, key);
   if (digest)
      *digest = (uint32_t)hash_add(hash, hash ? 0 : ++unique_digests) | 1;
   api_leave(thread, digest);
}

uint32_t
irmem_api_digest(uint64_t key)
{
   struct thread *thread = api_enter(key);
   if (!thread)
      return 0;

   const uint32_t digest = map_get(&digests, key);
   api_leave(thread, true);
   return digest;
}

void
irmem_api_record(struct handle *device, uint64_t command_buffer, enum handle_kind kind,
                 uint64_t key)
{
   struct thread *thread = api_enter(device);
   if (!thread)
      return;

   struct handle *bound = key ? handles_find(kind, device, key) : NULL;
   const bool had_memory =
      key ? !bound || uses_record(command_buffer, bound) : uses_begin_recording(command_buffer);
   api_leave(thread, had_memory);
}
