#include "recorder/stacks/unwind/unwind.h"

#include "recorder/stacks/modules.h"
#include "recorder/stacks/unwind/marks.h"

#include <string.h>

enum {
   /* From here on a walk is spared if the outer frames of the last deep stack are still in place. A
    * recursion that allocates at each level would otherwise take quadratic time. */
   LONGEST_PLAIN_WALK = 4 * CALLS_FRAME_LIMIT
};

bool
unwind_adopt(struct unwinder *unwinder)
{
   const uintptr_t old_top = unwinder->own_stack.top;

   unwinder->own_stack = window_find_own_stack();
   unwinder->deep_outer[0].link = 0;
   return unwinder->own_stack.top != old_top;
}

/* The frame is 0 when memory runs out. An address in no module gets none either: wrong tables can
 * lead to any number of them. */
static struct cached_frame
intern_frame(uintptr_t ip)
{
   struct ledger_frame frame = {.address = ip, .module = modules_find_running(ip)};
   const uint64_t key = hash_add(frame.module, ip);
   struct cached_frame found = {.ip = ip, .frame = map_get(&ledger.frames.ids, key)};
   uintptr_t function;

   if (found.frame) {
      memcpy(&found.rule, &tables_frame(found.frame)->unwind_rule, sizeof(found.rule));
      return found;
   }

   found.rule = unwind_rule_for(ip, &function);
   memcpy(&frame.unwind_rule, &found.rule, sizeof(frame.unwind_rule));
   uint32_t *id = found.rule.kind != RULE_NO_MODULE && modules_publish()
                     ? map_at(&ledger.frames.ids, key)
                     : NULL;
   if (id)
      found.frame = *id = calls_add_frame(&frame, function);
   return found;
}

__attribute__((noinline)) static struct cached_frame
look_up_frame(uintptr_t ip)
{
   lock_take(&tables_lock);
   const struct cached_frame found = intern_frame(ip);
   lock_release(&tables_lock);
   return found;
}

/* Fills in the rule and the frame of an address that is not 0. False when memory runs out. The
 * cache has two places for each address. */
static inline bool
identify(struct unwinder *unwinder, struct traced_frame *frame)
{
   const uintptr_t ip = frame->ip;
   struct cached_frame *cached = &unwinder->cache[(ip ^ ip >> 13) % (UNWIND_CACHE_SIZE / 2) * 2];

   if (cached->ip != ip && unlikely((++cached)->ip != ip)) {
      const struct cached_frame found = look_up_frame(ip);
      if (!found.frame && found.rule.kind != RULE_NO_MODULE)
         return false;
      cached[0] = cached[-1];
      *--cached = found;
   }
   frame->rule = cached->rule;
   frame->frame = cached->frame;
   return true;
}

/* Moves the registers to the calling frame, which must be further up the same stack. */
static inline bool
step(struct caller *registers, struct unwind_rule rule, struct window *window)
{
   const uintptr_t word = sizeof(uintptr_t), fp = registers->fp;
   uintptr_t sp = (rule.kind == RULE_FROM_SP ? registers->sp : fp) + rule.words * word;

   if (unlikely(rule.kind == RULE_REALIGNED) &&
       !(window_read(window, fp - rule.words * word, &sp) &&
         window_read(window, fp, &registers->fp)))
      return false;

   const uintptr_t link = sp - rule_link_depth(rule);
   if (unlikely(link < registers->sp || !window_read(window, link, &registers->ip) ||
                (rule.fp_slot && !window_read(window, link - rule.fp_slot * word, &registers->fp))))
      return false;
   registers->ip = processor_code_address(registers->ip);
   caller_move(registers, sp, link);
   return true;
}

/* Whether the frame at a depth had the stack pointer that `rule` has led to, given that their links
 * are in one place. It may have called another function, through a pointer. */
static inline bool
has_same_sp(const struct calls *calls, unsigned depth, struct unwind_rule rule)
{
   struct unwind_rule before;

   if (!PROCESSOR_HAS_LINK_REGISTER)
      return true;
   if (depth == calls->depth || !calls->all[depth + 1].frame)
      return false;
   memcpy(&before, &tables_frame(calls->all[depth + 1].frame)->unwind_rule, sizeof(before));
   return before.gap == rule.gap;
}

/* How many outer frames of the previous stack are those from these registers on, or 0. `rule` has
 * led to them. `*old` is the innermost of the frames that has not yet been ruled out. */
static inline unsigned
count_kept(const struct calls *calls, unsigned *old, const struct caller *registers,
           struct unwind_rule rule)
{
   while (*old && marks_link(calls, *old) < caller_link(registers))
      --*old;
   if (!*old || marks_link(calls, *old) != caller_link(registers) ||
       calls->marks[calls->all[*old].mark].value != *(const uintptr_t *)caller_link(registers) ||
       (marks_fp(calls, *old) && marks_fp(calls, *old) != registers->fp) ||
       !has_same_sp(calls, *old, rule))
      return 0;

   const struct mark *change = calls_find_change(calls, calls->all[*old].mark);
   if (likely(!change))
      return *old;
   while (*old && &calls->marks[calls->all[*old].mark] >= change)
      --*old;
   return 0;
}

static bool
take_deep_outer_frames(struct unwinder *unwinder, uintptr_t sp, struct window *window)
{
   const struct traced_frame *outer = unwinder->deep_outer;

   for (unsigned i = 0; i < TRACE_HALF; i++) {
      uintptr_t ip;
      if ((outer[i].frame || !i) &&
          (!window->is_own || outer[i].link < sp || !window_read(window, outer[i].link, &ip) ||
           processor_code_address(ip) != outer[i].ip))
         return false;
   }
   for (unsigned i = 0; i < TRACE_HALF; i++)
      *trace_add(&unwinder->trace) = outer[i];
   return true;
}

static void
replace_unconfirmed(struct unwinder *unwinder, struct calls *calls, int64_t net)
{
   struct trace *trace = &unwinder->trace;

   if (trace->count > CALLS_FRAME_LIMIT) {
      trace_close_gap(trace);
      memcpy(unwinder->deep_outer, &trace->frames[TRACE_HALF + 1], sizeof(unwinder->deep_outer));
   }
   marks_replace_unconfirmed(calls, trace, net);
}

__attribute__((noinline)) static bool
capture_general(struct unwinder *unwinder, struct calls *calls, const struct caller *caller,
                int64_t net)
{
   struct trace *trace = &unwinder->trace;

   trace->count = 0;
   if (PROCESSOR_HAS_UNWINDER)
      unwind_general(trace, caller->ip, &unwinder->rows, &unwinder->own_stack);
   else
      unwind_with_libgcc(trace, caller->ip);
   trace_close_gap(trace);

   for (size_t i = 0; i < trace->count; i++) {
      if (trace->frames[i].ip && !identify(unwinder, &trace->frames[i]))
         return false;
   }
   while (trace->count > 1 && !trace->frames[trace->count - 1].frame &&
          !trace->frames[trace->count - 2].frame)
      trace->count--;
   marks_replace_unconfirmed(calls, trace, net);
   return true;
}

/* The trace's last frame has no caller, or none that can be found. */
static void
end_trace(struct unwinder *unwinder, struct calls *calls, struct traced_frame *last, bool is_on_own,
          int64_t net)
{
   /* Where a stack ends is confirmed along with the rest only if it follows from the last return
    * address, and if that was read from a place that stays mapped or is sure to be a frame. */
   const enum rule_kind kind = last->rule.kind;
   const bool can_be_confirmed =
      kind == RULE_OUTERMOST || kind == RULE_CUT || (kind == RULE_NO_MODULE && is_on_own);

   if (kind != RULE_OUTERMOST && kind != RULE_NO_MODULE)
      *trace_add(&unwinder->trace) = marks_cut();
   if (can_be_confirmed && unwinder->trace.count <= CALLS_FRAME_LIMIT)
      marks_replace_calls(calls, 0, &unwinder->trace, net);
   else
      replace_unconfirmed(unwinder, calls, net);
}

__attribute__((noinline)) bool
unwind_capture(struct unwinder *unwinder, struct calls *calls, const struct caller *caller,
               int64_t net)
{
   struct trace *trace = &unwinder->trace;
   struct caller registers = *caller;
   struct window window = window_open(&unwinder->own_stack, caller->sp);
   unsigned old = calls->mark_count ? calls->depth : 0;

   /* The call to the allocator is always a new one. */
   for (trace->count = 0;;) {
      struct traced_frame *frame = trace_add(trace);
      *frame = (struct traced_frame){
         .ip = registers.ip, .link = caller_link(&registers), .fp = registers.fp};
      if (unlikely(!identify(unwinder, frame)))
         return false;
      if (unlikely(frame->rule.kind == RULE_GENERAL))
         return capture_general(unwinder, calls, caller, net);
      if (unlikely(frame->rule.kind >= RULE_OUTERMOST || !step(&registers, frame->rule, &window) ||
                   !registers.ip)) {
         end_trace(unwinder, calls, frame, window.is_own, net);
         return true;
      }

      const unsigned kept = count_kept(calls, &old, &registers, frame->rule);
      if (kept && unlikely(trace->count + kept > CALLS_FRAME_LIMIT)) {
         old = 0;
      } else if (kept && !calls_has_new_callee(calls, kept, frame->frame)) {
         marks_replace_calls(calls, kept, trace, net);
         return true;
      }
      if (unlikely(trace->count == LONGEST_PLAIN_WALK) &&
          take_deep_outer_frames(unwinder, registers.sp, &window)) {
         replace_unconfirmed(unwinder, calls, net);
         return true;
      }
   }
}

void
unwind_reset(struct unwinder *unwinder)
{
   memset(unwinder->cache, 0, sizeof(unwinder->cache));
   unwinder->deep_outer[0].link = 0;
   vector_free(&unwinder->rows.rows);
   map_free(&unwinder->rows.ids);
}

bool
unwind_agrees_with_libgcc(struct unwinder *unwinder, const struct calls *calls,
                          const struct caller *caller)
{
   struct trace *trace = &unwinder->trace;

   trace->count = 0;
   unwind_with_libgcc(trace, caller->ip);
   trace_close_gap(trace);
   for (unsigned i = 0; i < calls->depth; i++) {
      const uint32_t frame = calls->all[calls->depth - i].frame;
      if (!frame && i + 1 == calls->depth)
         return true;
      if (i == trace->count || trace->frames[i].ip != (frame ? tables_frame(frame)->address : 0))
         return false;
   }
   return trace->count == calls->depth;
}
