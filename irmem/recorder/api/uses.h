/* When the application last used each program and pipeline.
 *
 * Time is told by two clocks: the frames, and the handles that have been made. A Vulkan pipeline is
 * also in use for as long as a command buffer has it, since that can be submitted again and again.
 */
#ifndef IRMEM_RECORDER_API_USES_H
#define IRMEM_RECORDER_API_USES_H

#include "recorder/api/handles.h"

/* For a program pipeline, this is a use of its programs. It needs no lock. */
void uses_note(struct handle *handle, bool is_drawn_with);

/* The rest need state_lock. These two return false when memory runs out. */
bool uses_begin_recording(uint64_t command_buffer);
bool uses_record(uint64_t command_buffer, struct handle *handle);

/* Notes a use of all that is current in a context or recorded in a command buffer. */
void uses_catch_up(void);

#endif
