#include "recorder/stacks/calls.h"

enum {
   SPARING_FRAMES = 5
};

PER_RUN struct pool calls_peaks;

uint32_t
calls_add_frame(const struct ledger_frame *frame, uintptr_t function)
{
   const uint32_t id = ledger.frames.count + 1;
   uint32_t *first = function ? map_at(&calls_peaks.ids, hash_add(frame->module, function)) : NULL;

   ASSERT(lock_is_mine(&tables_lock));
   if (first && !*first)
      *first = id;
   const struct call_peaks peaks = {.function = first ? *first : 0};
   return pool_add(&calls_peaks, &peaks, sizeof(peaks)) == id ? ledger_add(&ledger.frames, frame)
                                                              : 0;
}

static uint32_t
function_of(uint32_t frame)
{
   return frame ? calls_peaks_of(frame)->function : 0;
}

bool
calls_has_new_callee(const struct calls *calls, unsigned depth, uint32_t inner)
{
   if (depth == calls->depth)
      return true;

   const uint32_t before = function_of(calls->all[depth + 1].frame);
   return before && function_of(inner) && function_of(inner) != before;
}

static void
raise_peak(_Atomic uint64_t *peak, uint64_t rise)
{
   uint64_t known = atomic_load_explicit(peak, memory_order_relaxed);

   while (known < rise && !atomic_compare_exchange_weak(peak, &known, rise))
      continue;
}

__attribute__((noinline)) void
calls_raise_peaks(const struct calls *calls, unsigned first, unsigned last, int64_t rise)
{
   const uint32_t innermost = last < calls->depth ? calls->all[last + 1].frame : 0;
   struct call_peaks *callee = innermost ? calls_peaks_of(innermost) : NULL;

   for (; last >= first; last--) {
      if (callee)
         raise_peak(&callee->of_function, rise);
      callee = calls->all[last].frame ? calls_peaks_of(calls->all[last].frame) : NULL;
      if (callee)
         raise_peak(&callee->from_here, rise);
   }
}

void
calls_gather_peaks(void)
{
   for (uint32_t id = 1; id <= calls_peaks.count; id++) {
      if (function_of(id))
         raise_peak(&calls_peaks_of(function_of(id))->of_function, calls_peaks_of(id)->of_function);
   }
}

struct call_group
calls_group_at(const struct calls *calls, unsigned depth)
{
   const struct call_group *group = &calls->groups[calls->group_count];
   int64_t high = group->high;

   while (group->first > depth) {
      group--;
      high = group->high > high ? group->high : high;
   }
   return (struct call_group){group->base, high, group->first};
}

/* A sum, so that no frame waits for the one before. */
uint64_t
calls_hash(const struct calls *calls)
{
   uint64_t hash = 0;

   for (unsigned i = 1; i <= calls->depth; i++) {
      const struct position at = calls->all[i];
      const uintptr_t place = calls->mark_count ? (uintptr_t)calls->marks[at.mark].word : i;
      hash += hash_add(place, at.frame);
   }
   return hash;
}

/* Goes inwards from the frames that are known already, for as long as `look_up` gives an id. */
static inline uint32_t
extend_known(struct calls *calls, uint32_t (*look_up)(struct ledger_stack stack))
{
   for (unsigned depth = calls->known_depth + 1; depth <= calls->depth; depth++) {
      const uint32_t frame = calls->all[depth].frame;
      const uint32_t id = look_up((struct ledger_stack){calls->known[depth - 1].id, frame});
      if (!id)
         return 0;
      calls->known[calls->known_depth = depth] = (struct known_stack){frame, id};
   }
   return calls->known[calls->depth].id;
}

uint32_t
calls_find(struct calls *calls)
{
   unsigned depth = 0;

   while (depth < calls->known_depth && depth < calls->depth &&
          calls->known[depth + 1].frame == calls->all[depth + 1].frame)
      depth++;
   calls->known_depth = depth;
   return extend_known(calls, tables_find_stack);
}

/* A stack that is new keeps only its ends, of which there are far fewer. */
static uint32_t
intern_sparingly(const struct calls *calls)
{
   uint32_t id = tables_intern_stack((struct ledger_stack){0, calls->all[1].frame});

   id = id ? tables_intern_stack((struct ledger_stack){id, 0}) : 0;
   for (unsigned depth = calls->depth - SPARING_FRAMES + 1; id && depth <= calls->depth; depth++)
      id = tables_intern_stack((struct ledger_stack){id, calls->all[depth].frame});
   return id;
}

uint32_t
calls_intern(struct calls *calls)
{
   ASSERT(lock_is_mine(&tables_lock));
   const uint32_t id = calls_find(calls);
   if (id)
      return id;
   return calls->depth > SPARING_FRAMES + 2 && tables_are_crowded()
             ? intern_sparingly(calls)
             : extend_known(calls, tables_intern_stack);
}
