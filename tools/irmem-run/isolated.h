/* Processes in a sandbox that shares nothing with irmem-run. They write their own profiles, which
 * may be impossible or end up on a private disk. They cannot tell irmem-run of that, so it looks
 * for them from outside. One that ends between two looks is not noticed. */
#ifndef IRMEM_RUN_ISOLATED_H
#define IRMEM_RUN_ISOLATED_H

#include "profiles.h"

/* Notes those among a process and its descendants. */
void isolated_look(pid_t pid);

/* The name of one that was noted and has none of these profiles, or NULL. */
const char *isolated_find_missing(struct profile_list list);

#endif
