/* The run's shaders, worst first. */
#ifndef IRMEM_REPORT_SHADERS_H
#define IRMEM_REPORT_SHADERS_H

#include <stdio.h>

#include "model/profile.h"

struct shader_list {
   struct shader *items;
   uint32_t count;
   const struct shader *median; /* NULL if there are none */
};

struct shader_list shaders_by_size(const void *context, const struct profile *profile);

/* Writes the source of the shader with the given GL name or source hash. Gives NULL, or why not. */
char *shaders_write_source(const void *context, const struct profile *profile, const char *which,
                           FILE *file);

#endif
