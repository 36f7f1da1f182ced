#include "reader/model/finding.h"

#include <string.h>

#include "reader/model/memory.h"

struct finding *
findings_find(const struct findings *findings, const char *rule)
{
   for (uint32_t i = 0; i < findings->count; i++) {
      if (!strcmp(findings->items[i].rule, rule))
         return &findings->items[i];
   }
   return NULL;
}

struct finding *
findings_add(const void *context, struct findings *findings, const char *rule)
{
   struct finding *finding = findings_find(findings, rule);
   if (!finding) {
      finding = APPEND(context, findings->items, findings->count);
      finding->rule = rule;
   }
   return finding;
}

const char *
finding_status_name(enum finding_status status)
{
   static const char *const names[] = {"unchecked", "clean", "found"};
   return names[status];
}

const char *
severity_name(enum rule_severity severity)
{
   static const char *const names[] = {"error", "warning", "advice"};
   return names[severity];
}

struct rule_traits
rule_traits_by_name(const char *name)
{
   enum rule_id rule = rule_find(name, strlen(name));
   if (rule < RULE_COUNT)
      return *rule_traits(rule);
   return (struct rule_traits){
      .name = name,
      .severity = SEVERITY_WARNING,
      .noun = "object",
      .advice = "This irmem-report does not know the rule; a newer one may.",
   };
}

bool
rule_name_is_about_ir(const char *name)
{
   const struct rule_traits rule = rule_traits_by_name(name);
   return rule_is_about_ir(&rule);
}

char *
rule_check_name(const void *context, const char *name)
{
   if (rule_find(name, strlen(name)) < RULE_COUNT)
      return NULL;
   char *message = FORMAT(context, "unknown rule '%s'; the rules are", name);
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++)
      message = FORMAT(context, "%s%s %s", message, rule ? "," : "", rule_traits(rule)->name);
   return message;
}
