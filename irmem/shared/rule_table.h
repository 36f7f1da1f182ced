/* The one list of rules, for the recorder that runs them and the reader that explains them. To add
 * a rule, write its function in a file of recorder/rules/ or of the reader, and list it here. */
#ifndef IRMEM_SHARED_RULE_TABLE_H
#define IRMEM_SHARED_RULE_TABLE_H

#include <stdbool.h>
#include <string.h>

enum rule_severity {
   SEVERITY_ERROR, /* fails a bare --check */
   SEVERITY_WARNING,
   SEVERITY_ADVICE,
};

/* Whose code has to change. */
enum rule_fixer {
   FIXER_COMPILER,
   FIXER_APPLICATION,
   FIXER_ALLOCATING_CODE, /* whichever of the two allocated the memory */
};

/* What a fix gains. Bytes of different kinds do not add up. */
enum rule_saving {
   SAVES_LASTING_HEAP,
   SAVES_PEAK,
   SAVES_TIME,
   SAVES_RESIDENT, /* memory outside the live heap */
};

/* Where a rule is judged. */
enum rule_scope {
   SCOPE_CENSUS,  /* in each snapshot */
   SCOPE_COMPILE, /* in each snapshot, and after each compile: the run has the sum of the compiles
                   */
   SCOPE_EXIT,    /* in the snapshot at exit, if all of the heap was recorded */
   SCOPE_RUN,     /* by the recorder, for the run alone */
   SCOPE_READER,  /* by irmem-report, from the profile's figures */
};

/* Which function of a block's stack a finding names. */
enum rule_blame {
   BLAME_ALLOCATOR, /* the one that allocated it */
   BLAME_SLAB,      /* the same, but an object in a slab or buffer may have only that one's stack */
   BLAME_COPIER,    /* the same, but within a copy of some IR, the one that asked for the copy */
   BLAME_COPIES,    /* the same, where all that is found is copies */
   BLAME_API_CALL,  /* the application's function that called the API */
};

struct rule_traits {
   const char *name;    /* in profiles, budgets and --check */
   const char *noun;    /* for one of what it counts */
   const char *summary; /* what it finds, in at most 56 columns */
   const char *advice;  /* sentences on what to change */
   enum rule_severity severity;
   enum rule_fixer fixer;
   enum rule_saving saves;
   enum rule_scope scope;
   enum rule_blame blame;
};

/* Whether the rule has nothing to judge in a process without IR. */
static inline bool
rule_is_about_ir(const struct rule_traits *rule)
{
   return rule->fixer != FIXER_ALLOCATING_CODE;
}

/* Whether no snapshot has the rule. */
static inline bool
rule_is_of_run(const struct rule_traits *rule)
{
   return rule->scope >= SCOPE_RUN;
}

/* Whether the recorder writes the rule among the run's findings, or else among a snapshot's. */
static inline bool
rule_is_in_record(const struct rule_traits *rule, bool is_of_run)
{
   return is_of_run ? rule->scope == SCOPE_COMPILE || rule->scope == SCOPE_RUN
                    : !rule_is_of_run(rule);
}

/* X(its enum rule_id, its function, its traits...), in the order in which the rules claim bytes. */
/* clang-format off */
#define RULE_TABLE(X)                                                                              \
   X(RULE_LEAK, rule_leak, .name = "leak", .noun = "block",                                        \
     .severity = SEVERITY_ERROR, .fixer = FIXER_ALLOCATING_CODE,                                   \
     .scope = SCOPE_EXIT, .blame = BLAME_COPIER,                                                   \
     .summary = "blocks that nothing points to at exit",                                           \
     .advice = "Nothing points to these at exit. Free them, or give them a ralloc parent that is " \
               "freed.")                                                                           \
   X(RULE_GROWTH, rule_growth, .name = "growth", .noun = "block",                                  \
     .severity = SEVERITY_WARNING, .fixer = FIXER_ALLOCATING_CODE,                                 \
     .scope = SCOPE_RUN, .blame = BLAME_COPIER,                                                    \
     .summary = "memory that rises with each compile, context or frame",                           \
     .advice = "This memory outlives the work that it was made for, and keeps rising. Free it "    \
               "with the shader or frame that it serves, or give the cache a limit.")              \
   X(RULE_DEAD_BUILTIN, rule_dead_builtin, .name = "dead-builtin", .noun = "builtin",              \
     .severity = SEVERITY_ERROR, .fixer = FIXER_COMPILER,                                          \
     .scope = SCOPE_COMPILE,                                                                       \
     .summary = "builtin variables that no IR contains any more",                                  \
     .advice = "These builtin variables left the IR and were never freed. Free them when they "    \
               "are removed, or allocate them under something that goes when the compile ends.")   \
   X(RULE_UNUSED_BUILTIN, rule_unused_builtin, .name = "unused-builtin", .noun = "builtin",        \
     .severity = SEVERITY_WARNING, .fixer = FIXER_COMPILER,                                        \
     .scope = SCOPE_COMPILE,                                                                       \
     .summary = "builtin variables in the IR that nothing uses",                                   \
     .advice = "Nothing uses these builtin variables. Remove them from the IR when the compile "   \
               "ends, or declare them on first use.")                                              \
   X(RULE_DEAD_IR, rule_dead_ir, .name = "dead-ir", .noun = "node",                                \
     .severity = SEVERITY_WARNING, .fixer = FIXER_COMPILER,                                        \
     .scope = SCOPE_COMPILE, .blame = BLAME_SLAB,                                                  \
     .summary = "other nodes that no IR contains",                                                 \
     .advice = "No IR contains these nodes. Free them when they are removed, or sweep after the "  \
               "last pass.")                                                                       \
   X(RULE_SYMBOL_TABLE, rule_symbol_table, .name = "symbol-table", .noun = "table",                \
     .severity = SEVERITY_WARNING, .fixer = FIXER_COMPILER,                                        \
     .scope = SCOPE_COMPILE,                                                                       \
     .summary = "symbol tables that outlive their compile",                                        \
     .advice = "These symbol tables outlive their compile. Free them when it ends, and let the "   \
               "linker look its symbols up in the IR.")                                            \
   X(RULE_ABANDONED, rule_abandoned, .name = "abandoned", .noun = "block",                         \
     .severity = SEVERITY_WARNING, .fixer = FIXER_ALLOCATING_CODE,                                 \
     .scope = SCOPE_CENSUS,                                                                        \
     .summary = "blocks that nothing but their ralloc parent holds",                               \
     .advice = "Nothing but their ralloc parent holds these. Free them when they are replaced, "   \
               "or allocate them under a context that the pass frees.")                            \
   X(RULE_DUPLICATE_IR, rule_duplicate_ir, .name = "duplicate-ir", .noun = "clone",                \
     .severity = SEVERITY_ADVICE, .fixer = FIXER_COMPILER,                                         \
     .scope = SCOPE_COMPILE, .blame = BLAME_COPIES,                                                \
     .summary = "spare copies of a program stage's NIR",                                           \
     .advice = "A program stage keeps several copies of its NIR. Clone on first use, share one "   \
               "copy, or keep the spare ones serialized.")                                         \
   X(RULE_RETAINED_IR, rule_retained_ir, .name = "retained-ir", .noun = "shader",                  \
     .severity = SEVERITY_ADVICE, .fixer = FIXER_APPLICATION,                                      \
     .scope = SCOPE_COMPILE,                                                                       \
     .summary = "shaders that keep their IR after linking",                                        \
     .advice = "Shaders keep their IR after their program is linked. Call glDetachShader and "     \
               "glDeleteShader after glLinkProgram.")                                              \
   X(RULE_SPARSE_SLAB, rule_sparse_slab, .name = "sparse-slab", .noun = "slab",                    \
     .severity = SEVERITY_ADVICE, .fixer = FIXER_COMPILER,                                         \
     .scope = SCOPE_COMPILE, .blame = BLAME_COPIER,                                                \
     .summary = "gc slabs and linear buffers that are mostly empty",                               \
     .advice = "These gc slabs and linear buffers are mostly empty. Start them small and grow "    \
               "them, and pack a shader once it is final.")                                        \
   X(RULE_FORGOTTEN_OBJECT, rule_outside_census, .name = "forgotten-object", .noun = "object",     \
     .severity = SEVERITY_WARNING, .fixer = FIXER_APPLICATION,                                     \
     .scope = SCOPE_RUN, .blame = BLAME_API_CALL,                                                  \
     .summary = "API objects that the application should have deleted",                            \
     .advice = "The application never deleted these, and has no more use for them. Delete each "   \
               "when it is replaced, when it fails to build, and before its context or device.")   \
   X(RULE_UNTOUCHED, rule_untouched, .name = "untouched", .noun = "block",                         \
     .severity = SEVERITY_ADVICE, .fixer = FIXER_ALLOCATING_CODE,                                  \
     .scope = SCOPE_RUN,                                                                           \
     .summary = "blocks of which half or more stays zero",                                         \
     .advice = "Half or more of each of these blocks stays zero. Size it by need, or "             \
               "allocate that part on first use.")                                                 \
   X(RULE_BLOW_UP, rule_outside_census, .name = "blow-up", .noun = "compile",                      \
     .severity = SEVERITY_WARNING, .fixer = FIXER_COMPILER, .saves = SAVES_PEAK,                   \
     .scope = SCOPE_READER, .blame = BLAME_COPIER,                                                 \
     .summary = "compiles that peak far above the usual one",                                      \
     .advice = "These compiles need far more than the usual one. "                                 \
               "Free as the pass goes, or bound what it builds for a large shader.")               \
   X(RULE_FRAGMENTATION, rule_outside_census, .name = "fragmentation", .noun = "hole",             \
     .severity = SEVERITY_ADVICE, .fixer = FIXER_ALLOCATING_CODE, .saves = SAVES_RESIDENT,         \
     .scope = SCOPE_READER,                                                                        \
     .summary = "resident pages that malloc holds free",                                           \
     .advice = "malloc holds these pages free. Call malloc_trim after loading.")                   \
   X(RULE_CHURN, rule_outside_census, .name = "churn", .noun = "allocation",                       \
     .severity = SEVERITY_ADVICE, .fixer = FIXER_ALLOCATING_CODE, .saves = SAVES_TIME,             \
     .scope = SCOPE_READER,                                                                        \
     .summary = "code that allocates far more than it ever holds",                                 \
     .advice = "This code allocates far more than it ever holds. Grow a buffer by doubling, and "  \
               "reuse one that is freed at once.")
/* clang-format on */

#define RULE_ID(id, ...) id,
enum rule_id {
   RULE_TABLE(RULE_ID) RULE_COUNT
};

/* Each file that calls this has its own copy of the table, so compare ids and not pointers. */
static inline const struct rule_traits *
rule_traits(enum rule_id rule)
{
#define RULE_TRAITS(id, function, ...) [id] = {__VA_ARGS__},
   static const struct rule_traits table[RULE_COUNT] = {RULE_TABLE(RULE_TRAITS)};
   return &table[rule];
}

/* The rule whose name is these `length` bytes, or RULE_COUNT if there is none. */
static inline enum rule_id
rule_find(const char *name, size_t length)
{
   enum rule_id rule = 0;
   while (rule < RULE_COUNT &&
          (strncmp(rule_traits(rule)->name, name, length) != 0 || rule_traits(rule)->name[length]))
      rule++;
   return rule;
}

#endif
