/* shader = { name "=" sum ";" }    sum = product { "+" product }    product = term { "*" term } */
#include "ir.h"

#include <ctype.h>
#include <irmem/irmem.h>
#include <ralloc.h>
#include <stdlib.h>
#include <string.h>

static char
next_character(struct parse_state *state)
{
   while (isspace((unsigned char)*state->at))
      state->at++;
   return *state->at;
}

static bool
accept(struct parse_state *state, char expected)
{
   bool found = next_character(state) == expected;
   state->at += found;
   return found;
}

/* A name that is not yet known declares a variable. */
static struct variable *
parse_variable(struct parse_state *state)
{
   if (!isalpha((unsigned char)next_character(state)))
      return NULL;
   size_t length = strcspn(state->at, " \t\n=+*;");
   const char *name = ralloc_strndup(state, state->at, length);
   state->at += length;

   for (const struct symbol *symbol = state->symbols->symbols; symbol; symbol = symbol->next) {
      if (!strcmp(symbol->variable->name, name))
         return symbol->variable;
   }
   return ir_declare(state, state->statement_owner, name, false);
}

static struct expression *
parse_term(struct parse_state *state)
{
   struct expression *term = ir_new_expression(state->statement_owner);

   if (isdigit((unsigned char)next_character(state))) {
      char *end;
      term->number = strtod(state->at, &end);
      state->at = end;
      return term;
   }
   term->variable = parse_variable(state);
   return term->variable ? term : NULL;
}

static struct expression *
parse_chain(struct parse_state *state, char operation)
{
   struct expression *left = NULL;

   do {
      struct expression *right = operation == '+' ? parse_chain(state, '*') : parse_term(state);
      if (left && right) {
         struct expression *both = ir_new_expression(state->statement_owner);
         *both = (struct expression){.operation = operation, .left = left, .right = right};
         right = both;
      }
      left = right;
   } while (left && accept(state, operation));
   return left;
}

bool
parse_shader(struct parse_state *state)
{
   IRMEM_REGION("parse");
   struct shader *shader = state->shader;

   while (next_character(state)) {
      struct assignment *statement = ir_new_assignment(state->statement_owner);
      statement->target = parse_variable(state);
      if (!statement->target || !accept(state, '='))
         return false;
      statement->value = parse_chain(state, '+');
      if (!statement->value || !accept(state, ';'))
         return false;

      statement->previous = shader->last;
      *(shader->last ? &shader->last->next : &shader->first) = statement;
      shader->last = statement;
   }
   return true;
}
