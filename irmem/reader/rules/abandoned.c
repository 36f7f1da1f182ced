/* abandoned, at the peaks of compiles: the recorder has found the blocks, and this names the worst
 * compile of each kind. */
#include "reader/model/compiles.h"
#include "reader/model/names.h"
#include "reader/rules/run_rules.h"

/* "kept by a nir_shader from nir_shader_create" */
static const char *
describe_parent(const void *context, struct call_trace *trace, const struct profile *profile,
                const struct abandoned_site *site)
{
   const struct type *type = &profile->types[site->parent_type];
   const char *noun = type->kind == TYPE_OBJECT ? type->name : "ralloc block";
   trace_read(trace, profile, site->parent_stack);
   const struct step *step = trace->count ? &trace->steps[trace->first] : NULL;
   return step && *step_function(step)
             ? FORMAT(context, "kept by the %s from %s", noun, step_word(context, step))
             : FORMAT(context, "kept by their parent, the %s", noun);
}

static void
add_groups(const void *context, struct finding *finding, const struct profile *profile,
           const struct compile *compile)
{
   struct call_trace *trace = trace_create(NULL);
   const char *phrase = compile_phrase(context, profile, compile);
   uint64_t count = 0;
   for (uint32_t i = 0; i < compile->abandoned_count; i++) {
      const struct abandoned_site *site = &compile->abandoned[i];
      const char **path = NEW_ARRAY(context, const char *, 2);
      path[0] = phrase;
      path[1] = describe_parent(context, trace, profile, site);
      *APPEND(context, finding->groups, finding->group_count) =
         (struct finding_group){.type = site->type,
                                .stack = site->stack,
                                .count = site->count,
                                .bytes = site->bytes,
                                .path = path,
                                .path_length = 2,
                                .compile = compile};
      count += site->count;
   }
   finding->count = MAX(finding->count, count);
   finding->bytes = MAX(finding->bytes, compile_avoidable_bytes(compile));
   talloc_free(trace);
}

struct finding
abandoned_judge(const void *context, const struct profile *profile)
{
   struct finding finding = {.rule = rule_traits(RULE_ABANDONED)->name};
   const struct compile **worst = NULL;
   uint32_t kinds = 0;
   for (const struct compile *compile = profile->compiles;
        compile < profile->compiles + profile->compile_count; compile++) {
      if (!compile->abandoned_count)
         continue;
      uint32_t kind = 0;
      while (kind < kinds && !compiles_are_alike(worst[kind], compile))
         kind++;
      if (kind == kinds)
         *APPEND(context, worst, kinds) = compile;
      else if (compile_avoidable_bytes(compile) > compile_avoidable_bytes(worst[kind]))
         worst[kind] = compile;
   }
   for (uint32_t kind = 0; kind < kinds; kind++)
      add_groups(context, &finding, profile, worst[kind]);
   talloc_free(worst);

   finding.status = finding.count                 ? FINDING_FOUND
                    : compiles_looked_at(profile) ? FINDING_CLEAN
                                                  : FINDING_UNCHECKED;
   return finding;
}
