/* symbol-table: a symbol table whose compile is over. */
#include "recorder/rules/rule.h"

void
rule_symbol_table(struct check *check)
{
   rule_needs_ir(check);
   struct object *object;
   for (size_t i = 0; (object = rule_suspect(check, i)); i++) {
      /* A table is known without reading the IR beside it. */
      enum owner_state state = graph_owner(check->graph, object)->state;
      if (object->roles & IRMEM_SYMTAB && (state == OWNER_AT_REST || state == OWNER_UNREADABLE))
         rule_claim(check, object, SPARE_OTHER_OWNERS | SPARE_CONTAINED);
   }
   if (rule_finding(check)->tally.count)
      rule_finding(check)->unchecked_reason = NULL;
}
