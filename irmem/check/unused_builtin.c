/* unused-builtin: a builtin variable that survived dead-code elimination although nothing uses it.
 * This, and not dead-builtin, was the bulk of Mesa's waste in 2014. */
#include "check/rule.h"

#include "census/fetch.h"

void
rule_unused_builtin(struct check *check)
{
   rule_needs_ir(check);
   graph_foreach(check->graph, object) {
      if (fetch_ahead(check->graph, object)->roles & IRMEM_BUILTIN)
         fetch_contents(fetch_ahead(check->graph, object));
      if (object->roles & IRMEM_BUILTIN &&
          (object->marks & (OBJECT_CONTAINED | OBJECT_USED)) == OBJECT_CONTAINED &&
          rule_judges(check, object))
         rule_claim(check, object, SPARE_OTHER_OWNERS);
   }
}
