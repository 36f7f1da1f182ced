#include "report/rule.h"

#include <string.h>

#include "model/memory.h"

const struct rule rule_table[] = {
   {"leak", SEVERITY_ERROR, FIXER_ALLOCATING_CODE, "block",
    "Nothing points to these at exit. Free them, or give them a ralloc parent that is freed."},
   {"dead-builtin", SEVERITY_ERROR, FIXER_COMPILER, "builtin",
    "These builtin variables left the IR and were never freed. Allocate them under the parse "
    "state, not under what holds them now, so that they go when the compile ends."},
   {"unused-builtin", SEVERITY_WARNING, FIXER_COMPILER, "builtin",
    "Nothing uses these builtin variables. Remove them from the IR and the symbol table when the "
    "compile ends, or declare them on first use."},
   {"dead-ir", SEVERITY_WARNING, FIXER_COMPILER, "node",
    "No IR contains these nodes. Free them when they are removed, or sweep after the last pass "
    "(reparent_ir, nir_sweep)."},
   {"symbol-table", SEVERITY_WARNING, FIXER_COMPILER, "table",
    "These symbol tables outlive their compile. Free them when it ends, and let the linker look "
    "its symbols up in the IR."},
   {"duplicate-ir", SEVERITY_ADVICE, FIXER_COMPILER, "clone",
    "A program stage keeps several copies of its NIR. Clone on first use, share one copy, or keep "
    "the spare ones serialized."},
   {"retained-ir", SEVERITY_ADVICE, FIXER_APPLICATION, "shader",
    "Shaders keep their IR after their program is linked. Call glDetachShader and glDeleteShader "
    "after glLinkProgram."},
   {"sparse-slab", SEVERITY_ADVICE, FIXER_COMPILER, "slab",
    "These gc slabs and linear buffers are mostly empty. Start them small and grow them, or pack "
    "a shader once it is final."},
   {0},
};

const struct rule *
rule_named(const char *name)
{
   for (const struct rule *rule = rule_table; rule->name; rule++) {
      if (!strcmp(rule->name, name))
         return rule;
   }
   return NULL;
}

const char *
rule_names(const void *context)
{
   const char *names = rule_table[0].name;
   for (const struct rule *rule = rule_table + 1; rule->name; rule++)
      names = FORMAT(context, "%s, %s", names, rule->name);
   return names;
}

const char *
severity_name(enum severity severity)
{
   static const char *const names[] = {"error", "warning", "advice"};
   return names[severity];
}
