#include "report/verdict.h"

#include <string.h>

#include "model/memory.h"
#include "model/stack.h"
#include "report/suppress.h"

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
   if (verdict->rule.only_at_exit || (may_overrule && last.status > verdict->live.status)) {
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
   if (verdict->rule.of_whole_run && !verdict->run.reason && !profile_ledger(profile, "peak"))
      return "the profile is from an irmem that did not record what this needs";
   if (verdict->rule.only_at_exit && profile->ended_in_exec)
      return "it is judged at exit, and the process replaced itself by exec";
   if (!profile->snapshot_count)
      return "the profile has no snapshot";
   if (verdict->rule.only_at_exit && !profile_find_snapshot(profile, "exit"))
      return "it is judged at exit, which the profile does not reach";
   if (!report->census->has_rows && !verdict->run.reason)
      return "it needs a census, and the run ended before its first";
   if (verdict->rule.needs_ir && !profile_saw_ir(profile))
      return "no IR was seen";
   if (verdict->live.reason)
      return verdict->live.reason;
   return verdict->run.reason ? verdict->run.reason : "not judged by the recorder";
}

/* The module that made most of the IR, or 0. */
static uint32_t
find_ir_module(struct trace *trace, const struct profile *profile)
{
   const struct snapshot *snapshot = profile_find_snapshot(profile, "largest");
   uint64_t *bytes = NEW_ARRAY(trace, uint64_t, profile->module_count);
   uint32_t most = 0;
   for (uint32_t i = 0; snapshot && i < snapshot->row_count; i++) {
      const struct row *row = &snapshot->rows[i];
      const struct type *type = &profile->types[row->type];
      trace_read(trace, profile, row->stack);
      if (type->kind == TYPE_UNTYPED || type->inferred || !trace->count)
         continue;
      uint32_t module = trace->steps[trace->first].frame->module;
      bytes[module] += row->bytes;
      if (bytes[module] > bytes[most])
         most = module;
   }
   return most;
}

/* The compiler is the module that holds ralloc or, where that is libralloc, calls it. */
static bool
allocated_by_compiler(const struct profile *profile, const struct finding *finding)
{
   struct trace *trace = trace_create(NULL);
   bool *is_compiler = NEW_ARRAY(trace, bool, profile->module_count);
   for (uint32_t i = 0; i < profile->frame_count; i++)
      is_compiler[profile->frames[i].module] |= profile->frames[i].allocator;
   uint32_t ir_module = profile_saw_ir(profile) ? find_ir_module(trace, profile) : 0;
   is_compiler[ir_module] |= ir_module != 0;

   uint64_t bytes = 0;
   for (uint32_t i = 0; i < finding->group_count; i++) {
      trace_read(trace, profile, finding->groups[i].stack);
      uint32_t step = 0;
      while (step < trace->count && !is_compiler[trace->steps[step].frame->module])
         step++;
      bytes += step < trace->count ? finding->groups[i].bytes : 0;
   }
   talloc_free(trace);
   return bytes > finding->bytes / 2;
}

static void
add_verdict(struct report *report, const struct rule_traits *rule)
{
   const struct profile *profile = report->profile;
   struct verdict *verdict = APPEND(report, report->verdicts, report->verdict_count);
   verdict->rule = *rule;
   verdict->out_of_scope = rule->needs_whole_heap && !strcmp(profile->scope, "ralloc");
   verdict->run = finding_or_unchecked(&profile->run_findings, rule->name);
   choose_snapshot(report, verdict);
   if (report->options->suppressions)
      suppressions_apply(report, verdict);

   verdict->status = MAX(verdict->live.status, verdict->run.status);
   verdict->reason = verdict->status == FINDING_UNCHECKED ? why_unchecked(report, verdict)
                                                          : verdict_shown(verdict)->reason;
   if (rule->fixer == FIXER_ALLOCATING_CODE && verdict->status == FINDING_FOUND)
      verdict->rule.fixer = allocated_by_compiler(profile, verdict_shown(verdict))
                               ? FIXER_COMPILER
                               : FIXER_APPLICATION;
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

static int
order_verdicts(const void *left, const void *right)
{
   const struct verdict *a = left, *b = right;
   int order = DESCENDING(a->status, b->status);
   if (!order)
      order = DESCENDING(verdict_shown(a)->bytes, verdict_shown(b)->bytes);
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
   return verdict->run.status > verdict->live.status ? &verdict->run : &verdict->live;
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
