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
static inline struct position
locate(struct unwinder *unwinder, uintptr_t ip, uintptr_t sp)
{
   struct cached_frame *cached = &unwinder->cache[(ip ^ ip >> 13) % (UNWIND_CACHE_SIZE / 2) * 2];

   if (cached->ip != ip && unlikely((++cached)->ip != ip)) {
      uint32_t frame = intern_frame(ip);
      if (!frame)
         return (struct position){ip, sp, RULE_REFUSED, 0};
      cached[0] = cached[-1];
      *--cached = (struct cached_frame){ip, tables_frame(frame)->rule, frame};
   }
   return (struct position){ip, sp, cached->rule, cached->frame};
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

/* The frame pointer in `outer`, given what it is in `inner`. */
static inline uintptr_t
frame_pointer_in(const struct call *outer, const struct call *inner, uintptr_t fp)
{
   for (; outer < inner; outer++) {
      ptrdiff_t fp_slot = outer[1].at.rule >> RULE_FP_SLOT_SHIFT & RULE_FP_SLOT_MASK;
      if (fp_slot)
         return ((const uintptr_t *)outer->at.sp)[-fp_slot];
   }
   return fp;
}

/* Steps outwards from calls[index], which the registers match, for as long as the old frames are
 * still there. Returns the last that is. Going outwards reads only live frames: an old stack may
 * since have been unmapped, and alloca can leave a stale return address in place. */
static inline unsigned
confirm(const struct call *calls, unsigned index, struct caller *registers)
{
   const struct call *call = &calls[index], *fp_known_in = call;

   for (; call > &calls[1]; call--) {
      const struct position *outer = &call[-1].at;

      if (unlikely(call->at.rule & RULE_FROM_FP)) {
         registers->fp = frame_pointer_in(call, fp_known_in, registers->fp);
         fp_known_in = call;
         if (registers->fp + (call->at.rule >> RULE_OFFSET_SHIFT) * sizeof(uintptr_t) != outer->sp)
            break;
      }
      if (((const uintptr_t *)outer->sp)[-1] != outer->ip)
         break;
   }
   if (call > &calls[1])
      registers->fp = frame_pointer_in(call, fp_known_in, registers->fp);
   registers->sp = call->at.sp;
   return call - calls;
}

struct backtrace {
   struct position *frames;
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
         (struct position){.ip = ip + interrupted, .sp = _Unwind_GetCFA(context)};
   return backtrace->count > UNWIND_FRAME_LIMIT ? _URC_END_OF_STACK : _URC_NO_REASON;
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
      unwinder->fresh[backtrace.count++] = (struct position){.ip = caller->ip};
   return backtrace.count;
}

static inline void
end_calls_above(struct unwinder *unwinder, unsigned kept)
{
   for (struct call *call = &unwinder->calls[unwinder->depth]; call > &unwinder->calls[kept];
        call--) {
      int64_t rise = call->high - call->base;
      if (unlikely(rise >= UNWIND_SMALLEST_PEAK) && call->at.frame) {
         _Atomic uint64_t *peak = &tables_frame(call->at.frame)->peak;
         uint64_t known = atomic_load_explicit(peak, memory_order_relaxed);
         while (known < (uint64_t)rise && !atomic_compare_exchange_weak(peak, &known, rise))
            continue;
      }
      call[-1].high = call->high > call[-1].high ? call->high : call[-1].high;
   }
}

/* For one frame this is a bijection, so stacks that differ never merge as they grow. It has one
 * multiplication where hash_add() has two. */
static inline uint64_t
hash_frame(uint64_t hash, uint32_t frame)
{
   hash = (hash + frame + 1) * 0x9e3779b97f4a7c15;
   return hash ^ hash >> 32;
}

/* The stack is now the outer `kept` calls and the first `count` of `fresh`. */
static inline void
replace_calls(struct unwinder *unwinder, unsigned kept, unsigned count, int64_t net)
{
   end_calls_above(unwinder, kept);
   unwinder->kept = kept;
   unwinder->depth = kept + count;

   uint64_t hash = unwinder->calls[kept].hash;
   for (struct call *call = &unwinder->calls[kept]; count; call++) {
      const struct position *at = &unwinder->fresh[--count];
      hash = hash_frame(hash, at->frame);
      call[1] = (struct call){{at->ip, at->sp, at->rule, at->frame}, hash, net, net};
   }
}

/* For a whole stack in `fresh` that confirm() cannot work from next time. */
__attribute__((noinline)) static void
replace_all_calls(struct unwinder *unwinder, unsigned count, int64_t net)
{
   if (count > UNWIND_FRAME_LIMIT) {
      unwinder->fresh[UNWIND_FRAME_LIMIT] = (struct position){0};
      count = UNWIND_FRAME_LIMIT + 1;
   }

   unsigned kept = 0;
   while (count > 1 && kept < unwinder->depth &&
          unwinder->calls[kept + 1].at.frame == unwinder->fresh[count - 1].frame)
      kept++, count--;
   replace_calls(unwinder, kept, count, net);
   unwinder->reusable = false;
}

__attribute__((noinline)) static bool
capture_with_libgcc(struct unwinder *unwinder, const struct caller *caller, int64_t net)
{
   unsigned count = backtrace_with_libgcc(unwinder, caller);

   for (struct position *at = unwinder->fresh; at < unwinder->fresh + count; at++) {
      *at = locate(unwinder, at->ip, at->sp);
      if (!at->frame)
         return false;
   }
   replace_all_calls(unwinder, count, net);
   return true;
}

bool
unwind_capture(struct unwinder *unwinder, const struct caller *caller, int64_t net)
{
   const struct call *calls = unwinder->calls;
   struct position *fresh = unwinder->fresh;
   struct caller registers = {caller->ip, caller->sp, caller->fp};
   unsigned count = 0, old = unwinder->reusable ? unwinder->depth : 0;

   while (count <= UNWIND_FRAME_LIMIT) {
      while (old && calls[old].at.sp < registers.sp)
         old--;

      if (calls[old].at.ip == registers.ip && calls[old].at.sp == registers.sp) {
         unsigned confirmed = confirm(calls, old, &registers);
         if (likely(confirmed == 1 && count + old <= UNWIND_FRAME_LIMIT)) {
            /* The call to the allocator is always a new one. */
            if (!count)
               fresh[count++] = calls[old--].at;
            replace_calls(unwinder, old, count, net);
            return true;
         }
         for (; old >= confirmed && count <= UNWIND_FRAME_LIMIT; old--)
            fresh[count++] = calls[old].at;
      } else {
         fresh[count++] = locate(unwinder, registers.ip, registers.sp);
      }

      uint32_t rule = fresh[count - 1].rule;
      if (unlikely(rule & RULE_REFUSED))
         return capture_with_libgcc(unwinder, caller, net);
      if (unlikely(rule & RULE_OUTERMOST) && count <= UNWIND_FRAME_LIMIT) {
         replace_calls(unwinder, 0, count, net);
         unwinder->reusable = true;
         return true;
      }
      if (unlikely(count > UNWIND_FRAME_LIMIT || !step(&registers, rule)))
         break;
   }
   replace_all_calls(unwinder, count, net);
   return true;
}

uint32_t
unwind_intern(const struct unwinder *unwinder)
{
   unsigned known = unwinder->depth;
   uint32_t id = 0;

   while (known && !(id = map_get(&tables_stacks.ids, unwinder->calls[known].hash)))
      known--;
   for (const struct call *call = &unwinder->calls[known + 1];
        call <= &unwinder->calls[unwinder->depth]; call++) {
      struct stack stack = {id, call->at.frame};
      id = pool_intern(&tables_stacks, call->hash, &stack, sizeof(stack));
      if (!id)
         break;
   }
   return id;
}

void
unwind_end_calls(struct unwinder *unwinder)
{
   end_calls_above(unwinder, 0);
   unwinder->depth = 0;
}

void
unwind_reset(struct unwinder *unwinder)
{
   unwind_end_calls(unwinder);
   memset(unwinder->cache, 0, sizeof(unwinder->cache));
}

bool
unwind_agrees_with_libgcc(struct unwinder *unwinder, const struct caller *caller)
{
   unsigned count = backtrace_with_libgcc(unwinder, caller);
   if (count != unwinder->depth)
      return false;

   for (unsigned i = 0; i < count && i < UNWIND_FRAME_LIMIT; i++) {
      if (unwinder->fresh[i].ip != unwinder->calls[count - i].at.ip)
         return false;
   }
   return true;
}
