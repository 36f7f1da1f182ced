/* A compile allocates from its parse state, steals what is still in the IR at the end, and frees
 * the rest in one go. */
#include "ir.h"

#include <irmem/irmem.h>
#include <ralloc.h>
#include <string.h>

static void
declare_builtins(struct parse_state *state, void *owner)
{
   static const char *const inputs[] = {"gl_Vertex", "gl_Normal", "gl_Color", "gl_FogCoord"};
   static const char *const outputs[] = {"gl_Position", "gl_FrontColor"};

   for (size_t i = 0; i < sizeof(inputs) / sizeof(inputs[0]); i++)
      ir_declare(state, owner, inputs[i], true)->value = 1;
   for (size_t i = 0; i < sizeof(outputs) / sizeof(outputs[0]); i++)
      ir_declare(state, owner, outputs[i], true)->is_output = true;
}

static void
steal_expression(struct shader *shader, struct expression *expression)
{
   ralloc_steal(shader, expression);
   if (expression->operation) {
      steal_expression(shader, expression->left);
      steal_expression(shader, expression->right);
   }
}

static void
steal_live_ir(struct shader *shader)
{
   for (struct variable *variable = shader->variables; variable; variable = variable->next)
      ralloc_steal(shader, variable);
   for (struct assignment *statement = shader->first; statement; statement = statement->next) {
      ralloc_steal(shader, statement);
      steal_expression(shader, statement->value);
   }
}

/* A table that is kept must not point to variables that go with the parse state. */
static void
forget_locals(struct symbol_table *table)
{
   while (!table->symbols->variable->is_builtin)
      table->symbols = table->symbols->next;
}

struct shader *
example_compile(const char *source, unsigned faults)
{
   IRMEM_REGION("compile");
   struct shader *shader = ir_new_shader();
   struct parse_state *state = ir_new_parse_state(shader);

   state->at = source;
   state->shader = shader;
   state->statement_owner = faults & EXAMPLE_STATEMENTS_IN_SHADER ? (void *)shader : state;
   if (faults & EXAMPLE_BUILTINS_IN_SYMBOL_TABLE) {
      state->symbols = shader->symbols = ir_new_symbol_table(shader);
      declare_builtins(state, state->symbols);
   } else {
      state->symbols = ir_new_symbol_table(state);
      declare_builtins(state, state);
   }

   if (!parse_shader(state)) {
      ralloc_free(shader);
      return NULL;
   }
   eliminate_dead_code(shader, faults & EXAMPLE_KEEP_UNUSED_BUILTINS);
   steal_live_ir(shader);
   if (shader->symbols)
      forget_locals(shader->symbols);
   ralloc_free(state);
   return shader;
}

static double
evaluate(const struct expression *expression)
{
   if (!expression->operation)
      return expression->variable ? expression->variable->value : expression->number;

   double left = evaluate(expression->left), right = evaluate(expression->right);
   return expression->operation == '+' ? left + right : left * right;
}

double
example_run(struct shader *shader, const char *output)
{
   double result = 0;

   for (struct assignment *statement = shader->first; statement; statement = statement->next) {
      statement->target->value = evaluate(statement->value);
      if (!strcmp(statement->target->name, output))
         result = statement->target->value;
   }
   return result;
}
