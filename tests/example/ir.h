/* The example compiler's IR, symbol table and passes. */
#ifndef EXAMPLE_IR_H
#define EXAMPLE_IR_H

#include "compiler.h"

#include <stdbool.h>

struct variable {
   struct variable *next;
   char *name;
   bool is_builtin, is_output, is_needed;
   double value;
};

/* A number, a variable, or a sum or product of two expressions. */
struct expression {
   char operation;
   double number;
   struct variable *variable;
   struct expression *left, *right;
};

struct assignment {
   struct assignment *next, *previous;
   struct variable *target;
   struct expression *value;
};

struct symbol {
   struct symbol *next;
   struct variable *variable;
};

struct symbol_table {
   struct symbol *symbols;
};

struct shader {
   struct variable *variables;
   struct assignment *first, *last;
   struct symbol_table *symbols; /* NULL unless it is kept */
};

struct parse_state {
   const char *at;
   struct shader *shader;
   struct symbol_table *symbols;
   void *statement_owner;
};

/* Each of these allocates a zero-filled object and tells irmem what it is. */
struct shader *ir_new_shader(void);
struct parse_state *ir_new_parse_state(struct shader *shader);
struct symbol_table *ir_new_symbol_table(void *owner);
struct expression *ir_new_expression(void *owner);
struct assignment *ir_new_assignment(void *owner);

/* Adds a variable to the shader and the symbol table. */
struct variable *ir_declare(struct parse_state *state, void *owner, const char *name, bool builtin);

bool parse_shader(struct parse_state *state);
void eliminate_dead_code(struct shader *shader, bool keep_builtins);

#endif
