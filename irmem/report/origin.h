/* A stack in one line. */
#ifndef IRMEM_REPORT_ORIGIN_H
#define IRMEM_REPORT_ORIGIN_H

#include "report/blame.h"

enum {
   ORIGIN_LONG = 1 << 0,  /* has more calls, for a finding that only its stack explains */
   ORIGIN_LINES = 1 << 1, /* has the lines of the first call and of the application's */
};

/* "f (a.c:1) <- g <- libfoo.so, in some_pass, under load_level (game.c:24)": a few calls from
 * trace->first outwards, their pass, and the application's nearest named frame. A module's name
 * stands for all its nameless frames in a row. */
const char *origin_phrase(const void *context, const struct blame *blame, const struct trace *trace,
                          unsigned style);

#endif
