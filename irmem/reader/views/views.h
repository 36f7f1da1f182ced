/* The views. Each puts its figures into the document's JSON, and makes its tables from those
 * records. document.c lists them. */
#ifndef IRMEM_READER_VIEWS_VIEWS_H
#define IRMEM_READER_VIEWS_VIEWS_H

#include "reader/model/json_put.h"
#include "reader/verdict/verdict.h"
#include "reader/views/document.h"

/* summary.c */
void view_summary(struct document *document);

/* "Focus on 'a', without 'b'", for a report that has a focus. */
const char *focus_phrase(const void *context, const struct report *report);

/* "IR MEM: variable usage / name / total: ...", or NULL if the run had no such variables. */
const char *variables_line(const void *context, const struct report *report, size_t ir);

/* "98 of 120 shaders" or "2 shaders, of an unknown number": those that were judged. */
const char *coverage_phrase(const void *context, const struct profile *profile);

/* run.c: the same as JSON. */
void put_run(json_t *object, const struct report *report);
void put_moment(json_t *object, const struct snapshot *snapshot);

/* peak.c, timeline.c and process.c */
void view_peak(struct document *document);
void view_timeline(struct document *document);
void view_process(struct document *document);

/* peak_compiles.c. The first lists those that were under way at the run's peak, the largest share
 * first, and then NULL. */
const struct compile **compiles_at_run_peak(const void *context, const struct profile *profile);
void say_overlapping_compiles(struct document *document);
void say_usual_compile(struct document *document);

/* For a sample of a 32-bit process: "3,100 MB of the 4 GiB (72.2%) were in use, ...". */
const char *address_space_phrase(const void *context, const struct process_moment *moment);
void put_process_moment(json_t *object, const struct process_moment *moment);

/* failures.c */
void view_failed_allocations(struct document *document);

/* A sentence on the process's size, or NULL if that is not known. */
const char *process_sentence(const void *context, const struct report *report);

/* comparison.c and changes.c, which do nothing without a base. */
void view_comparison(struct document *document);
void view_run_changes(struct document *document);
void view_commit(struct document *document);
void view_changes(struct document *document);

/* Whether figures of the whole run can be compared: neither run was cut short. */
bool runs_are_whole(const struct report *report);

/* A pair is an object with `before`, `after` and `change`. */
extern const struct column pair_columns[];
json_t *put_pair(json_t *holder, const char *key, uint64_t before, uint64_t after);

/* Takes `change` out of a pair of which either side is only a part of what there was. */
void mark_partial(json_t *pair);
struct table_row *add_pair_row(struct table *table, struct table_row *parent, const char *label,
                               json_t *pair);

/* Puts the types that changed into `holder`, the largest change first, and gives their array. */
json_t *put_changed_types(struct document *document, json_t *holder);

/* compile_changes.c and compile_causes.c, for a report that has `compiles`. */
void view_shared_compiles(struct document *document);
void view_affected_compiles(struct document *document);
void add_commit_compiles(struct document *document);
void put_compile_causes(struct document *document, json_t *shared); /* and says the main ones */
void add_causes_table(struct document *document, const json_t *shared);

/* A table of the document that is about both sides of a diff. */
struct table *table_of_changes(struct document *document, const char *title, const char *heading,
                               const struct column *columns);

/* findings.c, suppressions.c and evidence.c */
void view_findings(struct document *document);
void view_suppressions(struct document *document);
void view_evidence(struct document *document);

/* Puts what a finding consists of, and where that was allocated, into its record. Gives them as a
 * table too. */
struct table *put_evidence(struct document *document, json_t *record,
                           const struct verdict *verdict);

/* A line for each of the few places that allocated most of it. */
void add_origin_notes(struct document *document, struct notes *notes,
                      const struct verdict *verdict);

/* "2 MB from f, in some_pass; 1 MB from g": the largest parts of one of the verdict's findings, or
 * NULL if it has no groups. */
const char *list_origins(struct document *document, const struct verdict *verdict,
                         const struct finding *finding, unsigned most);

/* "Copied by f, g.", or NULL where the code has no names that fit a sentence. */
const char *copiers_sentence(struct document *document, const struct verdict *verdict);

/* holdings.c: what is live. */
void view_types(struct document *document);
void view_owners(struct document *document);
void view_units(struct document *document);

/* holders.c. Where the application has made objects, this table takes the place of the owners. */
void view_holders(struct document *document);
bool holders_are_shown(const struct report *report);
bool holders_line_has_objects(const struct finding_group *line);

/* compiles.c */
void view_compiles(struct document *document);
void say_compile(struct document *document); /* of a report on compiles */
void say_unfinished_compiles(struct document *document);

/* Splits a record's bytes into needed and abandoned, if the report knows that. */
void put_abandoned(json_t *record, const struct report *report, uint64_t bytes,
                   uint64_t abandoned_bytes);
#define ABANDONED_COLUMNS                                                                          \
   {.type = COLUMN_BYTES, "needed_bytes", "needed"},                                               \
   {                                                                                               \
      .type = COLUMN_BYTES, "abandoned_bytes", "abandoned", .dash_for_zero = true                  \
   }

json_t *put_compile(json_t *record, struct call_trace *trace, const struct profile *profile,
                    const struct compile *compile);

/* code.c and counters.c: which code allocated it. */
void view_passes(struct document *document);
void view_regions(struct document *document);
void view_functions(struct document *document);
void view_threads(struct document *document);
void view_counters(struct document *document);

/* unchecked.c */
void view_unchecked(struct document *document);

struct listed_frame {
   json_t *record;
   const char *function;
   const char *source; /* "file:line", or NULL */
};

/* Adds a step to a `stack` of the JSON. */
struct step;
struct listed_frame append_frame(const void *context, json_t *stack, const struct profile *profile,
                                 const struct step *step);

#endif
