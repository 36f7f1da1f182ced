#ifndef PIPELINES_H
#define PIPELINES_H

#include "program.h"

/* Makes the pipelines of a batch whose stages have been prepared. */
void pipelines_create(struct batch *batch);

#endif
