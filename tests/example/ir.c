/* All that irmem needs to know: a type for each kind of object, with its roles and its pointers. */
#include "ir.h"

#include <irmem/irmem.h>
#include <ralloc.h>

static void
trace_shader(const void *object, irmem_walk *walk)
{
   const struct shader *shader = object;

   for (const struct variable *variable = shader->variables; variable; variable = variable->next)
      irmem_ref(walk, IRMEM_CONTAINS, variable);
   for (const struct assignment *statement = shader->first; statement; statement = statement->next)
      irmem_ref(walk, IRMEM_CONTAINS, statement);
   irmem_ref(walk, IRMEM_HOLDS, shader->symbols);
}

static void
trace_variable(const void *object, irmem_walk *walk)
{
   irmem_ref(walk, IRMEM_NAME, ((const struct variable *)object)->name);
}

static void
trace_assignment(const void *object, irmem_walk *walk)
{
   const struct assignment *assignment = object;

   irmem_ref(walk, IRMEM_USES, assignment->target);
   irmem_ref(walk, IRMEM_CONTAINS, assignment->value);
}

static void
trace_expression(const void *object, irmem_walk *walk)
{
   const struct expression *expression = object;

   irmem_ref(walk, IRMEM_USES, expression->variable);
   irmem_ref(walk, IRMEM_CONTAINS, expression->left);
   irmem_ref(walk, IRMEM_CONTAINS, expression->right);
}

static void
trace_symbol_table(const void *object, irmem_walk *walk)
{
   const struct symbol_table *table = object;

   for (const struct symbol *symbol = table->symbols; symbol; symbol = symbol->next)
      irmem_ref(walk, IRMEM_HOLDS, symbol->variable);
}

static const irmem_type shader_type = {sizeof(irmem_type), "shader", IRMEM_IR_ROOT, trace_shader};
static const irmem_type variable_type = {sizeof(irmem_type), "variable",
                                         IRMEM_NODE | IRMEM_VARIABLE, trace_variable};
static const irmem_type assignment_type = {sizeof(irmem_type), "assignment", IRMEM_NODE,
                                           trace_assignment};
static const irmem_type expression_type = {sizeof(irmem_type), "expression", IRMEM_NODE,
                                           trace_expression};
static const irmem_type symbol_table_type = {sizeof(irmem_type), "symbol_table", IRMEM_SYMTAB,
                                             trace_symbol_table};
static const irmem_type parse_state_type = {sizeof(irmem_type), "parse_state", IRMEM_IN_FLIGHT,
                                            NULL};

static void *
tagged(void *object, const irmem_type *type)
{
   irmem_tag(object, type);
   return object;
}

struct shader *
ir_new_shader(void)
{
   return tagged(rzalloc(NULL, struct shader), &shader_type);
}

struct parse_state *
ir_new_parse_state(struct shader *shader)
{
   return tagged(rzalloc(shader, struct parse_state), &parse_state_type);
}

struct symbol_table *
ir_new_symbol_table(void *owner)
{
   return tagged(rzalloc(owner, struct symbol_table), &symbol_table_type);
}

struct expression *
ir_new_expression(void *owner)
{
   return tagged(rzalloc(owner, struct expression), &expression_type);
}

struct assignment *
ir_new_assignment(void *owner)
{
   return tagged(rzalloc(owner, struct assignment), &assignment_type);
}

struct variable *
ir_declare(struct parse_state *state, void *owner, const char *name, bool builtin)
{
   struct variable *variable = tagged(rzalloc(owner, struct variable), &variable_type);
   variable->name = ralloc_strdup(variable, name);
   variable->is_builtin = builtin;
   if (builtin)
      irmem_add_roles(variable, IRMEM_BUILTIN);
   variable->next = state->shader->variables;
   state->shader->variables = variable;

   struct symbol *symbol = ralloc(state->symbols, struct symbol);
   *symbol = (struct symbol){state->symbols->symbols, variable};
   state->symbols->symbols = symbol;
   return variable;
}
