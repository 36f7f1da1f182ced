/* The checks behind irmem/assert.h. Each takes a census, and looks only at its subject. */
#include "recorder/assert/failure.h"
#include "recorder/assert/metric.h"
#include "recorder/census/owners.h"
#include "recorder/census/peek.h"
#include "recorder/looks/snapshot.h"
#include "recorder/state/state.h"

#include <inttypes.h>

enum {
   GROUPS_SHOWN = 5
};

struct assertion {
   const void *pointer;
   void (*judge)(struct assertion *assertion);
   struct failure *failure;
   const char *obstacle; /* why it could not be checked */
   bool failed;

   const char *rules;
   struct asserted_metric metric;
   const char *op;
   int64_t limit;

   struct graph graph;
   struct subject subject;
   struct rule_findings findings;
   struct rows rows;
};

/* Other owners may belong to other threads, which are at work on them. */
static void
leave_other_owners_out(struct assertion *assertion)
{
   struct graph *graph = &assertion->graph;
   VECTOR(bool) involved = {0};

   must(vector_reserve(&involved, graph->owners.count));
   graph_foreach(graph, object)
      involved.items[object->owner] |= subject_has(&assertion->subject, graph, object);
   for (size_t i = 1; i < graph->owners.count; i++) {
      if (!involved.items[i])
         graph->owners.items[i].state = OWNER_PLAIN;
   }
   vector_free(&involved);
}

static bool
in_subject(const struct graph *graph, const struct object *object, void *subject)
{
   return subject_has(subject, graph, object);
}

static void
run_rules(struct assertion *assertion)
{
   struct graph *graph = &assertion->graph;
   VECTOR(struct unit_verdict) verdicts = {0};

   leave_other_owners_out(assertion);
   owners_settle(graph, (struct idleness){true, true});
   must(vector_reserve(&verdicts, graph->units.count));
   check_run(&(struct check){.graph = graph,
                             .findings = &assertion->findings,
                             .verdicts = verdicts.items,
                             .finds_abandoned = strstr(assertion->rules, "abandoned"),
                             .is_idle = true,
                             .accepts = in_subject,
                             .data = &assertion->subject});
   vector_free(&verdicts);

   for (size_t i = 1; i < graph->owners.count; i++) {
      if (graph->owners.items[i].state == OWNER_IN_FLIGHT)
         assertion->obstacle = "some of its IR is still being compiled";
   }
}

static void
show_finding(struct assertion *assertion, enum rule_id rule)
{
   const struct rule_finding *finding = &assertion->findings.rules[rule];
   struct failure *failure = assertion->failure;

   failure_print(failure, "\n   %s: %" PRIu64 " found in %" PRIu64 " bytes, where the limit is 0",
                 rule_traits(rule)->name, finding->tally.count, finding->tally.bytes);
   for (size_t i = 0; i < finding->groups.count; i++) {
      const struct group *group = &finding->groups.items[i];
      rows_add(&assertion->rows,
               &(struct census_row){.type = group->type,
                                    .site = group->site,
                                    .owner_kind = types_intern_owner_kind("the assertion"),
                                    .count = group->tally.count,
                                    .bytes = group->tally.bytes});
      if (i >= GROUPS_SHOWN)
         continue;
      failure_print(failure, "\n      ");
      for (const char *c = group->path; *c; c++) {
         if (*c == '\n')
            failure_print(failure, " <- ");
         else
            failure_print(failure, "%c", (unsigned char)*c < ' ' ? '?' : *c);
      }
   }
   assertion->failed = true;
}

static void
judge_rules(struct assertion *assertion)
{
   run_rules(assertion);

   for (const char *name = assertion->rules;; name += strcspn(name, ",") + 1) {
      name += strspn(name, " ");
      size_t length = strcspn(name, ",");
      while (length && name[length - 1] == ' ')
         length--;
      const enum rule_id rule = rule_find(name, length);
      if (rule == RULE_COUNT)
         assertion->obstacle = "there is no such rule; separate several with commas";
      else if (assertion->findings.rules[rule].tally.count)
         show_finding(assertion, rule);
      else if (assertion->findings.rules[rule].unchecked_reason && !assertion->obstacle)
         assertion->obstacle = assertion->findings.rules[rule].unchecked_reason;
      if (!strchr(name, ','))
         break;
   }
}

/* The comparison holds if the value is below, at or above the limit, by the bits returned. */
static unsigned
outcomes_allowed_by(const char *op)
{
   static const char *const ops[] = {
      [1] = "<", [2] = "==", [3] = "<=", [4] = ">", [5] = "!=", [6] = ">="};

   for (unsigned allowed = 1; allowed < sizeof(ops) / sizeof(ops[0]); allowed++) {
      if (!strcmp(ops[allowed], op))
         return allowed;
   }
   return 0;
}

static void
judge_metric(struct assertion *assertion)
{
   const unsigned allowed = outcomes_allowed_by(assertion->op);
   bool type_was_seen;

   if (!allowed) {
      assertion->obstacle = "the comparison must be one of < <= == != >= >";
   } else if (assertion->limit < 0) {
      assertion->obstacle = "the limit is negative";
   } else if (assertion->metric.span != METRIC_LIVE && !assertion->subject.scope) {
      assertion->obstacle = "a context has no history; use a scope from irmem_scope_begin()";
   } else {
      const int64_t value =
         (int64_t)metric_measure(&assertion->metric, &assertion->subject, &assertion->graph,
                                 &assertion->rows, &type_was_seen);
      if (!type_was_seen)
         assertion->obstacle = "no object of that type has been seen; is its name right?";
      else if (!(allowed & (value < assertion->limit ? 1 : value == assertion->limit ? 2 : 4)))
         assertion->failed = true;
      if (assertion->failed)
         failure_print(assertion->failure, ", but it is %" PRId64, value);
   }
}

static void
evaluate(void *data)
{
   struct assertion *assertion = data;

   decode_heap(&assertion->graph);
   if (!subject_find(&assertion->subject, &assertion->graph, assertion->pointer))
      assertion->obstacle = "its subject is neither an open scope nor a recorded ralloc context";
   else if (!ledger.sites.count)
      assertion->obstacle =
         "nothing has been recorded; is the code under test linked with libralloc?";
   else if (assertion->subject.scope && journal.has_gaps)
      assertion->obstacle = "irmem ran out of memory for the scope";
   else
      assertion->judge(assertion);

   if (assertion->failed)
      failure_save(assertion->failure,
                   &(struct profile_snapshot){.reason = "assertion",
                                              .at_rest = true,
                                              .graph = &assertion->graph,
                                              .rows = &assertion->rows,
                                              .findings = &assertion->findings});
   rows_free(&assertion->rows);
   check_free_findings(&assertion->findings);
   vector_free(&assertion->subject.members);
   graph_free(&assertion->graph);
}

/* The failure's text so far says what was asserted. */
static const char *
run(struct assertion *assertion)
{
   struct thread *thread = state_is_recording() ? threads_enter() : NULL;

   if (thread) {
      lock_take(&state_lock);
      snapshot_with_world_stopped(evaluate, assertion);
      lock_release(&state_lock);
   }
   if (!thread || !state_is_recording())
      assertion->obstacle = state_failure ? state_failure : "irmem is not recording";

   if (assertion->obstacle)
      failure_print(assertion->failure, "\n   could not be checked: %s", assertion->obstacle);
   failure_print(assertion->failure, "\n");
   if (thread) {
      failure_add_sites(assertion->failure);
      threads_leave(thread);
   }
   return assertion->failed || assertion->obstacle ? assertion->failure->text : NULL;
}

static const char no_memory[] = "irmem: an assertion could not be checked: out of memory\n";

const char *
irmem_check_clean(const void *subject, const char *rules, const irmem_place *place)
{
   struct assertion assertion = {.pointer = subject,
                                 .judge = judge_rules,
                                 .failure = failure_begin(),
                                 .rules = rules ? rules : ""};
   if (!assertion.failure)
      return no_memory;

   failure_print(assertion.failure, "%s:%u: irmem: expected no findings for \"%s\"", place->file,
                 place->line, assertion.rules);
   return run(&assertion);
}

const char *
irmem_check_metric(const void *subject, const char *metric, const char *type, const char *op,
                   int64_t limit, const irmem_place *place)
{
   enum metric_span span = strstr(metric, "peak")    ? METRIC_PEAK
                           : strstr(metric, "total") ? METRIC_TOTAL
                                                     : METRIC_LIVE;
   struct assertion assertion = {.pointer = subject,
                                 .judge = judge_metric,
                                 .failure = failure_begin(),
                                 .metric = {span, strstr(metric, "bytes"), type},
                                 .op = op,
                                 .limit = limit};
   if (!assertion.failure)
      return no_memory;

   failure_print(assertion.failure, "%s:%u: irmem: expected %s of %s %s %" PRId64, place->file,
                 place->line, metric, type ? type : "all types", op, limit);
   return run(&assertion);
}
