/* What an assertion is about: a scope, or a ralloc context. */
#ifndef IRMEM_RECORDER_ASSERT_SUBJECT_H
#define IRMEM_RECORDER_ASSERT_SUBJECT_H

#include "recorder/census/graph.h"
#include "recorder/heap/journal.h"

#include <irmem/assert.h>

struct irmem_scope {
   struct thread *thread;
   size_t first_entry; /* in the journal */
   struct irmem_scope *next;
};

struct subject {
   const struct irmem_scope *scope; /* NULL for a context */
   VECTOR(bool) members;            /* by object */
};

/* Finds the subject's live objects. False if the pointer is neither an open scope nor a recorded
 * ralloc context. All threads must be stopped. */
bool subject_find(struct subject *subject, const struct graph *graph, const void *pointer);

static inline bool
subject_has(const struct subject *subject, const struct graph *graph, const struct object *object)
{
   return subject->members.items[graph_id(graph, object)];
}

static inline bool
subject_has_entry(const struct subject *subject, size_t entry)
{
   return entry >= subject->scope->first_entry &&
          journal.entries.items[entry].thread == subject->scope->thread;
}

#endif
