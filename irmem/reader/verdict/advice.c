#include "reader/verdict/advice.h"

#include <stdlib.h>
#include <string.h>

#include "reader/rules/run_rules.h"

/* GLSL IR is in linear buffers from this release on, and reparent_ir is gone. */
#define LINEAR_GLSL_RELEASE 2503

struct subject {
   const void *context;
   const struct profile *profile;
   const struct blame *blame;
   const struct verdict *verdict;
};

/* 2503 for "Mesa 25.3.1", or 0 if it is not known. */
static unsigned long
mesa_release(const struct profile *profile)
{
   const char *name = profile->compiler ? strstr(profile->compiler, "Mesa ") : NULL;
   if (!name)
      return 0;
   char *end;
   unsigned long major = strtoul(name + strlen("Mesa "), &end, 10);
   return *end == '.' ? major * 100 + strtoul(end + 1, NULL, 10) : 0;
}

static bool
group_mentions(const struct profile *profile, const struct finding_group *group, const char *word)
{
   bool found =
      strstr(profile->types[group->type].name, word) || (group->name && strstr(group->name, word));
   for (uint32_t i = 0; i < group->path_length; i++)
      found |= strstr(group->path[i], word) != NULL;
   return found;
}

/* Whether most of the finding has the word in its type, its name or the path that holds it. */
static bool
is_mostly(const struct subject *subject, const char *word)
{
   const struct finding *finding = verdict_shown(subject->verdict);
   uint64_t bytes = 0;
   for (uint32_t i = 0; i < finding->group_count; i++)
      bytes +=
         group_mentions(subject->profile, &finding->groups[i], word) ? finding->groups[i].bytes : 0;
   return bytes > finding->bytes / 2;
}

static const char *
for_leak(const struct subject *subject)
{
   if (subject->verdict->party == PARTY_LIBRARY)
      return FORMAT(subject->context,
                    "Nothing points to these at exit. If %s returned them, its caller is to "
                    "free them; if not, report them there and suppress them.",
                    subject->verdict->library);
   return subject->verdict->party == PARTY_COMPILER ? NULL
                                                    : "Nothing points to these at exit. Free them.";
}

static const char *
for_dead_builtin(const struct subject *subject)
{
   if (is_mostly(subject, "nir_"))
      return "These builtin variables left the NIR and were never freed. Call nir_sweep after the "
             "pass that removes them.";
   return "These builtin variables left the IR and were never freed. Allocate them under the parse "
          "state, not under what holds them now, so that they go when the compile ends.";
}

static const char *
for_unused_builtin(const struct subject *subject)
{
   if (is_mostly(subject, "nir_"))
      return "Nothing uses these builtin variables. Remove them from the NIR that is kept, and "
             "then "
             "call nir_sweep.";
   if (is_mostly(subject, "symbol table"))
      return "Nothing uses these builtin variables. Remove them from the IR and the symbol table "
             "when the compile ends, or declare them on first use.";
   return NULL;
}

static const char *
for_dead_ir(const struct subject *subject)
{
   unsigned long release = mesa_release(subject->profile);
   if (is_mostly(subject, "nir_"))
      return "No NIR contains these nodes. Call nir_sweep after the last pass.";
   if (release >= LINEAR_GLSL_RELEASE)
      return "No IR contains these nodes, and they last as long as their linear context. Free that "
             "once the IR has become NIR, or clone what is live into a new one.";
   return release ? "No IR contains these nodes. Free them when they are removed, or call "
                    "reparent_ir after the last pass."
                  : NULL;
}

static const char *
for_retained_ir(const struct subject *subject)
{
   return subject->blame->is_vulkan
             ? "Shader modules are kept after their pipelines are made. Call "
               "vkDestroyShaderModule once no more pipelines need them."
             : NULL;
}

static const char *
for_sparse_slab(const struct subject *subject)
{
   if (is_mostly(subject, "linear buffer"))
      return "These linear buffers are mostly empty. Start them small and grow them, and copy what "
             "is kept into one that fits.";
   return FORMAT(
      subject->context,
      "These gc slabs are mostly empty. Do both: start slabs small and grow them, and pack a "
      "shader once it is final. Either alone saves only a part.%s",
      subject->blame->is_vulkan ? " NIR that a pipeline keeps is smaller still if it is serialized."
                                : "");
}

static const char *
for_churn(const struct subject *subject)
{
   if (is_mostly(subject, CHURN_BY_GROWING))
      return "This code grows a block in small steps, and each step can copy all of it. Double its "
             "size instead, or reserve the room first.";
   return "This code frees each block before it allocates anything else. Keep one and reuse it, or "
          "put it on the stack.";
}

const char *
advice_for(const void *context, const struct report *report, const struct verdict *verdict)
{
   /* Each gives NULL where the rule's own advice fits. */
   static const struct {
      const char *(*advise)(const struct subject *subject);
      bool needs_mesa;
   } advisers[RULE_COUNT] = {
      [RULE_LEAK] = {for_leak, false},
      [RULE_DEAD_BUILTIN] = {for_dead_builtin, true},
      [RULE_UNUSED_BUILTIN] = {for_unused_builtin, true},
      [RULE_DEAD_IR] = {for_dead_ir, true},
      [RULE_RETAINED_IR] = {for_retained_ir, true},
      [RULE_SPARSE_SLAB] = {for_sparse_slab, false},
      [RULE_CHURN] = {for_churn, false},
   };
   enum rule_id id = rule_find(verdict->rule.name, strlen(verdict->rule.name));
   const char *advice = NULL;
   if (id < RULE_COUNT && advisers[id].advise &&
       (report->blame->is_mesa || !advisers[id].needs_mesa))
      advice =
         advisers[id].advise(&(struct subject){context, report->profile, report->blame, verdict});
   return advice ? advice : verdict->rule.advice;
}
