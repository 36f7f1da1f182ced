/* Which stage of which program each NIR shader is a copy of. */
#ifndef IRMEM_RECORDER_DECODE_MESA_NIR_COPIES_H
#define IRMEM_RECORDER_DECODE_MESA_NIR_COPIES_H

#include "recorder/decode/mesa/programs.h"

/* Gives each copy to the shader that is attached for its stage, or to a shader that stands for the
 * stage if there is none. */
void nir_copies_assign(struct graph *graph, struct programs *programs);

#endif
