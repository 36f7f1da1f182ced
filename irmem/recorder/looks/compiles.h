/* What happens around each compile and link that the application asks for. All but
 * compiles_await() need state_lock, and return false when memory runs out. */
#ifndef IRMEM_RECORDER_LOOKS_COMPILES_H
#define IRMEM_RECORDER_LOOKS_COMPILES_H

#include "recorder/heap/threads.h"

/* Before the span begins: gives the subject its `sources`, and those their records. */
bool compiles_prepare(struct handle *subject);

/* The application's call has returned. */
bool compiles_note_result(const struct span *span, bool succeeded);

/* The span and all its jobs are over: judges what they have left, and notes whose it is. */
bool compiles_finish(struct span *span);

/* Waits until the jobs for a handle are done, or with NULL all that are queued by now, unless they
 * seem stuck. The caller holds no lock. */
void compiles_await(struct handle *handle);

#endif
