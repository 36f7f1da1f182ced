/* Which file this process's profile goes to. */
#ifndef IRMEM_RECORDER_WRITE_PROFILE_NAME_H
#define IRMEM_RECORDER_WRITE_PROFILE_NAME_H

#include "shared/base/output.h"

/* Picks the file from the settings, and makes it empty. It replaces nothing but an old profile, and
 * otherwise takes a longer name. The file stays open. */
void profile_name_choose(struct output *output);

/* The process has turned out to compile shaders, so it may have the name after all. */
void profile_name_saw_ir(struct output *output);

/* Whether irmem-run knows of another profile than this one. */
bool profile_name_has_siblings(const struct output *output);

#endif
