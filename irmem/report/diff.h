/* What changed between a report and its base. Entries are matched by name. */
#ifndef IRMEM_REPORT_DIFF_H
#define IRMEM_REPORT_DIFF_H

#include "report/report.h"

enum diff_kind {
   DIFF_TYPE,
   DIFF_SITE, /* by allocating function */
   DIFF_SHADER,
   DIFF_PASS,
   DIFF_FINDING,
   DIFF_KIND_COUNT,
};

enum {
   BEFORE,
   AFTER
};

struct change {
   const char *name;
   uint64_t bytes[2], count[2]; /* by BEFORE and AFTER; a pass's count is of allocations */
   uint64_t peak_bytes[2];      /* of a pass */
   bool unchecked[2];           /* a rule that was not judged, whose figures mean nothing */
};

struct changes {
   struct change *items; /* the largest change first */
   uint32_t count;
};

/* Entries that are the same in both are left out, except for findings. */
struct changes diff_changes(const void *context, const struct report *report, enum diff_kind kind);

/* Massif files have bytes only. */
bool diff_has_counts(const struct report *report);

/* NULL if the two can be compared, or else why not. */
char *diff_refusal(const void *context, const struct report *report, const struct report *base);

#endif
