#ifndef IRMEM_RECORDER_PRELOAD_NEW_DELETE_H
#define IRMEM_RECORDER_PRELOAD_NEW_DELETE_H

#include <stdbool.h>

/* Decides which of C++'s operators new and delete are forwarded. Needs the next malloc. */
void new_delete_start(bool recording);

#endif
