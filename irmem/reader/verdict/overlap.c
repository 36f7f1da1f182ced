/* Keeps a byte from being in two findings of different moments.
 *
 * The rules of one census claim each object once. But `leak` is judged at exit and some rules over
 * the run, so what they find may hold waste that the census has too. The cause keeps those bytes:
 * fixing it removes the waste inside. No record says which objects they are, so this takes the most
 * that the stacks allow, and a finding's own part is a lower bound. */
#include <string.h>

#include "reader/verdict/verdict.h"

#define LARGE_TREE_BYTES 16384

/* Causes, the first of which comes before all others. */
static const enum rule_id causes[] = {RULE_FORGOTTEN_OBJECT, RULE_LEAK, RULE_GROWTH};

static uint64_t *
bytes_by_stack(const void *context, const struct profile *profile, const struct snapshot *snapshot)
{
   uint64_t *bytes = NEW_ARRAY(context, uint64_t, profile->stack_count);
   for (uint32_t i = 0; i < snapshot->row_count; i++)
      bytes[snapshot->rows[i].stack] += snapshot->rows[i].bytes + snapshot->rows[i].name_bytes;
   return bytes;
}

/* Whether the leaked blocks can be, or hold, anything of the finding. Leaked memory of the
 * application's or of a window system holds no IR. */
static bool
may_hold(const struct profile *profile, const struct finding_group *leaked,
         const struct finding *finding)
{
   const struct type *type = &profile->types[leaked->type];
   if (type->kind == TYPE_UNTYPED)
      return false;
   if (leaked->bytes / MAX(leaked->count, 1) >= LARGE_TREE_BYTES)
      return true;
   for (const struct finding_group *group = finding->groups;
        group < finding->groups + finding->group_count; group++) {
      bool found = group->type == leaked->type;
      for (uint32_t i = 0; i < group->path_length; i++)
         found |= group->path[i] == type->name;
      if (found)
         return true;
   }
   return false;
}

/* What is still live at exit of a census's finding, and is no longer that rule's there. */
static uint64_t
part_in_leak(const void *context, const struct profile *profile, const struct verdict *leak,
             const struct verdict *other)
{
   const struct finding *finding = verdict_shown(other);
   const uint64_t *before = bytes_by_stack(context, profile, other->snapshot);
   const uint64_t *after = bytes_by_stack(context, profile, leak->snapshot);
   double survives = 0;
   for (const struct finding_group *group = finding->groups;
        group < finding->groups + finding->group_count; group++) {
      uint64_t all = before[group->stack], left = after[group->stack];
      survives += (double)group->bytes * (left >= all ? left > 0 : (double)left / (double)all);
   }
   const struct finding *at_exit = findings_find(&leak->snapshot->findings, finding->rule);
   uint64_t still_its_own = at_exit ? at_exit->bytes : 0;
   uint64_t room = 0;
   for (uint32_t i = 0; i < leak->live.group_count; i++)
      room += may_hold(profile, &leak->live.groups[i], finding) ? leak->live.groups[i].bytes : 0;
   return MIN(room, MAX((uint64_t)survives, still_its_own) - still_its_own);
}

/* What the two have from the same stacks. */
static uint64_t
part_at_same_stacks(const void *context, const struct profile *profile, const struct finding *cause,
                    const struct finding *finding)
{
   uint64_t *left = NEW_ARRAY(context, uint64_t, profile->stack_count), sum = 0;
   for (uint32_t i = 0; i < cause->group_count; i++)
      left[cause->groups[i].stack] += cause->groups[i].bytes;
   for (uint32_t i = 0; i < finding->group_count; i++) {
      uint64_t part = MIN(left[finding->groups[i].stack], finding->groups[i].bytes);
      left[finding->groups[i].stack] -= part;
      sum += part;
   }
   return sum;
}

static uint64_t
part_in(const struct report *report, enum rule_id id, const struct verdict *cause,
        const struct verdict *other)
{
   bool both_of_census =
      verdict_shown(cause) == &cause->live && verdict_shown(other) == &other->live;
   if (both_of_census && cause->snapshot == other->snapshot)
      return 0;

   void *scratch = NEW(report, char);
   uint64_t bytes = id == RULE_LEAK && both_of_census
                       ? part_in_leak(scratch, report->profile, cause, other)
                       : part_at_same_stacks(scratch, report->profile, verdict_shown(cause),
                                             verdict_shown(other));
   talloc_free(scratch);
   return bytes;
}

static bool
lasts(const struct verdict *verdict)
{
   return verdict->status == FINDING_FOUND && verdict->gain == GAIN_LASTING_HEAP;
}

/* The verdicts are still in the order of their rules. */
void
verdicts_find_overlaps(struct report *report)
{
   bool *is_settled = NEW_ARRAY(report, bool, report->verdict_count);
   for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
      const struct verdict *cause = &report->verdicts[causes[i]];
      is_settled[causes[i]] = true;
      uint64_t room = lasts(cause) ? verdict_shown(cause)->bytes : 0;
      for (uint32_t j = 0; room && j < report->verdict_count; j++) {
         struct verdict *other = &report->verdicts[j];
         if (is_settled[j] || !lasts(other))
            continue;
         uint64_t bytes =
            MIN(part_in(report, causes[i], cause, other), MIN(room, verdict_saving(other)));
         if (bytes > other->overlap_bytes)
            other->overlap_rule = cause->rule.name;
         other->overlap_bytes += bytes;
         room -= bytes;
      }
   }
   talloc_free(is_settled);
}
