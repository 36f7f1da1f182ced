#include "recorder/rules/check.h"

#include "recorder/census/attribution.h"
#include "recorder/rules/forgotten_object.h"
#include "recorder/rules/rule.h"

#define RULE_FUNCTION(id, function, ...) [id] = (function),
static void (*const rule_functions[RULE_COUNT])(struct check *check) = {RULE_TABLE(RULE_FUNCTION)};

void
rule_outside_census(struct check *check)
{
   rule_finding(check)->unchecked_reason =
      "it is judged over a whole run; use irmem-report --check";
}

/* A rule is unchecked for the run only where a unit went unjudged, and not where a moment was
 * inconvenient. */
static void
pass_status_to_run(const struct check *check, const struct rule_finding *finding)
{
   struct rule_finding *run = &check->run_findings->rules[check->rule];

   if (rule_traits(check->rule)->scope != SCOPE_COMPILE || check->graph->units.count == 1 ||
       attribution_is_known())
      return;
   if (!run->checked)
      run->unchecked_reason = finding->unchecked_reason;
   run->checked |= finding->checked;
}

/* One pass over the heap serves several rules. */
static void
list_suspects(struct check *check)
{
   graph_foreach(check->graph, object) {
      const unsigned excuses = OBJECT_USED | (object->roles & IRMEM_BUILTIN ? 0 : OBJECT_CONTAINED);
      if (object->roles & IRMEM_SYMTAB || (object->roles && !(object->marks & excuses)))
         *must(vector_push(&check->suspects)) = graph_id(check->graph, object);
   }
}

void
check_run(struct check *check)
{
   list_suspects(check);
   if (check->log)
      must(vector_reserve(&check->log->last_of_owner, check->graph->owners.count));
   /* What the application should have deleted is its fault, whatever is inside. */
   check->rule = RULE_FORGOTTEN_OBJECT;
   forgotten_object_claim(check);
   for (check->rule = 0; check->rule < RULE_COUNT; check->rule++) {
      if (rule_traits(check->rule)->scope == SCOPE_COMPILE)
         rule_repeat_claims(check);
      rule_functions[check->rule](check);
      if (check->run_findings)
         pass_status_to_run(check, rule_finding(check));
   }
   vector_free(&check->suspects);
}

const char *
check_status(const struct rule_finding *finding)
{
   if (finding->tally.count)
      return "found";
   return finding->checked && !finding->unchecked_reason ? "clean" : "unchecked";
}

void
check_add_group(struct rule_finding *finding, uint64_t key, const struct group *more)
{
   uint32_t *id = must(map_at(&finding->group_ids, key));

   if (*id) {
      struct group *group = &finding->groups.items[*id - 1];
      group->tally.count += more->tally.count;
      group->tally.bytes += more->tally.bytes;
      group->resident_bytes += more->resident_bytes;
      if (more->example_rank < group->example_rank) {
         group->example_rank = more->example_rank;
         memcpy(group->path, more->path, sizeof(group->path));
      }
   } else {
      *must(vector_push(&finding->groups)) = *more;
      *id = finding->groups.count;
   }
   finding->tally.count += more->tally.count;
   finding->tally.bytes += more->tally.bytes;
   finding->resident_bytes += more->resident_bytes;
}

void
check_free_finding(struct rule_finding *finding)
{
   vector_free(&finding->groups);
   map_free(&finding->group_ids);
   *finding = (struct rule_finding){0};
}

void
check_free_findings(struct rule_findings *findings)
{
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++)
      check_free_finding(&findings->rules[rule]);
}
