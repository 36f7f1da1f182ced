/* dead-ir: any other node that no IR contains or uses, and that is still allocated. */
#include "recorder/rules/rule.h"

void
rule_dead_ir(struct check *check)
{
   rule_needs_ir(check);
   struct object *object;
   for (size_t i = 0; (object = rule_suspect(check, i)); i++) {
      if (object->roles & (IRMEM_NODE | IRMEM_VARIABLE) && rule_is_dead(object) &&
          rule_judges(check, object))
         rule_claim(check, object, SPARE_OTHER_OWNERS | SPARE_NODES);
   }
}
