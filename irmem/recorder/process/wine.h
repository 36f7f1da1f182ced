/* Wine's server takes the closing of a process's socket for its end, and kills the process if it is
 * still there half a second later. A last census can take longer, and the program's exit status
 * would be lost with it. So irmem holds a copy of that socket until the profile is complete. */
#ifndef IRMEM_RECORDER_PROCESS_WINE_H
#define IRMEM_RECORDER_PROCESS_WINE_H

#include <stdbool.h>

/* Does nothing unless the process is Wine's, and has connected to the server. Needs state_lock. */
void wine_hold_server(void);

bool wine_server_is_held(void);

/* Wine ends a process's other threads wherever they are, and one may have had a lock of irmem's. So
 * this stands in for the server, with more patience. */
void wine_begin_exit(void);
void wine_release_server(void);

#endif
