/* Runs compute programs, to show that they still compute what they should. */
#ifndef DISPATCH_H
#define DISPATCH_H

#include "program.h"

void dispatch_start(void);
void dispatch_stop(void);

/* Runs one workgroup, which writes 16 vec4s, and adds their hash to the totals. Any thread may. */
void dispatch_run(const struct program *program);

#endif
