/* What happens around each compile and link that the application asks for. All but
 * compiles_await() need state_lock, and return false when memory runs out. */
#ifndef IRMEM_RUNTIME_COMPILES_H
#define IRMEM_RUNTIME_COMPILES_H

#include "record/threads.h"

/* Before the span begins: gives the subject its `sources`. */
bool compiles_prepare(struct handle *subject);

/* The span and all its jobs are over. */
bool compiles_finish(struct span *span);

/* Waits until the jobs for a handle, or for all if it is NULL, are done, unless they seem stuck.
 * The caller holds no lock. */
void compiles_await(const struct handle *handle);

void compiles_note_label(const struct handle *handle);
void compiles_before_delete(const struct handle *handle);
bool compiles_after_frame(void);

#endif
