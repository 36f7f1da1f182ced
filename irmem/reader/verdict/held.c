#include "reader/verdict/held.h"

#include <string.h>

#include "reader/model/memory.h"
#include "reader/model/names.h"
#include "reader/model/words.h"

enum party
held_blame(const struct report *report, struct call_trace *trace, const struct finding_group *group,
           uint32_t *module)
{
   const struct holder *holder = &report->profile->holders[group->holder];
   const enum party party = report->blame->parties[holder->module];

   if (holder->class == HELD_BY_OBJECTS || holder->class == HELD_TOGETHER)
      return PARTY_APPLICATION;
   if (holder->class == HELD_BY_DRIVER)
      return PARTY_COMPILER;
   if (holder->class == HELD_BY_GLOBALS && (party == PARTY_APPLICATION || party == PARTY_COMPILER))
      return party;
   if (holder->class == HELD_BY_GLOBALS && party != PARTY_RUNTIME) {
      *module = holder->module;
      return PARTY_LIBRARY;
   }
   trace_read(trace, report->profile, group->stack);
   return blame_stack(report->blame, trace, module);
}

const struct finding_group *
held_largest(const struct finding *finding)
{
   const struct finding_group *largest = NULL;

   for (uint32_t i = 0; i < finding->group_count; i++) {
      if (!largest || finding->groups[i].bytes > largest->bytes)
         largest = &finding->groups[i];
   }
   return largest;
}

const char *
held_maker(const void *context, const struct report *report, uint32_t stack)
{
   struct call_trace *trace = trace_create(context);

   trace_read(trace, report->profile, stack);
   const struct step *named = blame_application_frame(report->blame, trace);
   const struct step *call = blame_application_call(report->blame, trace);
   return named  ? step_phrase(context, named)
          : call ? step_label(context, report->profile, call)
                 : NULL;
}

const char *
held_path(const void *context, const struct report *report, const struct finding_group *group)
{
   const struct holder *holder = &report->profile->holders[group->holder];
   struct call_trace *trace = trace_create(context);
   const char *path = NULL, *previous = "";

   if (holder->class == HELD_BY_UNKNOWN || holder->class == HELD_BY_NOTHING)
      return NULL;
   for (size_t i = 0; i < HOLDING_PATH_LIMIT && group->through[i]; i++) {
      trace_read(trace, report->profile, group->through[i]);
      const struct step *step = blame_step(report->blame, trace);
      const char *name = step && *step_function(step) ? step_word(context, step) : previous;
      if (strcmp(name, previous) != 0)
         path = words_join(context, path, " <- ", FORMAT(context, "a block from %s", name));
      previous = name;
   }

   const char *maker = held_maker(context, report, group->made_by);
   return words_join(context, path, " <- ",
                     maker ? FORMAT(context, "%s, made in %s", holder->name, maker) : holder->name);
}

static bool
is_lost(const struct profile *profile, const struct finding_group *group)
{
   const enum holder_class class = profile->holders[group->holder].class;
   return group->holder && class != HELD_BY_OBJECTS && class != HELD_TOGETHER;
}

static uint64_t
take_copies(struct finding *finding, struct finding_group *group, uint64_t wanted)
{
   const uint64_t count = MIN(wanted, group->count);
   const double share = count ? (double)count / (double)group->count : 0;
   const uint64_t bytes = (uint64_t)(share * (double)group->bytes);
   const uint64_t resident_bytes = (uint64_t)(share * (double)group->resident_bytes);

   group->count -= count;
   group->bytes -= bytes;
   group->resident_bytes -= resident_bytes;
   finding->count -= MIN(finding->count, count);
   finding->bytes -= MIN(finding->bytes, bytes);
   finding->resident_bytes -= MIN(finding->resident_bytes, resident_bytes);
   return count;
}

/* A lost copy has the stack of a group. Or it was taken for its shader's original, and so has made
 * one of the others seem spare. */
static void
drop_copies(const struct report *report, struct finding *finding, const struct finding *cause)
{
   if (!cause || !cause->group_count || !finding->group_count)
      return;

   struct finding_group *const groups =
      memory_check(talloc_memdup(report, finding->groups, finding->group_count * sizeof(*groups)));
   struct finding_group *const end = groups + finding->group_count;
   for (uint32_t i = 0; i < cause->group_count; i++) {
      const struct finding_group *lost = &cause->groups[i];
      uint64_t originals = MIN(lost->count, cause->units);
      if (!is_lost(report->profile, lost) || lost->type != groups->type)
         continue;
      for (struct finding_group *group = groups; group < end; group++) {
         if (group->stack == lost->stack) {
            take_copies(finding, group, group->count);
            originals = 0;
         }
      }
      for (struct finding_group *group = groups; group < end; group++)
         originals -= take_copies(finding, group, originals);
   }

   finding->groups = groups;
   finding->group_count = 0;
   for (const struct finding_group *group = groups; group < end; group++) {
      if (group->count)
         groups[finding->group_count++] = *group;
   }
   finding->units = MIN(finding->units, finding->count);
   if (!finding->group_count)
      finding->status = FINDING_CLEAN;
}

void
held_drop_lost_copies(const struct report *report, struct verdict *verdict)
{
   const struct snapshot *at_exit = profile_find_snapshot(report->profile, "exit");
   const struct finding *const causes[] = {
      at_exit ? findings_find(&at_exit->findings, rule_traits(RULE_LEAK)->name) : NULL,
      findings_find(&report->profile->run_findings, rule_traits(RULE_GROWTH)->name)};

   for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
      drop_copies(report, &verdict->live, causes[i]);
      drop_copies(report, &verdict->run, causes[i]);
   }
}
