/* What follows for a finding from who holds its memory. */
#ifndef IRMEM_READER_VERDICT_HELD_H
#define IRMEM_READER_VERDICT_HELD_H

#include "reader/verdict/verdict.h"

/* Who is to free a group: its holder, or with none that says, the code that allocated it. For a
 * library, `*module` is set. */
enum party held_blame(const struct report *report, struct call_trace *trace,
                      const struct finding_group *group, uint32_t *module);

/* The finding's largest group, or NULL. */
const struct finding_group *held_largest(const struct finding *finding);

/* The application's function that led to a stack, as "load_level (game.c:24)", or NULL. */
const char *held_maker(const void *context, const struct report *report, uint32_t stack);

/* "a block from f <- a block from g <- libfoo.so globals", or NULL if the holder says nothing. */
const char *held_path(const void *context, const struct report *report,
                      const struct finding_group *group);

/* A copy of IR that has leaked, or that only the driver holds, is no spare copy of a program's.
 * This takes those out of a verdict on copies. */
void held_drop_lost_copies(const struct report *report, struct verdict *verdict);

#endif
