/* retained-ir: a shader whose IR has gone into a program, with all that it still keeps.
 *
 * An application may check and delete its shaders some time after their link. So a shader counts
 * for the run only if it is still there when the thread that linked it ends a frame, or when its
 * context or the process ends. These functions report those events. They need state_lock, and
 * return false when memory runs out.
 */
#ifndef IRMEM_RECORDER_RULES_RETAINED_IR_H
#define IRMEM_RECORDER_RULES_RETAINED_IR_H

#include "recorder/heap/threads.h"

bool retained_ir_after_link(struct thread *thread, struct handle *program);
bool retained_ir_after_frame(const struct thread *thread);
bool retained_ir_before_contexts_end(void);

#endif
