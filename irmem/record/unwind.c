#include "record/unwind.h"

#include "record/modules.h"
#include "record/unwind_rule.h"

#include <string.h>
#include <unwind.h>

/* A frame larger than this means that the unwind table is wrong, and the stack ends there. */
enum {
   LARGEST_FRAME = 1 << 28
};

__attribute__((noinline)) static uint32_t
intern_frame(uintptr_t ip)
{
   lock_take(&tables_lock);
   uint32_t module = modules_find(ip);
   uint32_t id = map_get(&tables_frames.ids, hash_add(module, ip));
   lock_release(&tables_lock);
   if (id && module)
      return id;

   if (!module)
      modules_refresh();
   modules_enter_loader();
   struct frame frame = {.address = ip, .rule = unwind_rule_for(ip)};
   modules_leave_loader();

   lock_take(&tables_lock);
   frame.module = modules_find(ip);
   id = pool_intern(&tables_frames, hash_add(frame.module, ip), &frame, sizeof(frame));
   lock_release(&tables_lock);
   return id;
}

/* The cache has two places for each address. The frame is 0 when memory runs out. */
static inline struct fresh_frame
locate(struct unwinder *unwinder, uintptr_t ip, uintptr_t sp)
{
   struct cached_frame *cached = &unwinder->cache[(ip ^ ip >> 13) % (UNWIND_CACHE_SIZE / 2) * 2];

   if (cached->ip != ip && unlikely((++cached)->ip != ip)) {
      uint32_t frame = intern_frame(ip);
      if (!frame)
         return (struct fresh_frame){ip, sp, RULE_REFUSED, 0};
      cached[0] = cached[-1];
      *--cached = (struct cached_frame){ip, tables_frame(frame)->rule, frame};
   }
   return (struct fresh_frame){ip, sp, cached->rule, cached->frame};
}

/* Moves the registers to the calling frame. False if there is none. */
static inline bool
step(struct caller *registers, uint32_t rule)
{
   uintptr_t sp = registers->sp + (rule >> RULE_OFFSET_SHIFT) * sizeof(uintptr_t);
   if (unlikely(rule & RULE_FROM_FP)) {
      sp += registers->fp - registers->sp;
      if (sp - registers->sp - 1 >= LARGEST_FRAME)
         return false;
   }

   const uintptr_t *words = (const uintptr_t *)sp;
   ptrdiff_t fp_slot = rule >> RULE_FP_SLOT_SHIFT & RULE_FP_SLOT_MASK;
   const uintptr_t saved = words[fp_slot ? -fp_slot : -1];
   registers->fp = fp_slot ? saved : registers->fp;
   registers->sp = sp;
   registers->ip = words[-1];
   return registers->ip != 0;
}

struct backtrace {
   struct fresh_frame *frames;
   unsigned count;
   uintptr_t first_ip;
};

static _Unwind_Reason_Code
collect_frame(struct _Unwind_Context *context, void *data)
{
   struct backtrace *backtrace = data;
   int interrupted = 0;
   uintptr_t ip = _Unwind_GetIPInfo(context, &interrupted);

   /* Frames are return addresses, which lie just past the instruction that they stand for. */
   if (ip && (backtrace->count || ip == backtrace->first_ip))
      backtrace->frames[backtrace->count++] =
         (struct fresh_frame){.ip = ip + interrupted, .sp = _Unwind_GetCFA(context)};
   return backtrace->count > CALLS_FRAME_LIMIT ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* Fills in the addresses of `fresh`, and returns how many. */
static unsigned
backtrace_with_libgcc(struct unwinder *unwinder, const struct caller *caller)
{
   struct backtrace backtrace = {unwinder->fresh, 0, caller->ip};

   modules_enter_loader();
   _Unwind_Backtrace(collect_frame, &backtrace);
   modules_leave_loader();
   if (!backtrace.count)
      unwinder->fresh[backtrace.count++] = (struct fresh_frame){.ip = caller->ip};
   return backtrace.count;
}

static inline uintptr_t
sp_of(const struct calls *calls, unsigned index)
{
   return (uintptr_t)(calls->marks[calls->all[index].mark].word + 1);
}

/* What the frame pointer has to be in that frame, or 0 if it does not matter. */
static inline uintptr_t
fp_of(const struct calls *calls, unsigned index)
{
   const struct position at = calls->all[index];
   return at.fp_height ? (uintptr_t)(calls->marks[at.mark].word + at.fp_height) : 0;
}

static inline bool
has_registers(const struct calls *calls, unsigned index, const struct caller *registers)
{
   return sp_of(calls, index) == registers->sp &&
          calls->marks[calls->all[index].mark].value == registers->ip &&
          (!fp_of(calls, index) || fp_of(calls, index) == registers->fp);
}

/* The stack is now the outer `kept` calls and the first `count` of `fresh`. */
static void
replace_calls(const struct unwinder *unwinder, struct calls *calls, unsigned kept, unsigned count,
              int64_t net)
{
   static const uintptr_t zero;
   unsigned marks = kept ? calls->all[kept].mark + 1u : 0;
   uintptr_t sp = sp_of(calls, kept), fp = fp_of(calls, kept);
   bool fits = true;

   for (; marks < CALLS_MARKS_AT_ONCE; marks++)
      calls->marks[marks] = (struct mark){&zero, zero};
   calls_replace(calls, kept, count, net);

   for (unsigned depth = kept + 1; count; depth++) {
      const struct fresh_frame *fresh = &unwinder->fresh[--count];
      const unsigned fp_slot = fresh->rule >> RULE_FP_SLOT_SHIFT & RULE_FP_SLOT_MASK;
      if (fp && fp_slot)
         calls->marks[marks++] = (struct mark){(const uintptr_t *)sp - fp_slot, fp};
      if (fresh->rule & RULE_FROM_FP)
         fp = sp - (fresh->rule >> RULE_OFFSET_SHIFT) * sizeof(uintptr_t);
      else if (fp_slot)
         fp = 0;

      sp = fresh->sp;
      calls->all[depth] =
         (struct position){fresh->frame, marks, fp ? (fp - sp) / sizeof(uintptr_t) + 1 : 0};
      calls->marks[marks++] = (struct mark){(const uintptr_t *)(sp - sizeof(uintptr_t)), fresh->ip};
      fits &= fp_of(calls, depth) == fp;
   }
   /* See CALLER. */
   if (fp)
      calls->marks[marks++] = (struct mark){(const uintptr_t *)sp - 2, fp};
   calls->mark_count = fits ? marks : 0;
}

/* For a whole stack in `fresh` that the rules did not lead to the end of. */
static void
replace_all_calls(struct unwinder *unwinder, struct calls *calls, unsigned count, int64_t net)
{
   if (count > CALLS_FRAME_LIMIT) {
      unwinder->fresh[CALLS_FRAME_LIMIT] = (struct fresh_frame){0};
      count = CALLS_FRAME_LIMIT + 1;
   }

   unsigned kept = 0;
   while (count > 1 && kept < calls->depth &&
          calls->all[kept + 1].frame == unwinder->fresh[count - 1].frame)
      kept++, count--;
   replace_calls(unwinder, calls, kept, count, net);
   calls->mark_count = 0;
}

__attribute__((noinline)) static bool
capture_with_libgcc(struct unwinder *unwinder, struct calls *calls, const struct caller *caller,
                    int64_t net)
{
   unsigned count = backtrace_with_libgcc(unwinder, caller);

   for (struct fresh_frame *at = unwinder->fresh; at < unwinder->fresh + count; at++) {
      *at = locate(unwinder, at->ip, at->sp);
      if (!at->frame)
         return false;
   }
   replace_all_calls(unwinder, calls, count, net);
   return true;
}

__attribute__((noinline)) bool
unwind_capture(struct unwinder *unwinder, struct calls *calls, const struct caller *caller,
               int64_t net)
{
   struct caller registers = *caller;
   unsigned count = 0, old = calls->mark_count ? calls->depth : 0;

   /* The call to the allocator is always a new one. */
   for (;;) {
      unwinder->fresh[count] = locate(unwinder, registers.ip, registers.sp);
      const uint32_t rule = unwinder->fresh[count++].rule;
      if (unlikely(rule & RULE_REFUSED))
         return capture_with_libgcc(unwinder, calls, caller, net);
      if (unlikely(count > CALLS_FRAME_LIMIT))
         break;
      if (unlikely(rule & RULE_OUTERMOST)) {
         replace_calls(unwinder, calls, 0, count, net);
         return true;
      }
      if (unlikely(!step(&registers, rule)))
         break;

      while (old && sp_of(calls, old) < registers.sp)
         old--;
      if (old && has_registers(calls, old, &registers)) {
         const unsigned change = calls_find_change(calls, calls->all[old].mark);
         if (likely(!change && count + old <= CALLS_FRAME_LIMIT)) {
            replace_calls(unwinder, calls, old, count, net);
            return true;
         }
         while (old && calls->all[old].mark >= change)
            old--;
      }
   }
   replace_all_calls(unwinder, calls, count, net);
   return true;
}

void
unwind_reset(struct unwinder *unwinder)
{
   memset(unwinder->cache, 0, sizeof(unwinder->cache));
}

bool
unwind_agrees_with_libgcc(struct unwinder *unwinder, const struct calls *calls,
                          const struct caller *caller)
{
   unsigned count = backtrace_with_libgcc(unwinder, caller);
   if (count != calls->depth)
      return false;

   for (unsigned i = 0; i < count && i < CALLS_FRAME_LIMIT; i++) {
      if (unwinder->fresh[i].ip != calls->marks[calls->all[count - i].mark].value)
         return false;
   }
   return true;
}
