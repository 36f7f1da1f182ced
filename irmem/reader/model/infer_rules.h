/* What a function's name suggests about the memory allocated under it.
 *
 * The knowledge is data: infer_rules.json, which is built in, and the user's files on top of it.
 * docs/massif.md describes the format.
 */
#ifndef IRMEM_READER_MODEL_INFER_RULES_H
#define IRMEM_READER_MODEL_INFER_RULES_H

#include <jansson.h>
#include <stdbool.h>

struct infer_rules;

/* Keeps the bytes under a function out of every finding. */
#define INFER_NO_FINDING "none"

/* The strings belong to the rules. NULL means "none". */
struct infer_meaning {
   bool allocator;      /* fold it away at the inner end of a stack */
   const char *type;    /* what it allocates */
   const char *calling; /* the type holds only where it calls this function */
   const char *pass;    /* its name without parameters, if it is a pass */
   const char *phase;   /* such as "compile" or "link" */
   const char *finding; /* the rule that bytes under it are charged to, or INFER_NO_FINDING */
};

/* The built-in rules, as a talloc child of `context`. */
struct infer_rules *infer_rules_new(const void *context);

/* Adds a user's file, whose entries win over earlier ones. Gives NULL, or what is wrong with it. */
const char *infer_rules_add(struct infer_rules *rules, json_t *file);

/* `function` is demangled, and may have a return type, parameters and a "[clone ...]" suffix. The
 * answer is remembered, so asking again costs one hash look-up. */
struct infer_meaning infer_function(struct infer_rules *rules, const char *function);

#endif
