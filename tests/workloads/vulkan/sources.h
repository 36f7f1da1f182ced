/* The SPIR-V files in the loader's folder. They must use the interface that device.h describes. */
#ifndef SOURCES_H
#define SOURCES_H

#include "functions.h"

enum {
   MAX_STAGES = 3,
   MAX_NAME = 256,
};

enum kind {
   KIND_COMPUTE,
   KIND_GRAPHICS,
   KIND_RAY_TRACING,
   KIND_COUNT,
};

/* The stages that a program of each kind has. */
extern const struct stage_list {
   uint32_t count;
   struct stage {
      VkShaderStageFlagBits bit;
      const char *suffix;
   } stages[MAX_STAGES];
} stages_of[KIND_COUNT];

/* The files of one program. */
struct source {
   char name[MAX_NAME];
   enum kind kind;
};

/* Sorted by name. The caller frees the array. */
struct source *sources_find(size_t *count);

/* The caller frees the result's pCode. */
VkShaderModuleCreateInfo sources_read(const struct source *source, uint32_t stage, size_t pass);

#endif
