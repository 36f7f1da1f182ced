/* One snapshot of a profile, summed up for the views and exports. */
#ifndef IRMEM_READER_VERDICT_REPORT_H
#define IRMEM_READER_VERDICT_REPORT_H

#include "reader/model/profile.h"

enum report_key {
   KEY_TYPE,
   KEY_SITE,
   KEY_OWNER,
   KEY_SHADER,
   KEY_PASS,
   KEY_REGION,
   KEY_THREAD,
   KEY_COMPILE,
   KEY_HOLDER,
   KEY_COUNT,
};

/* As --by spells them. */
extern const char *const report_key_names[KEY_COUNT];

struct report_options {
   const char *snapshot;       /* as for profile_find_snapshot(); NULL for the default */
   const char *focus, *ignore; /* extended regular expressions, or NULL */
   double threshold;           /* in percent; smaller entries fold into a remainder */
   bool threshold_given;       /* if not, tables and a tree's first level are shown whole */
   enum report_key keys[KEY_COUNT];
   unsigned key_count;
   struct suppressions *suppressions; /* or NULL */
   unsigned width;                    /* of the terminal */
   bool colour;
   bool whole;         /* the text report folds nothing that it need not */
   bool with_evidence; /* it has each finding's table even so */
   bool
      sought_debug_files; /* by --debug-dir or --debuginfod, so the report need not suggest them */
};

struct type_sum {
   const struct type *type;
   uint64_t count, bytes, name_bytes, total_bytes, abandoned_bytes;
};

struct report {
   const struct profile *profile;
   const struct snapshot *snapshot; /* an empty one if the run ended before its first */
   const struct snapshot *census; /* that one or, for the ledger's, the largest; it may be empty */
   const struct report_options *options;
   const struct report *base;           /* what --diff or --since compares it with, or NULL */
   const struct compile_diff *compiles; /* if the base is another run, and both have compiles */

   struct focus *focus; /* or NULL */
   struct row *rows;    /* the snapshot's that are in focus */
   uint32_t row_count;
   uint64_t bytes; /* their sum */

   /* Whether what the whole run allocated is known for them. The recorder sums that by stack, so a
    * focus on a type has none. */
   bool has_totals;

   /* Largest first, and "untyped" is always there. */
   struct type_sum *types;     /* of the rows in focus */
   struct type_sum *all_types; /* of the whole snapshot */
   uint32_t type_count, all_type_count;

   /* Of the whole census. An IR's variables are those outside the builtin function library. They
    * have no `type` if the run never had any, since nothing would then support a figure of zero. */
   struct type_sum variables[IR_COUNT];
   struct type_sum library_variables;
   uint64_t library_bytes;

   struct blame *blame;
   struct verdict
      *verdicts; /* one a rule, in the order to read them; the focus does not narrow them */
   uint32_t verdict_count;
   struct suppressed *suppressed; /* one for each entry of options->suppressions */
};

/* A talloc context. NULL, with a message, if the focus is no regular expression. The profile and
 * the options must outlive the report. */
struct report *report_create(const void *context, const struct profile *profile,
                             const struct snapshot *snapshot, const struct report_options *options,
                             char **error);

/* The same report with the rows and types of another snapshot. */
struct report *report_at(const void *context, const struct report *report,
                         const struct snapshot *snapshot);

/* Whether its base is an earlier moment of the same run. */
bool report_is_since(const struct report *report);

/* Whether it is of one compile that was looked at, so that its rows say what is abandoned. */
bool report_has_abandoned(const struct report *report);

/* Whether `bytes` is under a threshold that the user gave. */
bool report_folds(const struct report *report, uint64_t bytes);

/* A size, or a number of blocks where that is what the snapshot measures. */
const char *report_amount(const void *context, const struct report *report, uint64_t amount);

/* Sets the report's base. Gives NULL, or why the two cannot be compared. */
char *report_compare(struct report *report, const struct report *base);

#endif
