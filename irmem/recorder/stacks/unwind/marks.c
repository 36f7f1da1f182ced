#include "recorder/stacks/unwind/marks.h"

static const uintptr_t zero;

struct traced_frame
marks_cut(void)
{
   return (struct traced_frame){.link = (uintptr_t)&zero, .rule.kind = RULE_CUT};
}

static struct mark
mark_at(uintptr_t address, ptrdiff_t words, uintptr_t value)
{
   return (struct mark){(const uintptr_t *)address + words, value};
}

/* Goes inwards. `link` is that of the frame outside, and `fp` the frame pointer that this one has
 * to restore for it, or 0 if none further out is found by it. */
void
marks_replace_calls(struct calls *calls, unsigned kept, const struct trace *trace, int64_t net)
{
   unsigned count = kept ? calls->all[kept].mark + 1u : 0;
   uintptr_t link = kept ? marks_link(calls, kept) : 0, fp = kept ? marks_fp(calls, kept) : 0;
   bool fits = true;

   for (; count < CALLS_MARKS_AT_ONCE; count++)
      calls->marks[count] = (struct mark){&zero, zero};
   calls_replace(calls, kept, trace->count, net);

   const struct traced_frame *frame = &trace->frames[trace->count];
   for (unsigned depth = kept + 1; frame > trace->frames; depth++) {
      const struct unwind_rule rule = (--frame)->rule;
      if (unlikely(rule.kind == RULE_REALIGNED)) {
         if (fp)
            calls->marks[count++] = mark_at(frame->fp, 0, fp);
         calls->marks[count++] =
            mark_at(frame->fp, -(ptrdiff_t)rule.words, link + rule_link_depth(rule));
      } else if (fp && rule.fp_slot) {
         calls->marks[count++] = mark_at(link, -(ptrdiff_t)rule.fp_slot, fp);
      }
      if (rule.kind == RULE_FROM_FP || rule.kind == RULE_REALIGNED)
         fp = frame->fp;
      else if (rule.fp_slot)
         fp = 0;

      link = frame->link;
      calls->all[depth] =
         (struct position){frame->frame, count, fp ? (fp - link) / sizeof(uintptr_t) : 0};
      /* The mark has the address as it is stored, with any signature. */
      calls->marks[count++] = mark_at(link, 0, *(const uintptr_t *)link);
      fits &= marks_fp(calls, depth) == fp;
   }
   /* See caller_link(). */
   if (fp)
      calls->marks[count++] = mark_at(link, -1, fp);
   calls->mark_count = fits ? count : 0;
}

void
marks_replace_unconfirmed(struct calls *calls, const struct trace *trace, int64_t net)
{
   unsigned kept = 0, count = trace->count;

   while (count > 1 && kept < calls->depth &&
          calls->all[kept + 1].frame == trace->frames[count - 1].frame)
      kept++, count--;
   if (kept && calls_has_new_callee(calls, kept, trace->frames[count - 1].frame))
      kept--, count++;
   calls_replace(calls, kept, count, net);
   for (unsigned depth = kept + 1; count; depth++)
      calls->all[depth] = (struct position){.frame = trace->frames[--count].frame};
   calls->mark_count = 0;
}
