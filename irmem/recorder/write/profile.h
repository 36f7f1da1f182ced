/* The records of a profile, as docs/profile-format.md describes them. But for the header and the
 * end, they are written while all threads are stopped. */
#ifndef IRMEM_RECORDER_WRITE_PROFILE_H
#define IRMEM_RECORDER_WRITE_PROFILE_H

#include "recorder/census/rows.h"
#include "recorder/rules/check.h"
#include "shared/ledger/records.h"

struct profile_writer {
   struct output output;
   unsigned snapshots;
   /* How much of each table is in the file. */
   struct records records;
   uint32_t owner_kinds, holders;
   uint64_t units_revision;
};

/* Of a forked child. */
struct profile_parent {
   pid_t pid;
   uint64_t heap_bytes; /* that the child has inherited */
};

extern struct profile_parent profile_parent;

struct profile_snapshot {
   const char *reason, *label;
   bool at_rest, resident_known;
   unsigned shaders;
   const struct graph *graph;
   const struct rows *rows;
   const struct rule_findings *findings;
   const struct rule_finding *holdings; /* see recorder/rules/holdings.h; may be NULL */
};

void profile_write_header(struct profile_writer *profile);

/* With the definitions that it needs. */
void profile_write_snapshot(struct profile_writer *profile,
                            const struct profile_snapshot *snapshot);

/* For the run's own profile: its shaders so far, and their findings. */
void profile_write_run(struct profile_writer *profile, bool is_last);

/* For the run's own profile: the ledger's peak, last moment, timeline and process, with their
 * definitions. If the run is over, the totals too. */
void profile_write_ledger(struct profile_writer *profile, bool is_final);

/* The modules and frames that it lacks. Needs only tables_lock. */
void profile_write_code(struct profile_writer *profile);

/* Tells the ledger where the run's profile is, and what went past irmem. Needs no lock. */
void profile_publish_notes(const struct profile_writer *profile);

/* An allocation or a mapping that the program asked for and did not get. */
struct profile_failure {
   uint64_t bytes;
   uint32_t stack;
   uint32_t sample; /* of the process at that moment, or 0 */
   bool is_mapping;
};

void profile_write_failure(struct profile_writer *profile, const struct profile_failure *failure);

/* `failure` is NULL, or why the profile is incomplete. */
void profile_write_end(struct profile_writer *profile, const char *failure);

/* Used by the above. */
void profile_write_definitions(struct profile_writer *profile);

#endif
