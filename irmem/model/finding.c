#include "model/finding.h"

#include <string.h>

#include "model/memory.h"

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

void
finding_add_group(const void *context, struct finding *finding, const struct finding_group *group)
{
   *APPEND(context, finding->groups, finding->group_count) = *group;
   finding->status = FINDING_FOUND;
   finding->count += group->count;
   finding->bytes += group->bytes;
   finding->resident_bytes += group->resident_bytes;
}

bool
rule_is_about_ir(const char *rule)
{
   return strcmp(rule, "leak") != 0;
}

const char *
finding_status_name(enum finding_status status)
{
   static const char *const names[] = {"unchecked", "clean", "found"};
   return names[status];
}
