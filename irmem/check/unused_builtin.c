/* unused-builtin: a builtin variable that survived dead-code elimination although nothing uses it.
 * This, and not dead-builtin, was the bulk of Mesa's waste in 2014. */
#include "check/rule.h"

void
rule_unused_builtin(struct check *check)
{
   rule_needs_ir(check);
   struct object *object;
   for (size_t i = 0; (object = rule_suspect(check, SUSPECT_UNUSED_BUILTIN, i)); i++) {
      if (rule_judges(check, object))
         rule_claim(check, object, SPARE_OTHER_OWNERS);
   }
}
