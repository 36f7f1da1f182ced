/* The sections of the text report. Each starts with a gap, or writes nothing if it has nothing. */
#ifndef IRMEM_REPORT_TEXT_SECTIONS_H
#define IRMEM_REPORT_TEXT_SECTIONS_H

#include <limits.h>

#include "report/sentences.h"
#include "report/text/table.h"
#include "report/tree.h"

/* For a `limit` on a table's rows. */
#define ALL_ROWS UINT_MAX

/* summary.c */
void write_summary(struct page *page, const struct report *report);

/* timeline.c */
void write_timeline(struct page *page, const struct report *report);

/* findings.c */
void write_advice(struct page *page, const struct report *report);
void write_finding_details(struct page *page, const struct report *report);
void write_suppressions(struct page *page, const struct report *report);
void write_unchecked(struct page *page, const struct report *report);

/* holdings.c: what is live. */
void write_types(struct page *page, const struct report *report);
void write_owners(struct page *page, const struct report *report);
void write_shaders(struct page *page, const struct report *report, unsigned limit);

/* code.c: which code allocated it. */
void write_functions(struct page *page, const struct report *report);
void write_passes(struct page *page, const struct report *report, unsigned limit);
void write_regions(struct page *page, const struct report *report);
void write_counters(struct page *page, const struct report *report);

/* tree.c */
void write_tree(struct page *page, const struct report *report, const struct tree_shape *shape);

/* changes.c */
void write_comparison(struct page *page, const struct report *report);
void write_changes(struct page *page, const struct report *report);

#endif
