/* Every shader that the run has seen, each in its worst state, since programs delete shaders as
 * they go. A shader is the same from one census to the next if its name, stage and source are. */
#ifndef IRMEM_RUNTIME_LEDGER_H
#define IRMEM_RUNTIME_LEDGER_H

#include "check/check.h"

struct holdings {
   uint64_t bytes, glsl_bytes, nir_bytes;
   unsigned nir_copies;
};

struct ledger_entry {
   uint32_t name, program;
   const char *stage;
   uint64_t source_hash; /* 0 if the source is not known */
   const char *source;   /* a copy, if sources were asked for */
   struct holdings worst;
   bool judged;
   struct verdict verdict;
   uint64_t added_in, changed_in; /* values of ledger_revision */
};

extern struct pool ledger_entries;
extern uint64_t ledger_revision;
extern struct findings ledger_findings; /* summed over all entries */
extern unsigned ledger_judged;

static inline struct ledger_entry *
ledger_entry(uint32_t id)
{
   return pool_item(&ledger_entries, id, sizeof(struct ledger_entry));
}

struct ledger_line {
   uint32_t id; /* 0 for a shader that is being compiled, or has not been yet */
   bool in_flight, judged, has_glsl;
   struct holdings now;
};

/* The shaders of one graph, by their index in it. */
struct ledger_page {
   VECTOR(struct ledger_line) lines;
   VECTOR(struct verdict) verdicts;
   VECTOR(int32_t) column; /* for rows_sum() */
   unsigned shaders;
};

/* Before the rules run, and after. */
void ledger_open(struct ledger_page *page, const struct graph *graph);
void ledger_enter(struct ledger_page *page, const struct graph *graph);
void ledger_close(struct ledger_page *page);

#endif
