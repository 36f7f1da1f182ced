#include "recorder/rules/forgotten_object.h"

#include "recorder/rules/rule.h"

#include <stdio.h>

/* What the latest census said of an object that the application could still use or delete. */
struct suspicion {
   struct object_need need;
   struct claim claim;
   unsigned last_use, last_frame;
};

PER_RUN static VECTOR(struct suspicion) suspicions; /* by handle */

static void
describe_evidence(char *text, size_t room, const struct handle *handle, enum need need)
{
   static const char *const reasons[NEED_KINDS] = {
      [NEED_COPY] = "made again from the same sources",
      [NEED_FAILED] = "failed, and never deleted",
      [NEED_NEVER_CURRENT] = "never made current",
      [NEED_OUTLIVED] = "alive when its device was destroyed",
   };

   if (need == NEED_NO_LONGER_USED)
      snprintf(text, room, "last used in frame %u of %zu, and the same code has made more since",
               handle->last_frame + 1, spans_counts.frames);
   else
      snprintf(text, room, "%s", reasons[need]);
}

static void
count(struct rule_finding *finding, const struct handle *handle, const struct object_need *need,
      const struct claim *claim)
{
   const char *noun = handles_noun(handle->kind), *label = handle->label;
   struct group group = {.type = types_intern(noun, TYPE_OBJECT),
                         .holder = holders_of_kind(needs_kind_of(handle)),
                         .made_by = need->made_by,
                         .tally = {1, claim->bytes},
                         .resident_bytes = claim->resident_bytes,
                         .example_rank = handle->name};
   const size_t length =
      snprintf(group.path, sizeof(group.path), "%s %u%s%.100s%s\n", noun, handle->name,
               label ? " \"" : "", label ? label : "", label ? "\"" : "");

   describe_evidence(group.path + length, sizeof(group.path) - length, handle, need->need);
   check_add_group(finding, hash_add(group.made_by, group.holder << 8 | need->need), &group);
}

/* A context is the keeper of the whole screen, which does not go with it. */
static const struct handle *
sole_holder_of(const struct holders *holders, const struct node *node)
{
   return node->kinds || node->is_own ? holders->roots.items[holders_root_of(node)].handle : NULL;
}

/* To delete at the very end what has lain unused, or was a copy all along, saves nothing. Use does
 * not excuse an equal pipeline, which could have been shared. */
static bool
was_deleted_too_late(const struct handle *handle, const struct object_need *now,
                     const struct suspicion *earlier)
{
   if (!earlier->need.is_forgotten || earlier->need.may_be_replacing ||
       (earlier->need.need == NEED_NO_LONGER_USED && now->is_warmed_up))
      return false;
   if (earlier->need.need == NEED_COPY && handle->kind != HANDLE_PROGRAM)
      return true;
   return earlier->last_use == handle->last_use && earlier->last_frame == handle->last_frame &&
          handle->deleted_at == handles_all.count;
}

static void
settle(struct check *check, struct handle *handle, const struct claim *claim)
{
   const struct object_need *need = needs_of(&check->holders->needs, handle->id);
   const bool is_final = check->is_last || handle->group->is_ending;
   struct suspicion *suspicion = &suspicions.items[handle->id];

   if (!handle->is_deleted && !handle->is_gone)
      *suspicion = (struct suspicion){*need, *claim, handle->last_use, handle->last_frame};
   if (handle->is_deleted ? !was_deleted_too_late(handle, need, suspicion) : !need->is_forgotten)
      return;
   handle->is_counted_forgotten = is_final;
   count(is_final ? &check->run_findings->rules[check->rule] : rule_finding(check), handle,
         &suspicion->need, &suspicion->claim);
}

void
forgotten_object_claim(struct check *check)
{
   const struct holders *holders = check->holders;
   struct graph *graph = check->graph;
   VECTOR(struct claim) claims = {0};

   if (!holders || !check->run_findings)
      return;

   must(vector_reserve(&claims, (size_t)handles_all.count + 1));
   vector_foreach(&holders->nodes, node) {
      const struct handle *handle = sole_holder_of(holders, node);
      if (!handle || !needs_of(&holders->needs, handle->id)->is_forgotten)
         continue;
      graph_foreach_below(graph, graph_object(graph, node->top), object)
         rule_take(graph, object, &claims.items[handle->id]);
   }

   must(vector_reserve(&suspicions, (size_t)handles_all.count + 1));
   handles_foreach(handle)
   {
      if (!handle->is_counted_forgotten)
         settle(check, handle, &claims.items[handle->id]);
   }
   vector_free(&claims);
}

bool
forgotten_object_is_any_new(uint32_t first, bool only_in_ending_groups)
{
   struct needs needs;
   bool is_any = false;

   needs_find(&needs, first, false);
   for (uint32_t id = first; id <= handles_all.count; id++)
      is_any |= needs_of(&needs, id)->is_forgotten && !handles_get(id)->is_counted_forgotten &&
                (!only_in_ending_groups || handles_get(id)->group->is_ending);
   vector_free(&needs.all);
   return is_any;
}
