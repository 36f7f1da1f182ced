#include "reader/verdict/check.h"

#include <stdarg.h>
#include <string.h>

#include "reader/model/memory.h"
#include "reader/model/text.h"
#include "reader/model/words.h"

void
judgement_add(struct judgement *judgement, enum outcome outcome, const char *format, ...)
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
judgement_need_complete(struct judgement *judgement, const struct profile *profile)
{
   if (profile->incomplete)
      judgement_add(judgement, OUTCOME_CANNOT_TELL, "%s is incomplete: %s", profile->path,
                    profile->incomplete);
}

bool
judgement_need_checked(struct judgement *judgement, const struct report *report,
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
judgement_need_whole(struct judgement *judgement, const struct report *report,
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

static void
check_rule(struct judgement *judgement, const struct report *report, const char *rule)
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
       judgement_need_whole(judgement, report->base, before) &&
       (verdict_count(verdict) > verdict_count(before) ||
        verdict_bytes(verdict) > verdict_bytes(before)))
      judgement_add(judgement, OUTCOME_FAIL, "%s grew from %s to %s", rule,
                    amount(judgement, before), amount(judgement, verdict));
}

void
check_rules(struct judgement *judgement, const struct report *report, const char *const *rules,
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
