/* What each rule means to a reader. The recorder reports only names and figures. */
#ifndef IRMEM_REPORT_RULE_H
#define IRMEM_REPORT_RULE_H

#include <stdbool.h>

enum severity {
   SEVERITY_ERROR,
   SEVERITY_WARNING,
   SEVERITY_ADVICE,
};

enum fixer {
   FIXER_COMPILER,
   FIXER_APPLICATION,
   FIXER_ALLOCATING_CODE, /* whichever of the two allocated the memory */
};

struct rule {
   const char *name;
   enum severity severity;
   enum fixer fixer;
   const char *noun;   /* for one of what it counts */
   const char *advice; /* a sentence on what to change */
};

/* Ends with an entry that has no name. */
extern const struct rule rule_table[];

/* NULL for a rule that this version does not know. */
const struct rule *rule_named(const char *name);

/* "leak, dead-builtin, ..." */
const char *rule_names(const void *context);

const char *severity_name(enum severity severity);

#endif
