/* One snapshot of a profile, summed up for the views and exports. */
#ifndef IRMEM_REPORT_REPORT_H
#define IRMEM_REPORT_REPORT_H

#include <regex.h>

#include "model/profile.h"

enum report_key {
   KEY_TYPE,
   KEY_SITE,
   KEY_OWNER,
   KEY_SHADER,
   KEY_PASS,
   KEY_REGION,
   KEY_COUNT,
};

struct report_options {
   const char *snapshot; /* as for profile_find_snapshot() */
   const char *focus;    /* a regular expression, or NULL */
   double threshold;     /* in percent; smaller entries fold into a remainder */
   enum report_key keys[KEY_COUNT];
   unsigned key_count;
   struct suppressions *suppressions; /* or NULL */
   unsigned width;                    /* of the terminal */
   bool colour;
};

struct type_sum {
   const struct type *type;
   uint64_t count, bytes, name_bytes, total_bytes;
};

struct report {
   const struct profile *profile;
   const struct snapshot *snapshot;
   const struct report_options *options;
   const struct report *base; /* what --diff compares it with, or NULL */

   struct row *rows; /* the snapshot's that are in focus */
   uint32_t row_count;
   uint64_t bytes; /* their sum */

   struct type_sum *types; /* of those rows, largest first; "untyped" is always there */
   uint32_t type_count;

   struct verdict *verdicts; /* one a rule, largest saving first */
   uint32_t verdict_count;
};

#endif
