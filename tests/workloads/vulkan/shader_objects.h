#ifndef SHADER_OBJECTS_H
#define SHADER_OBJECTS_H

#include "program.h"

/* Makes an unlinked shader object of each stage of a batch whose SPIR-V has been read. */
void shader_objects_create(struct batch *batch);

#endif
