#include "check/check.h"

#include "check/rule.h"

static const struct {
   const char *name;
   void (*run)(struct check *check);
} rules[RULE_COUNT] = {
   [RULE_LEAK] = {"leak", rule_leak},
   [RULE_DEAD_BUILTIN] = {"dead-builtin", rule_dead_builtin},
   [RULE_UNUSED_BUILTIN] = {"unused-builtin", rule_unused_builtin},
   [RULE_DEAD_IR] = {"dead-ir", rule_dead_ir},
   [RULE_SYMBOL_TABLE] = {"symbol-table", rule_symbol_table},
   [RULE_DUPLICATE_IR] = {"duplicate-ir", rule_duplicate_ir},
   [RULE_RETAINED_IR] = {"retained-ir", rule_retained_ir},
   [RULE_SPARSE_SLAB] = {"sparse-slab", rule_sparse_slab},
};

/* The run has a gap only where a shader went unjudged, not where a moment was inconvenient. */
static void
pass_status_to_run(const struct check *check, const struct finding *finding)
{
   struct finding *run = &check->run_findings->rules[check->rule];

   if (check->rule == RULE_LEAK || check->graph->shaders.count == 1)
      return;
   if (!run->checked)
      run->gap = finding->gap;
   run->checked |= finding->checked;
}

void
check_run(struct check *check)
{
   rule_list_suspects(check);
   for (check->rule = 0; check->rule < RULE_COUNT; check->rule++) {
      rules[check->rule].run(check);
      if (check->run_findings)
         pass_status_to_run(check, rule_finding(check));
   }
   for (int i = 0; i < SUSPICIONS; i++)
      vector_free(&check->suspects[i]);
}

const char *
check_rule_name(enum rule_id rule)
{
   return rules[rule].name;
}

const char *
check_status(const struct finding *finding)
{
   if (finding->tally.count)
      return "found";
   return finding->checked && !finding->gap ? "clean" : "unchecked";
}

void
check_free_findings(struct findings *findings)
{
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      vector_free(&findings->rules[rule].groups);
      map_free(&findings->rules[rule].group_ids);
   }
}
