/* A program is what the loader makes of one source: modules and a pipeline, or shader objects. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include "graphics.h"
#include "options.h"
#include "sources.h"

/* A handle that was not made, or has been destroyed, is null. */
struct program {
   const struct source *source;
   VkShaderModule modules[MAX_STAGES];
   VkPipeline libraries[GRAPHICS_PART_COUNT];
   VkPipeline pipeline;
   VkShaderEXT shader_objects[MAX_STAGES];
};

/* Programs of one kind that are made in one call, and what that call needs of each. */
struct batch {
   enum kind kind;
   uint32_t count;
   struct batch_item {
      struct program *program;
      VkShaderModuleCreateInfo spirv[MAX_STAGES];
      VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
      VkPipelineCreationFeedbackCreateInfo feedback_request;
      VkPipelineCreationFeedback feedback;
   } items[MAX_BATCH];
};

/* Makes the objects of up to MAX_BATCH programs, with one call for each kind among them. */
void programs_create(struct program *programs, size_t count, size_t pass);

void program_destroy_modules(struct program *program);
void program_destroy(struct program *program);

#endif
