/* Which file this process's profile goes to. */
#ifndef IRMEM_RECORDER_WRITE_PROFILE_NAME_H
#define IRMEM_RECORDER_WRITE_PROFILE_NAME_H

#include "shared/base/output.h"

/* Under irmem-run the output goes to the spool. Otherwise this picks a file from the settings, and
 * leaves it open and empty. */
void profile_name_choose(struct output *output);

/* The keys of the header by which a profile is named, and told from those of other runs. */
void profile_name_put_identity(void);

/* The process has turned out to compile shaders, so it may have the name after all. */
void profile_name_saw_ir(struct output *output);

#endif
