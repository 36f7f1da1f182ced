/* From a graph to its findings, its rows and its shaders' entries in the ledger. */
#ifndef IRMEM_RUNTIME_INQUIRY_H
#define IRMEM_RUNTIME_INQUIRY_H

#include "census/census.h"
#include "census/rows.h"
#include "runtime/ledger.h"

/* Fill in `graph` and the four fields behind it. A helper writes only to `reach` and `rows`, which
 * lie far from what it reads. */
struct inquiry {
   struct graph graph;
   struct rest rest;
   bool exiting, looks_for_leaks;
   bool is_freeing; /* the calling thread is */
   struct ledger_page page;
   struct findings findings;
   struct reach reach;
   struct rows rows;
};

/* For a whole graph. The leak scan reads the calling thread's stack from `stack_top` up. */
void inquiry_run(struct inquiry *inquiry, uintptr_t stack_top);

/* Without rows or leaks. */
void inquiry_run_rules(struct inquiry *inquiry);

/* Also frees the graph. */
void inquiry_free(struct inquiry *inquiry);

#endif
