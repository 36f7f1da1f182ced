#include "recorder/rules/forgotten_object.h"

#include "recorder/heap/threads.h"
#include "recorder/rules/neglect.h"
#include "recorder/rules/rule.h"

#include <stdio.h>

/* A site that has allocated nothing, for the stack of the application's call. */
static uint32_t
site_of(const struct handle *handle)
{
   PER_RUN static struct map sites;
   const uint32_t stack = neglect_stack_of(handle);
   uint32_t *site = stack ? must(map_at(&sites, stack)) : NULL;

   if (site && !*site)
      *site = must(tables_intern_site(
         (struct site){.stack = stack, .thread = tables_site(handle->site)->thread}));
   return site ? *site : 0;
}

static void
count(struct finding *finding, const struct handle *handle, enum neglect_reason reason,
      const struct claim *claim)
{
   static const char *const reasons[NEGLECT_REASONS] = {
      [NEGLECT_REMADE] = "made again from the same sources",
      [NEGLECT_FAILED] = "failed, and never deleted",
      [NEGLECT_NEVER_CURRENT] = "never made current",
      [NEGLECT_OUTLIVED] = "alive when its device was destroyed",
   };
   const char *noun = handles_noun(handle->kind), *label = handle->label;
   struct group group = {.type = types_intern(noun, TYPE_OBJECT),
                         .site = site_of(handle),
                         .tally = {1, claim->bytes},
                         .resident_bytes = claim->resident_bytes,
                         .example_rank = handle->name};

   snprintf(group.path, sizeof(group.path), "%s %u%s%.100s%s\n%s", noun, handle->name,
            label ? " \"" : "", label ? label : "", label ? "\"" : "", reasons[reason]);
   check_add_group(finding, hash_add(group.site, handle->kind << 8 | reason), &group);
}

void
forgotten_object_claim(struct check *check)
{
   struct graph *graph = check->graph;
   VECTOR(struct claim) claims = {0};
   struct neglects neglects;
   bool has_any = false;

   if (!graph->whole || !check->run_findings || !handles_all.count)
      return;
   neglect_find(&neglects, 1, check->is_last);
   handles_foreach(handle) has_any |= neglect_of(&neglects, handle->id)->reason;

   must(vector_reserve(&claims, (size_t)handles_all.count + 1));
   if (has_any) {
      graph_foreach(graph, object) {
         const uint32_t id = graph_owner(graph, object)->handle;
         if (id && neglect_of(&neglects, id)->charged_to)
            rule_take(graph, object, &claims.items[neglect_of(&neglects, id)->charged_to]);
      }
   }

   handles_foreach(handle)
   {
      const struct neglect *neglect = neglect_of(&neglects, handle->id);
      const bool is_final = check->is_last || handle->group->is_ending;
      if (!neglect->charged_to || handle->is_counted_forgotten)
         continue;
      handle->is_counted_forgotten = is_final;
      if (neglect->reason)
         count(is_final ? &check->run_findings->rules[check->rule] : rule_finding(check), handle,
               neglect->reason, &claims.items[handle->id]);
   }
   vector_free(&claims);
   vector_free(&neglects.all);
}
