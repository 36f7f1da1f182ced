#include "reader/verdict/check.h"

#include <stdarg.h>
#include <string.h>

#include "reader/model/memory.h"
#include "reader/model/text.h"
#include "reader/model/words.h"
#include "reader/rules/run_rules.h"
#include "reader/verdict/compile_diff.h"

void
judgement_add(struct check_result *judgement, enum outcome outcome, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   const char *reason = memory_check(talloc_vasprintf(judgement, format, arguments));
   va_end(arguments);
   reason = FORMAT(judgement, "%s: %s", outcome == OUTCOME_FAIL ? "failed" : "cannot tell",
                   text_clean(judgement, reason));
   for (uint32_t i = 0; i < judgement->reason_count; i++) {
      if (!strcmp(judgement->reasons[i], reason))
         return;
   }
   *APPEND(judgement, judgement->reasons, judgement->reason_count) = reason;
   judgement->outcome = MAX(judgement->outcome, outcome);
}

void
judgement_need_complete(struct check_result *judgement, const struct profile *profile)
{
   if (profile->incomplete)
      judgement_add(judgement, OUTCOME_CANNOT_TELL, "%s is incomplete: %s", profile->path,
                    profile->incomplete);
}

bool
judgement_need_checked(struct check_result *judgement, const struct report *report,
                       const struct verdict *verdict)
{
   bool inferred = verdict_shown(verdict)->inferred;
   if (verdict->status != FINDING_UNCHECKED && !inferred)
      return true;
   judgement_add(judgement, OUTCOME_CANNOT_TELL, "%s was not checked in %s: %s", verdict->rule.name,
                 report->profile->path,
                 inferred ? "its bytes are only inferred from function names" : verdict->reason);
   return false;
}

bool
judgement_need_whole(struct check_result *judgement, const struct report *report,
                     const struct verdict *verdict)
{
   const char *reason = verdict_why_partial(report, verdict);
   if (report->profile->incomplete)
      judgement_need_complete(judgement, report->profile);
   else if (reason)
      judgement_add(judgement, OUTCOME_CANNOT_TELL, "%s is only partly known in %s: %s",
                    verdict->rule.name, report->profile->path, reason);
   return !reason;
}

static const char *
amount(const void *context, const struct verdict *verdict)
{
   return FORMAT(context, "%s in %s",
                 words_count(context, verdict_count(verdict), verdict->rule.noun),
                 words_count(context, verdict_bytes(verdict), "byte"));
}

bool
check_yields_to_compiles(const struct verdict *verdict)
{
   return verdict->rule.severity != SEVERITY_ERROR &&
          (verdict->rule.scope == SCOPE_COMPILE ||
           rule_find(verdict->rule.name, strlen(verdict->rule.name)) == RULE_UNTOUCHED);
}

/* Whether a compile of the finding is new, or peaks higher than it did. */
static bool
has_worse_compile(const struct compile_diff *diff, const struct finding *finding)
{
   const struct compile_pair *pairs = diff->figures[FIGURE_PEAK].pairs;
   for (uint32_t i = 0; i < finding->group_count; i++) {
      const struct compile_pair *pair = pairs;
      while (pair < pairs + diff->count && pair->after != finding->groups[i].compile)
         pair++;
      if (pair == pairs + diff->count || pair->effect == EFFECT_HURT)
         return true;
   }
   return false;
}

/* blow-up and churn measure against the rest of the run, so they find more when that gets better.
 */
static bool
got_worse(const struct report *report, const struct verdict *before, const struct verdict *after)
{
   const struct compile_diff *diff = report->compiles;
   const enum rule_id rule = rule_find(after->rule.name, strlen(after->rule.name));
   if (rule == RULE_BLOW_UP && diff)
      return has_worse_compile(diff, &after->run);
   if (rule == RULE_CHURN && !churn_has_grown(report->base->profile, report->profile))
      return false;
   if (diff && check_yields_to_compiles(after) && compile_diff_improved(diff))
      return false;
   return verdict_count(after) > verdict_count(before) ||
          verdict_bytes(after) > verdict_bytes(before);
}

static void
check_rule(struct check_result *judgement, const struct report *report, const char *rule)
{
   const struct verdict *verdict = verdict_for(report, rule);
   if (!judgement_need_checked(judgement, report, verdict) || verdict->status == FINDING_CLEAN)
      return;
   if (!report->base) {
      judgement_add(judgement, OUTCOME_FAIL, "%s found %s", rule, amount(judgement, verdict));
      return;
   }

   const struct verdict *before = verdict_for(report->base, rule);
   judgement_need_whole(judgement, report, verdict);
   if (judgement_need_checked(judgement, report->base, before) &&
       judgement_need_whole(judgement, report->base, before) && got_worse(report, before, verdict))
      judgement_add(judgement, OUTCOME_FAIL, "%s grew from %s to %s", rule,
                    amount(judgement, before), amount(judgement, verdict));
   else if (verdict->rule.scope == SCOPE_COMPILE &&
            report->profile->unit_count < report->base->profile->unit_count)
      judgement_add(judgement, OUTCOME_CANNOT_TELL, "%s has fewer shaders than %s",
                    report->profile->path, report->base->profile->path);
}

void
check_rules(struct check_result *judgement, const struct report *report, const char *const *rules,
            uint32_t rule_count)
{
   for (uint32_t i = 0; i < rule_count; i++)
      check_rule(judgement, report, rules[i]);
   for (enum rule_id id = 0; !rule_count && id < RULE_COUNT; id++) {
      const struct rule_traits *rule = rule_traits(id);
      if (rule->severity == SEVERITY_ERROR && !verdict_for(report, rule->name)->out_of_scope)
         check_rule(judgement, report, rule->name);
   }

   judgement_need_complete(judgement, report->profile);
   if (report->base)
      judgement_need_complete(judgement, report->base->profile);
}
