/* Puts off judging a shader until it is about to go. If a snapshot sees it first, it needs no
 * census of its own at all.
 *
 * The block that goes first becomes a tripwire, and a snapshot that judges the shader undoes that.
 */
#ifndef IRMEM_RUNTIME_POSTPONE_H
#define IRMEM_RUNTIME_POSTPONE_H

#include <stdbool.h>
#include <stdint.h>

/* False if the shader has to be judged now. Needs state_lock. */
bool postpone_judging(uintptr_t shader_block);

/* Judges the shader whose tripwire the calling thread is about to free. Takes state_lock. */
void postpone_no_longer(uintptr_t tripwire);

#endif
