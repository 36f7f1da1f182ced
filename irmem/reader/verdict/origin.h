/* A stack in one line. */
#ifndef IRMEM_READER_VERDICT_ORIGIN_H
#define IRMEM_READER_VERDICT_ORIGIN_H

#include "reader/model/blame.h"

/* "f (a.c:1) <- g <- libfoo.so, in some_pass, under load_level (game.c:24)": up to `calls` calls
 * from trace->first outwards, their pass, and the application's nearest named frame. A module's
 * name stands for all its nameless frames in a row. */
const char *origin_phrase(const void *context, const struct blame *blame,
                          const struct call_trace *trace, unsigned calls, bool with_lines);

#endif
