/* What a function's name suggests about the memory allocated under it.
 *
 * The knowledge is data: model/rules.json, which is built in, and the user's files on top of it.
 * docs/massif.md describes the format. All of it is a guess, and reports mark it `inferred`.
 */
#ifndef IRMEM_MODEL_INFER_H
#define IRMEM_MODEL_INFER_H

#include <stdbool.h>

struct infer_rules;

/* The strings belong to the rules, or to the name that was asked about. NULL means "none". */
struct infer_meaning {
   bool allocator;      /* fold it away at the inner end of a stack */
   bool walker;         /* it runs passes or serves them, and is never one itself */
   const char *type;    /* what it allocates, when it is the innermost frame after folding */
   const char *pass;    /* the pass that it is, by its name without parameters */
   const char *phase;   /* "compile" or "link", for a function that encloses one */
   const char *finding; /* the rule that bytes under it are charged to */
};

/* The built-in rules, as a talloc child of `ctx`. */
struct infer_rules *infer_rules_new(void *ctx);

/* Adds a user's file, whose entries win over earlier ones. On failure, returns false and sets
 * `*error` to a message with the file and the cause, which belongs to the rules.
 */
bool infer_rules_add_file(struct infer_rules *rules, const char *path, const char **error);

/* `function` is demangled, and may have parameters and a "[clone ...]" suffix. The answer belongs
 * to the rules and is remembered, so asking again costs one hash look-up. Never NULL.
 */
const struct infer_meaning *infer_function(struct infer_rules *rules, const char *function);

#endif
