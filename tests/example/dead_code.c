/* Takes what no output depends on out of the IR. As in Mesa, that frees nothing by itself. */
#include "ir.h"

#include <irmem/irmem.h>

static void
mark_needed(const struct expression *expression)
{
   if (expression->variable)
      expression->variable->is_needed = true;
   if (expression->operation) {
      mark_needed(expression->left);
      mark_needed(expression->right);
   }
}

void
eliminate_dead_code(struct shader *shader, bool keep_builtins)
{
   IRMEM_REGION("dead code");

   for (struct assignment *statement = shader->last; statement; statement = statement->previous) {
      if (statement->target->is_output || statement->target->is_needed) {
         statement->target->is_needed = true;
         mark_needed(statement->value);
      } else {
         *(statement->previous ? &statement->previous->next : &shader->first) = statement->next;
         *(statement->next ? &statement->next->previous : &shader->last) = statement->previous;
         IRMEM_COUNT("dead assignments", 1);
      }
   }

   for (struct variable **link = &shader->variables; *link;) {
      if ((*link)->is_needed || (keep_builtins && (*link)->is_builtin))
         link = &(*link)->next;
      else
         *link = (*link)->next;
   }
}
