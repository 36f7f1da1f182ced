#include "reader/verdict/advice.h"

#include <stdlib.h>
#include <string.h>

#include "reader/model/names.h"
#include "reader/rules/fragmentation.h"
#include "reader/rules/run_rules.h"
#include "reader/verdict/held.h"

/* GLSL IR is in linear buffers from this release on, and reparent_ir is gone. */
#define LINEAR_GLSL_RELEASE 2503

struct advice_subject {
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
is_mostly(const struct advice_subject *subject, const char *word)
{
   const struct finding *finding = verdict_shown(subject->verdict);
   uint64_t bytes = 0;
   for (uint32_t i = 0; i < finding->group_count; i++)
      bytes +=
         group_mentions(subject->profile, &finding->groups[i], word) ? finding->groups[i].bytes : 0;
   return bytes > finding->bytes / 2;
}

static const struct holder *
main_holder(const struct advice_subject *subject)
{
   const struct finding_group *largest = held_largest(verdict_shown(subject->verdict));
   return &subject->profile->holders[largest ? largest->holder : 0];
}

/* "libfoo.so allocated these for load_font (game.c:24)", or NULL unless a library has. */
static const char *
describe_service(const struct advice_subject *subject)
{
   const struct finding_group *largest = held_largest(verdict_shown(subject->verdict));
   struct call_trace *trace = trace_create(subject->context);
   uint32_t module = 0;

   trace_read(trace, subject->profile, largest ? largest->stack : 0);
   if (!largest || blame_stack(subject->blame, trace, &module) != PARTY_LIBRARY)
      return NULL;
   const struct step *caller = blame_application_frame(subject->blame, trace);
   return FORMAT(subject->context, "%s allocated them%s%s",
                 path_base(subject->profile->modules[module].path), caller ? " for " : "",
                 caller ? step_phrase(subject->context, caller) : "");
}

static const char *
for_leak(const struct advice_subject *subject)
{
   if (main_holder(subject)->class == HELD_BY_OBJECTS)
      return FORMAT(subject->context,
                    "The application has lost its handles to these. Destroy each %s first.",
                    main_holder(subject)->name);
   if (subject->verdict->party == PARTY_LIBRARY && describe_service(subject))
      return FORMAT(subject->context,
                    "Nothing points to these at exit. %s. If it returned them, its caller is to "
                    "free them; if not, report them there and suppress them.",
                    describe_service(subject));
   return subject->verdict->party == PARTY_COMPILER ? NULL
                                                    : "Nothing points to these at exit. Free them.";
}

static const char *
for_growth(const struct advice_subject *subject)
{
   const struct holder *holder = main_holder(subject);

   if (!strcmp(holder->name, "VkPipelineCache"))
      return "The application's own VkPipelineCache keeps all that is compiled. Save it with "
             "vkGetPipelineCacheData and destroy it when loading is over, or pass none.";
   if (holder->class == HELD_BY_OBJECTS)
      return FORMAT(subject->context,
                    "The application's own %s keeps filling. Free what is allocated from it, or "
                    "call vkReset%s.",
                    holder->name, holder->name + strspn(holder->name, "Vk"));
   if (subject->verdict->party == PARTY_APPLICATION && describe_service(subject))
      return FORMAT(subject->context,
                    "The application keeps ever more of these, and is to free them. %s.",
                    describe_service(subject));
   return NULL;
}

static const char *
for_forgotten_object(const struct advice_subject *subject)
{
   if (is_mostly(subject, "last used in frame"))
      return "The application no longer uses these, and keeps making more. Delete each when it is "
             "replaced.";
   if (is_mostly(subject, "from the same sources"))
      return "Each of these is a copy of another. Share one, or delete the old one when it is made "
             "again.";
   return NULL;
}

static const char *
for_dead_builtin(const struct advice_subject *subject)
{
   if (is_mostly(subject, "nir_"))
      return "These builtin variables left the NIR and were never freed. Call nir_sweep after the "
             "pass that removes them.";
   return "These builtin variables left the IR and were never freed. Allocate them under the parse "
          "state, not under what holds them now, so that they go when the compile ends.";
}

static const char *
for_unused_builtin(const struct advice_subject *subject)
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
for_dead_ir(const struct advice_subject *subject)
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
for_retained_ir(const struct advice_subject *subject)
{
   return subject->blame->is_vulkan
             ? "Shader modules are kept after their pipelines are made. Call "
               "vkDestroyShaderModule once no more pipelines need them."
             : NULL;
}

static const char *
for_sparse_slab(const struct advice_subject *subject)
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
for_churn(const struct advice_subject *subject)
{
   if (is_mostly(subject, CHURN_BY_GROWING))
      return "This code grows a block in small steps, and each step can copy all of it. Double its "
             "size instead, or reserve the room first.";
   return "This code frees each block before it allocates anything else. Keep one and reuse it, or "
          "put it on the stack.";
}

static const char *
for_fragmentation(const struct advice_subject *subject)
{
   return fragmentation_advice(subject->context, subject->profile);
}

const char *
advice_for(const void *context, const struct report *report, const struct verdict *verdict)
{
   /* Each gives NULL where the rule's own advice fits. */
   static const struct {
      const char *(*advise)(const struct advice_subject *subject);
      bool needs_mesa;
   } advisers[RULE_COUNT] = {
      [RULE_LEAK] = {for_leak, false},
      [RULE_GROWTH] = {for_growth, false},
      [RULE_FORGOTTEN_OBJECT] = {for_forgotten_object, false},
      [RULE_DEAD_BUILTIN] = {for_dead_builtin, true},
      [RULE_UNUSED_BUILTIN] = {for_unused_builtin, true},
      [RULE_DEAD_IR] = {for_dead_ir, true},
      [RULE_RETAINED_IR] = {for_retained_ir, true},
      [RULE_SPARSE_SLAB] = {for_sparse_slab, false},
      [RULE_CHURN] = {for_churn, false},
      [RULE_FRAGMENTATION] = {for_fragmentation, false},
   };
   enum rule_id id = rule_find(verdict->rule.name, strlen(verdict->rule.name));
   const char *advice = NULL;
   if (id < RULE_COUNT && advisers[id].advise &&
       (report->blame->is_mesa || !advisers[id].needs_mesa))
      advice = advisers[id].advise(
         &(struct advice_subject){context, report->profile, report->blame, verdict});
   return advice ? advice : verdict->rule.advice;
}
