/* unused-builtin: a builtin variable that survived dead-code elimination although nothing uses it.
 */
#include "recorder/rules/rule.h"

void
rule_unused_builtin(struct check *check)
{
   rule_needs_ir(check);
   struct object *object;
   for (size_t i = 0; (object = rule_suspect(check, i)); i++) {
      if (object->roles & IRMEM_BUILTIN &&
          (object->marks & (OBJECT_CONTAINED | OBJECT_USED)) == OBJECT_CONTAINED &&
          rule_judges(check, object))
         rule_claim(check, object, SPARE_OTHER_OWNERS);
   }
}
