/* A span is one call into a graphics API, or one job on a driver's worker thread. It says for whom
 * a thread is allocating, and lists what it allocates, so that what it leaves alive is known.
 *
 * A thread has at most one span. The functions here take the calling thread, between
 * threads_enter() and threads_leave(), with no lock held but perhaps state_lock.
 */
#ifndef IRMEM_RECORDER_API_SPANS_H
#define IRMEM_RECORDER_API_SPANS_H

#include "recorder/api/handles.h"
#include "recorder/heap/threads.h"

enum span_kind {
   SPAN_CREATE,  /* makes an object, or gives it its source */
   SPAN_COMPILE, /* of one shader */
   SPAN_LINK,    /* of a program, a pipeline or a program binary */
   SPAN_DRAW,    /* may compile a variant of the program in use */
   SPAN_DELETE,
};

enum {
   /* In allocations. An empty shader takes 63 on lavapipe 26.2, and a hit in RADV's cache 3. */
   SPAN_FEWEST_TO_COMPILE = 32,
   /* A draw allocates for other things too, and the variant of a shader takes thousands. */
   SPAN_FEWEST_FOR_A_VARIANT = 128,
};

struct span {
   const char *call; /* such as "glLinkProgram", in static memory. A job has its queuer's */
   enum span_kind kind;
   struct handle *subject;        /* has the unit's name and label. NULL if there is none */
   const struct sources *sources; /* the subject's when the span began, or NULL */
   bool is_job;
   uint64_t allocations_before; /* its thread's count as it began */

   /* The call that queued this job, or else the span itself. It lives until all its jobs are done,
    * and the rest of the fields are used in it alone. */
   struct span *origin;
   atomic_uint unfinished;    /* itself and its jobs */
   atomic_size_t allocations; /* of those that have ended */
   VECTOR(uint64_t) left;     /* entries for what they left alive; under state_lock */
};

/* For an origin: whether it has done more than to draw, or to look in a cache. */
static inline bool
spans_have_compiled(const struct span *origin)
{
   return origin->allocations >=
          (origin->kind == SPAN_DRAW ? SPAN_FEWEST_FOR_A_VARIANT : SPAN_FEWEST_TO_COMPILE);
}

/* For the run so far. `compiles` leaves out jobs and draws, and `contexts` includes devices. */
struct span_counts {
   atomic_size_t compiles, contexts, frames;
   atomic_size_t jobs_queued, jobs_done; /* of those that belong to a span */
};

extern struct span_counts spans_counts;

/* The thread must have no span. `origin` is NULL, or a span that spans_hold() has kept for this
 * job. NULL when memory runs out. */
struct span *spans_begin(struct thread *thread, const char *call, enum span_kind kind,
                         struct handle *subject, struct span *origin);

/* Whether the thread's span belongs in the table of compiles. A draw or a job does once it has made
 * enough allocations. */
bool spans_is_compile(const struct thread *thread);

/* Ends the thread's span, and returns its origin for spans_release(). */
struct span *spans_end(struct thread *thread);

/* Adds the blocks that the thread's last span left alive to the origin's. Needs state_lock. False
 * when memory runs out. */
bool spans_hand_in(struct thread *thread, struct span *origin);

void spans_hold(struct span *origin);

/* True if that was the last of the span's work. The caller then frees it. */
bool spans_release(struct span *origin);
void spans_free(struct thread *thread, struct span *origin);

/* Whether the block is the one that the entry was made for. irmem_tag() changes a site. */
bool spans_entry_is_of(uint64_t entry, uint32_t site);

/* The thread's span has begun, or is about to end. These return false when memory runs out. */
bool costs_begin(struct thread *thread);
bool costs_end(struct thread *thread);

/* Now and then during a span: lists it, if by now it is a compile. */
bool costs_catch_up(struct thread *thread);

/* An object can get its name or label after its compile has begun. Returns that one's id, or 0. */
uint32_t costs_note_names(const struct handle *handle);

#endif
