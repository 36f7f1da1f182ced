/* dead-builtin: a builtin variable that no IR contains or uses any more, and that is still
 * allocated. */
#include "recorder/rules/rule.h"

void
rule_dead_builtin(struct check *check)
{
   rule_needs_ir(check);
   struct object *object;
   for (size_t i = 0; (object = rule_suspect(check, i)); i++) {
      if (object->roles & IRMEM_BUILTIN && rule_is_dead(object) && rule_judges(check, object))
         rule_claim(check, object, SPARE_OTHER_OWNERS | SPARE_CONTAINED);
   }
}
