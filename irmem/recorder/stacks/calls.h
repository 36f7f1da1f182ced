/* One thread's call stack, kept from each allocation to the next.
 *
 * Only a few inner frames differ between two allocations. So each frame leaves marks, the words of
 * the stack that put it where it is, and comparing those confirms it with no unwinding.
 *
 * A frame that stays in place, with the same function inside it, stands for one call that has not
 * returned. So it also notes how far the thread's net bytes rose during that call. That needs no
 * order among threads and does need the frames, so it is not left to the fold.
 */
#ifndef IRMEM_RECORDER_STACKS_CALLS_H
#define IRMEM_RECORDER_STACKS_CALLS_H

#include "recorder/stacks/tables.h"
#include "recorder/state/processor.h"

enum {
   CALLS_FRAME_LIMIT = 256, /* a deeper stack loses frames from its middle */
   CALLS_MOST_FRAMES = CALLS_FRAME_LIMIT + 2,
   CALLS_MARKS_PER_FRAME = 3,
   CALLS_SMALLEST_PEAK = 1024,
   CALLS_MARKS_AT_ONCE = 4,
};

/* A return address, or a saved register by which an outer frame is found. */
struct mark {
   const uintptr_t *word;
   uintptr_t value;
};

struct position {
   uint64_t frame : 26;
   uint64_t mark : 10; /* of its return address; those for its frame pointer may follow */
   /* In words above that mark, where the frame pointer points; 0 if no frame is found by it. */
   uint64_t fp_height : 28;
};

/* Calls that made their first allocation together: those from the depth `first`, as far as the
 * next group. The thread's net bytes were `base` before that, and have been at most `high` while
 * this was the innermost group. */
struct call_group {
   int64_t base, high;
   unsigned first;
};

/* The first CALLS_MARKS_AT_ONCE marks are padding, and always hold. */
struct calls {
   unsigned depth;       /* all[1] is the outermost frame and all[depth] the innermost */
   unsigned kept;        /* how many outer frames the stack shares with the one before */
   unsigned mark_count;  /* as of the last unwinding; 0 if the stack could not be confirmed again */
   unsigned group_count; /* groups[0] has no calls */
   struct position all[CALLS_MOST_FRAMES + CALLS_MARKS_AT_ONCE];
   struct call_group groups[CALLS_MOST_FRAMES];
   struct mark marks[CALLS_MARKS_PER_FRAME * CALLS_MOST_FRAMES + 2 * CALLS_MARKS_AT_ONCE];

   /* By depth, as much of the stack that was last looked up as the tables had. */
   unsigned known_depth;
   struct known_stack {
      uint32_t frame, id;
   } known[CALLS_MOST_FRAMES];
};

static inline bool
mark_holds(const struct mark *mark)
{
   return likely(*mark->word == mark->value);
}

/* The first mark below `end` that does not hold, or NULL. It looks at several at once, and so can
 * go past `first`. Going outwards reads only live frames: an old stack may since have been
 * unmapped, and alloca can leave a stale return address in place. */
static inline const struct mark *
marks_find_change(const struct mark *first, const struct mark *end)
{
   for (; end > first; end -= CALLS_MARKS_AT_ONCE) {
#pragma GCC unroll 4
      for (int i = 1; i <= CALLS_MARKS_AT_ONCE; i++) {
         if (!mark_holds(end - i))
            return end - i;
      }
   }
   return NULL;
}

/* Given that marks[index] holds, the first one outside it that does not, or NULL. */
static inline const struct mark *
calls_find_change(const struct calls *calls, unsigned index)
{
   return marks_find_change(&calls->marks[CALLS_MARKS_AT_ONCE], &calls->marks[index]);
}

/* The most that one call has added to the heap. There is one of these for each frame, by its id. */
struct call_peaks {
   _Alignas(8) _Atomic uint64_t from_here;
   _Alignas(8) _Atomic uint64_t
      of_function;    /* by the calls of its function that were last seen here */
   uint32_t function; /* the first frame that was met in the same function, or 0 */
};

extern struct pool calls_peaks;

static inline struct call_peaks *
calls_peaks_of(uint32_t frame)
{
   return pool_item(&calls_peaks, frame, sizeof(struct call_peaks));
}

/* Gives the frame that stands for each function the highest `of_function` of all its frames. */
void calls_gather_peaks(void);

/* Adds a frame to the ledger. `function` is where that starts, or 0 if this is not known. Needs
 * tables_lock. Returns its id, or 0 when memory runs out. */
uint32_t calls_add_frame(const struct ledger_frame *frame, uintptr_t function);

/* Given that the frame at a depth is in place, and that the next inside it is now `inner`: whether
 * it has made another call through a pointer, as a pass manager does. */
bool calls_has_new_callee(const struct calls *calls, unsigned depth, uint32_t inner);

/* For the calls from one depth to another. */
void calls_raise_peaks(const struct calls *calls, unsigned first, unsigned last, int64_t rise);

/* Ends the calls inside the outer `kept`, so that their peaks count. */
__attribute__((always_inline)) static inline void
calls_end(struct calls *calls, unsigned kept)
{
   struct call_group *group = &calls->groups[calls->group_count];
   unsigned count = calls->group_count, last = calls->depth;
   int64_t high = group->high;

   for (; group->first > kept + 1; count--) {
      if (unlikely(high - group->base >= CALLS_SMALLEST_PEAK))
         calls_raise_peaks(calls, group->first, last, high - group->base);
      last = group->first - 1;
      group--;
      high = group->high > high ? group->high : high;
   }
   /* Whether this group ends too, or only its inner calls, is hard to predict. */
   if (unlikely(high - group->base >= CALLS_SMALLEST_PEAK))
      calls_raise_peaks(calls, kept + 1, last, high - group->base);
   calls->group_count = count - (group->first > kept);
   group = &calls->groups[calls->group_count];
   group->high = group->high > high ? group->high : high;
   calls->depth = calls->kept = kept;
}

/* Ends those calls, and begins at least one, whose positions the caller is to fill in. `net` is the
 * thread's net bytes before their first allocation. */
static inline void
calls_replace(struct calls *calls, unsigned kept, unsigned count, int64_t net)
{
   calls_end(calls, kept);
   calls->groups[++calls->group_count] = (struct call_group){net, net, kept + 1};
   calls->depth += count;
}

/* After an allocation. */
static inline void
calls_note_net(struct calls *calls, int64_t net)
{
   calls->groups[calls->group_count].high = net;
}

/* The group of the call at a depth from 1, with the highest net bytes of those inside it. */
struct call_group calls_group_at(const struct calls *calls, unsigned depth);

/* The identity of the stack and, if it can be confirmed, of where its frames are. */
uint64_t calls_hash(const struct calls *calls);

/* The id of the stack, or 0 as tables_find_stack() gives it. Needs no lock. */
uint32_t calls_find(struct calls *calls);

/* The id of the stack, or 0 when memory runs out. Needs tables_lock. */
uint32_t calls_intern(struct calls *calls);

#endif
