#include "reader/model/once.h"

#include <string.h>

#include "reader/model/index.h"
#include "shared/ledger/compile_limits.h"

/* Stacks are the same code if this many inner frames are. The outer ones differ with the thread and
 * with the place in the shader that asked for the work. */
#define CODE_FRAMES 8

/* Code is rare if it serves one compile alone, or one in this many. */
#define COMPILES_FOR_EACH_USE 8

/* The preloaded library has a frame where the program calls into GL or Vulkan. */
static bool
is_api_entry(const struct profile *profile, uint32_t frame)
{
   const uint32_t module = profile->frames[frame].module;
   return module && strstr(profile->modules[module].path, "/libirmem-preload.so");
}

/* The frames beyond the API's entry are the program's, and tell only which thread made the call. */
static uint32_t
code_of(struct index *codes, const struct profile *profile, uint32_t stack)
{
   uint32_t code = 0;
   for (unsigned i = 0; stack && i < CODE_FRAMES; i++, stack = profile->stacks[stack].base) {
      const uint32_t frame = profile->stacks[stack].frame;
      code = index_pair(codes, code, frame);
      if (i && is_api_entry(profile, frame))
         break;
   }
   return code;
}

/* Which compiles are the first of their kind on their thread. None is, if most would be. */
static bool *
find_firsts(const void *context, const struct profile *profile)
{
   bool *is_first = NEW_ARRAY(context, bool, profile->compile_count);
   struct index *seen = index_create(context);
   uint32_t count = 0;
   for (uint32_t i = 0; i < profile->compile_count; i++) {
      const struct compile *compile = &profile->compiles[i];
      is_first[i] = !(*index_at(seen, (uintptr_t)compile->call,
                                (uint64_t)compile->thread << 1 | compile->is_job))++;
      count += is_first[i];
   }
   return count > profile->compile_count / 2 ? NEW_ARRAY(context, bool, profile->compile_count)
                                             : is_first;
}

void
once_find(struct profile *profile, const struct compile_keep *keeps, uint32_t count)
{
   struct index *codes = index_create(NULL), *uses = index_create(codes);
   const bool *is_first = find_firsts(codes, profile);
   struct code {
      uint32_t users;
      bool outlasts_start; /* some compile used it that was not its thread's first */
   } *all = NEW_ARRAY(codes, struct code, (size_t)count * CODE_FRAMES + 1);
   uint32_t *ids = NEW_ARRAY(codes, uint32_t, count);
   for (uint32_t i = 0; i < count; i++) {
      const uint32_t compile = keeps[i].compile;
      struct code *code = &all[ids[i] = code_of(codes, profile, keeps[i].stack)];
      if (!(*index_at(uses, ids[i], compile))++)
         code->users += compile ? 1 : COMPILE_KEEPS_LISTED + 1;
      code->outlasts_start |= !compile || !is_first[compile - 1];
   }

   const uint32_t most =
      MIN(MAX(profile->compile_count / COMPILES_FOR_EACH_USE, 1), COMPILE_KEEPS_LISTED);
   for (uint32_t i = 0; i < profile->compile_count; i++)
      profile->compiles[i].once = (struct compile_once){0};
   for (uint32_t i = 0; i < count; i++) {
      if (all[ids[i]].users > most && all[ids[i]].outlasts_start)
         continue;
      struct compile_once *once = &profile->compiles[keeps[i].compile - 1].once;
      once->peak_bytes += keeps[i].peak_bytes;
      once->kept_bytes += keeps[i].kept_bytes;
   }
   talloc_free(codes);
}
