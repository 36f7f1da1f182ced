/* NIR's instructions: those in the IR, those that were removed, and those of a sample. */
#ifndef IRMEM_RECORDER_DECODE_MESA_NIR_INSTRUCTIONS_H
#define IRMEM_RECORDER_DECODE_MESA_NIR_INSTRUCTIONS_H

#include "recorder/decode/mesa/layout.h"

void nir_instructions_begin(void);

/* Describes all that a shader contains, once its variables are known. False if their layout is not
 * understood, so that their uses are not known. */
bool nir_instructions_add(struct graph *graph, struct mesa_layout *layout,
                          const id_list *instructions, bool is_lowered);

/* False if the node is neither an instruction nor a phi's source. */
bool nir_instructions_add_removed(struct graph *graph, struct mesa_layout *layout,
                                  struct object *node, bool can_be_instruction);

/* The type of a slot by its own contents, or 0. */
uint16_t nir_instructions_lone_type(const struct graph *graph, const struct mesa_layout *layout,
                                    const struct object *slot);

#endif
