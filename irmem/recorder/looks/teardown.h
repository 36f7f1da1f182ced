/* The heap is most worth a look just before the application starts to delete what it has loaded,
 * and what it has forgotten is known once its context or device ends. These take the census for
 * either, if one is due, and then delete the handles. They need state_lock. */
#ifndef IRMEM_RECORDER_LOOKS_TEARDOWN_H
#define IRMEM_RECORDER_LOOKS_TEARDOWN_H

#include "recorder/api/handles.h"

void teardown_delete(struct handle *handle);
void teardown_close_display(uint64_t display);

#endif
