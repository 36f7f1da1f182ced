#include "reader/verdict/verdict.h"

#include <string.h>

#include "reader/model/memory.h"
#include "reader/model/names.h"
#include "reader/model/stack.h"
#include "reader/model/words.h"
#include "reader/rules/fragmentation.h"
#include "reader/rules/run_rules.h"
#include "reader/verdict/held.h"
#include "reader/verdict/suppress.h"

#define COPIER_DEPTH 16 /* how far from the allocation a function that copies IR is looked for */

static struct finding
finding_or_unchecked(const struct findings *findings, const char *rule)
{
   const struct finding *finding = findings_find(findings, rule);
   return finding ? *finding : (struct finding){.rule = rule};
}

/* The exit snapshot takes over if it knows more, except from one that the user chose and that could
 * judge the rule. */
static void
choose_snapshot(const struct report *report, struct verdict *verdict)
{
   const char *rule = verdict->rule.name;
   verdict->snapshot = report->census;
   verdict->live = finding_or_unchecked(&report->census->findings, rule);

   const struct snapshot *at_exit = profile_find_snapshot(report->profile, "exit");
   if (!at_exit || report->profile->format != PROFILE_IRMEM)
      return;
   struct finding last = finding_or_unchecked(&at_exit->findings, rule);
   bool may_overrule = verdict->live.status == FINDING_UNCHECKED || !report->options->snapshot ||
                       report->snapshot->from_ledger;
   if (verdict->rule.scope == SCOPE_EXIT || (may_overrule && last.status > verdict->live.status)) {
      verdict->snapshot = at_exit;
      verdict->live = last;
   }
}

static const char *
why_unchecked(const struct report *report, const struct verdict *verdict)
{
   const struct profile *profile = report->profile;
   if (profile->format == PROFILE_MASSIF)
      return "a Massif file has stacks but no objects; record with irmem-run";
   if (verdict->out_of_scope)
      return "only ralloc was recorded, not the whole heap; record with irmem-run";
   if (rule_is_of_run(&verdict->rule) && !verdict->run.reason && !profile->incomplete &&
       !profile_ledger(profile, "peak"))
      return "the profile is from an irmem that did not record what this needs";
   if (rule_is_of_run(&verdict->rule) && !verdict->run.reason && profile->incomplete)
      return "the run ended before it could be judged";
   if (verdict->rule.scope == SCOPE_EXIT && profile->ended_in_exec)
      return "it is judged at exit, and the process replaced itself by exec";
   if (!profile->snapshot_count)
      return "the profile has no snapshot";
   if (verdict->rule.scope == SCOPE_EXIT && !profile_find_snapshot(profile, "exit"))
      return "it is judged at exit, which the profile does not reach";
   if (!report->census->has_rows && !verdict->run.reason && !rule_is_of_run(&verdict->rule))
      return "it needs a census, and the run ended before its first";
   if (rule_is_about_ir(&verdict->rule) && !profile_saw_ir(profile))
      return "no IR was seen";
   if (verdict->live.reason)
      return verdict->live.reason;
   return verdict->run.reason ? verdict->run.reason : "not judged by the recorder";
}

/* The party, and among libraries the one, that is to free most of the finding. */
static void
blame_holder(const struct report *report, struct verdict *verdict)
{
   const struct profile *profile = report->profile;
   const struct finding *finding = verdict_shown(verdict);
   struct call_trace *trace = trace_create(NULL);
   uint64_t *libraries = NEW_ARRAY(trace, uint64_t, profile->module_count);
   uint64_t parties[PARTY_LIBRARY] = {0}, most = 0;
   for (uint32_t i = 0; i < finding->group_count; i++) {
      uint32_t module = 0;
      enum party party = held_blame(report, trace, &finding->groups[i], &module);
      uint64_t *sum = party == PARTY_LIBRARY ? &libraries[module] : &parties[party];
      *sum += finding->groups[i].bytes;
      if (*sum > most) {
         most = *sum;
         verdict->party = party;
         verdict->library = module ? path_base(profile->modules[module].path) : NULL;
      }
   }
   talloc_free(trace);
}

static enum gain
gain_of(const struct verdict *verdict)
{
   if (verdict->rule.saves == SAVES_RESIDENT)
      return GAIN_RESIDENT;
   if (verdict->rule.saves != SAVES_LASTING_HEAP)
      return verdict->rule.saves == SAVES_PEAK ? GAIN_PEAK : GAIN_TIME;
   return verdict_shown(verdict) == &verdict->run && !rule_is_of_run(&verdict->rule)
             ? GAIN_EACH_SHADER
             : GAIN_LASTING_HEAP;
}

static struct finding
run_finding(struct report *report, const char *rule)
{
   switch (rule_find(rule, strlen(rule))) {
   case RULE_CHURN:
      return churn_judge(report, report->blame);
   case RULE_FRAGMENTATION:
      return fragmentation_judge(report, report->profile);
   case RULE_ABANDONED:
      return abandoned_judge(report, report->profile);
   case RULE_BLOW_UP:
      return blow_up_judge(report, report->profile);
   default:
      return finding_or_unchecked(&report->profile->run_findings, rule);
   }
}

static void
add_verdict(struct report *report, const struct rule_traits *rule)
{
   const struct profile *profile = report->profile;
   struct verdict *verdict = APPEND(report, report->verdicts, report->verdict_count);
   verdict->rule = *rule;
   verdict->out_of_scope = rule->scope == SCOPE_EXIT && !strcmp(profile->scope, "ralloc");
   verdict->run = run_finding(report, rule->name);
   choose_snapshot(report, verdict);
   if (rule->blame == BLAME_COPIES)
      held_drop_lost_copies(report, verdict);
   if (report->options->suppressions)
      suppressions_apply(report, verdict);
   if (verdict->run.group_count && verdict->run.groups->compile &&
       (verdict->run.bytes > verdict->live.bytes || verdict->live.status != FINDING_FOUND))
      verdict->rule.saves = SAVES_PEAK;

   /* Shaders that were compiled after the last findings were written are in none of them. */
   if (rule->scope == SCOPE_COMPILE && profile->incomplete && profile->compile_count &&
       profile->judged_units && !verdict->run.partial) {
      verdict->run.partial = true;
      verdict->run.reason =
         FORMAT(report, "it had looked at %s when its findings were last written",
                words_count(report, profile->judged_units, "shader"));
   }
   verdict->status = MAX(verdict->live.status, verdict->run.status);
   if (verdict->run.partial && verdict->status == FINDING_CLEAN)
      verdict->status = FINDING_UNCHECKED;
   verdict->reason = verdict->status == FINDING_UNCHECKED ? why_unchecked(report, verdict)
                                                          : verdict_shown(verdict)->reason;
   if (verdict->run.partial && verdict->run.reason)
      verdict->reason = verdict->run.reason;
   verdict->gain = gain_of(verdict);
   verdict->party = rule->fixer == FIXER_COMPILER ? PARTY_COMPILER : PARTY_APPLICATION;
   if (rule->fixer == FIXER_ALLOCATING_CODE && verdict->status == FINDING_FOUND &&
       !(verdict->gain == GAIN_RESIDENT && fragmentation_is_for_application(profile)))
      blame_holder(report, verdict);
}

/* A newer recorder may have rules that this reporter has never heard of. */
static void
add_unknown_rules(struct report *report, const struct findings *findings)
{
   for (uint32_t i = 0; i < findings->count; i++) {
      struct rule_traits rule = rule_traits_by_name(findings->items[i].rule);
      if (!verdict_for(report, rule.name))
         add_verdict(report, &rule);
   }
}

/* A real saving of memory comes first, then one of time, and then what is under a hundredth of the
 * peak. Findings that gain the same kind of thing stay together, at the place of their best. */
static void
rank_verdicts(struct report *report)
{
   uint64_t best[GAIN_COUNT] = {0};
   struct verdict *end = report->verdicts + report->verdict_count;
   for (const struct verdict *verdict = report->verdicts; verdict < end; verdict++) {
      uint64_t bytes = verdict_saving(verdict);
      bool is_large = bytes >= report->profile->peak_heap_bytes / 100;
      uint64_t tier = verdict->gain == GAIN_TIME          ? 1
                      : !is_large                         ? 0
                      : verdict->gain == GAIN_EACH_SHADER ? 2
                                                          : 3;
      if (verdict->status == FINDING_FOUND)
         best[verdict->gain] = MAX(best[verdict->gain], tier << 60 | bytes << 3 | verdict->gain);
   }
   for (struct verdict *verdict = report->verdicts; verdict < end; verdict++)
      verdict->rank = verdict->status == FINDING_FOUND ? best[verdict->gain] : 0;
}

static int
order_verdicts(const void *left, const void *right)
{
   const struct verdict *a = left, *b = right;
   int order = DESCENDING(a->status, b->status);
   if (!order)
      order = DESCENDING(a->rank, b->rank);
   if (!order)
      order = DESCENDING(verdict_saving(a), verdict_saving(b));
   if (!order)
      order = DESCENDING(b->rule.severity, a->rule.severity);
   return order ? order : strcmp(a->rule.name, b->rule.name);
}

void
verdicts_decide(struct report *report)
{
   const struct suppressions *suppressions = report->options->suppressions;
   report->suppressed =
      NEW_ARRAY(report, struct suppressed, suppressions ? suppressions->count : 0);

   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++)
      add_verdict(report, rule_traits(rule));
   add_unknown_rules(report, &report->census->findings);
   add_unknown_rules(report, &report->profile->run_findings);
   verdicts_find_overlaps(report);
   rank_verdicts(report);
   SORT(report->verdicts, report->verdict_count, order_verdicts);
}

const struct verdict *
verdict_for(const struct report *report, const char *rule)
{
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      if (!strcmp(report->verdicts[i].rule.name, rule))
         return &report->verdicts[i];
   }
   return NULL;
}

const struct finding *
verdict_shown(const struct verdict *verdict)
{
   const bool is_of_peak =
      verdict->rule.saves == SAVES_PEAK && verdict->run.status == FINDING_FOUND;
   return is_of_peak || verdict->run.status > verdict->live.status ? &verdict->run : &verdict->live;
}

void
verdict_read_stack(struct call_trace *trace, const struct report *report,
                   const struct verdict *verdict, const struct finding_group *group)
{
   trace_read(trace, report->profile, group->stack);
   const struct step *call =
      verdict->rule.blame == BLAME_API_CALL ? blame_application_call(report->blame, trace) : NULL;
   if (call)
      trace->first = (uint32_t)(call - trace->steps);

   const bool is_copy_blamed =
      verdict->rule.blame == BLAME_COPIER || verdict->rule.blame == BLAME_COPIES;
   uint32_t end = is_copy_blamed ? trace->first + COPIER_DEPTH : 0;
   for (uint32_t i = trace->first; i + 1 < trace->count && i < end; i++) {
      const char *function = step_function(&trace->steps[i]);
      if (strstr(function, "nir_") &&
          (strstr(function, "_clone") || strstr(function, "_deserialize")))
         trace->first = i + 1;
   }
}

bool
verdict_has_prose_paths(const struct verdict *verdict)
{
   return verdict->rule.blame == BLAME_API_CALL || verdict->rule.saves == SAVES_PEAK;
}

bool
verdict_has_resident(const struct report *report, const struct verdict *verdict)
{
   return rule_is_of_run(&verdict->rule) || verdict->rule.saves == SAVES_PEAK
             ? verdict_shown(verdict)->resident_bytes
             : report->census->has_resident;
}

uint64_t
verdict_saving(const struct verdict *verdict)
{
   return verdict_shown(verdict)->bytes - verdict->overlap_bytes;
}

const char *
verdict_why_partial(const struct report *report, const struct verdict *verdict)
{
   if (verdict->run.partial)
      return verdict->run.reason ? verdict->run.reason : "it did not look at every shader";
   if (report->profile->incomplete)
      return "the profile is incomplete";
   /* The run's finding makes up for the IR that a census had to leave out. */
   const struct finding *widest =
      verdict->run.status == FINDING_UNCHECKED ? &verdict->live : &verdict->run;
   return rule_is_about_ir(&verdict->rule) && widest->status == FINDING_FOUND && !widest->inferred
             ? widest->reason
             : NULL;
}

uint64_t
verdict_count(const struct verdict *verdict)
{
   return MAX(verdict->live.count, verdict->run.count);
}

uint64_t
verdict_bytes(const struct verdict *verdict)
{
   return MAX(verdict->live.bytes, verdict->run.bytes);
}
