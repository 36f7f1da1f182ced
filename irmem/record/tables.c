#include "record/tables.h"

#include "record/modules.h"

bool tables_have_tagged_sites;
struct lock tables_lock;
struct pool tables_tags;
PER_RUN struct pool tables_frames, tables_stacks, tables_sites;

/* Most stacks are added right after their caller. They are found there, and need no index. */
uint32_t
tables_intern_stack(struct stack stack)
{
   ASSERT(lock_is_mine(&tables_lock));
   if (stack.caller == tables_stacks.count)
      return pool_add(&tables_stacks, &stack, sizeof(stack));
   if (tables_is_stack(stack.caller + 1, stack))
      return stack.caller + 1;
   return pool_intern(&tables_stacks, ((uint64_t)stack.caller << 32 | stack.frame) + 1, &stack,
                      sizeof(stack));
}

uint32_t
tables_intern_tag(struct tag tag)
{
   tag.trace_module = modules_find((uintptr_t)tag.trace);
   uint64_t key = hash_add(hash_text(tag.name), (uintptr_t)tag.trace);
   key = hash_add(key, (uint64_t)tag.trace_module << 32 | tag.roles << 1 | tag.described);

   uint32_t id = map_get(&tables_tags.ids, key);
   if (id || !(tag.name = memory_strdup(tag.name)))
      return id;
   return pool_intern(&tables_tags, key, &tag, sizeof(tag));
}

void
tables_drop_indexes(void)
{
   map_free(&tables_stacks.ids);
   map_free(&tables_sites.ids);
}

uint32_t
tables_intern_site(struct site site)
{
   ASSERT(lock_is_mine(&tables_lock));
   uint64_t key = hash_add(0, (uint64_t)site.stack << 32 | site.region);
   key = hash_add(key, (uint64_t)site.tag << 32 | (uint32_t)site.payload << 16 | site.kind << 8 |
                          site.roles);
   tables_have_tagged_sites |= site.tag || site.kind || site.roles;
   return pool_intern(&tables_sites, key, &site, sizeof(site));
}
