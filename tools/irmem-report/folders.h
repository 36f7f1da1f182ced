/* A folder on the command line stands for the profiles in it. */
#ifndef IRMEM_REPORT_FOLDERS_H
#define IRMEM_REPORT_FOLDERS_H

#include "arguments.h"

/* Adds the path or, for a folder, its files with a profile's name. Refuses a folder with none. */
void add_profiles(const void *context, struct list *list, const char *path);

#endif
