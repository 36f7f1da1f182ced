#include "pipelines.h"

#include "device.h"
#include "graphics.h"
#include "report.h"

/* The start of a pipeline's pNext chain. */
static const void *
request_feedback(struct batch_item *item)
{
   item->feedback_request = (VkPipelineCreationFeedbackCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
      .pPipelineCreationFeedback = &item->feedback,
   };
   return options.cache ? &item->feedback_request : NULL;
}

static void
create_compute(struct batch *batch, VkPipeline *pipelines)
{
   VkComputePipelineCreateInfo infos[MAX_BATCH] = {0};
   for (uint32_t i = 0; i < batch->count; i++) {
      infos[i] = (VkComputePipelineCreateInfo){
         .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
         .pNext = request_feedback(&batch->items[i]),
         .stage = batch->items[i].stages[0],
         .layout = device.layout,
      };
   }
   MUST(CreateComputePipelines, device.handle, device.cache, batch->count, infos, NULL, pipelines);
}

static void
create_libraries(struct batch *batch)
{
   static const char *const suffixes[GRAPHICS_PART_COUNT] = {
      [GRAPHICS_VERTEX_INPUT] = " vertex input",
      [GRAPHICS_VERTEX_SHADER] = " vertex shader",
      [GRAPHICS_FRAGMENT_SHADER] = " fragment shader",
      [GRAPHICS_FRAGMENT_OUTPUT] = " fragment output",
   };
   const uint32_t count = batch->count * GRAPHICS_PART_COUNT;
   struct graphics_chain chains[MAX_BATCH * GRAPHICS_PART_COUNT];
   VkGraphicsPipelineCreateInfo infos[MAX_BATCH * GRAPHICS_PART_COUNT] = {0};
   VkPipeline libraries[MAX_BATCH * GRAPHICS_PART_COUNT];
   for (uint32_t i = 0; i < count; i++) {
      infos[i] = graphics_describe_library(&chains[i], batch->items[i / GRAPHICS_PART_COUNT].stages,
                                           i % GRAPHICS_PART_COUNT);
   }
   MUST(CreateGraphicsPipelines, device.handle, device.cache, count, infos, NULL, libraries);
   totals.calls++;
   totals.pipelines += count;
   totals.libraries += count;

   for (uint32_t i = 0; i < count; i++) {
      struct program *program = batch->items[i / GRAPHICS_PART_COUNT].program;
      program->libraries[i % GRAPHICS_PART_COUNT] = libraries[i];
      DEVICE_LABEL(VK_OBJECT_TYPE_PIPELINE, libraries[i], program->source->name,
                   suffixes[i % GRAPHICS_PART_COUNT]);
   }
}

static void
create_graphics(struct batch *batch, VkPipeline *pipelines)
{
   if (options.libraries)
      create_libraries(batch);

   struct graphics_chain chains[MAX_BATCH];
   VkGraphicsPipelineCreateInfo infos[MAX_BATCH] = {0};
   for (uint32_t i = 0; i < batch->count; i++) {
      struct batch_item *item = &batch->items[i];
      const void *next = request_feedback(item);
      infos[i] = options.libraries
                    ? graphics_describe_link(&chains[i], item->program->libraries, next)
                    : graphics_describe_whole(&chains[i], item->stages, next);
   }
   MUST(CreateGraphicsPipelines, device.handle, device.cache, batch->count, infos, NULL, pipelines);
}

static VkRayTracingShaderGroupCreateInfoKHR
describe_group(uint32_t general, uint32_t closest_hit)
{
   return (VkRayTracingShaderGroupCreateInfoKHR){
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
      .type = general == VK_SHADER_UNUSED_KHR
                 ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                 : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
      .generalShader = general,
      .closestHitShader = closest_hit,
      .anyHitShader = VK_SHADER_UNUSED_KHR,
      .intersectionShader = VK_SHADER_UNUSED_KHR,
   };
}

static void
create_ray_tracing(struct batch *batch, VkPipeline *pipelines)
{
   const VkRayTracingShaderGroupCreateInfoKHR groups[] = {
      describe_group(0, VK_SHADER_UNUSED_KHR),
      describe_group(1, VK_SHADER_UNUSED_KHR),
      describe_group(VK_SHADER_UNUSED_KHR, 2),
   };
   VkRayTracingPipelineCreateInfoKHR infos[MAX_BATCH] = {0};
   for (uint32_t i = 0; i < batch->count; i++) {
      infos[i] = (VkRayTracingPipelineCreateInfoKHR){
         .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
         .pNext = request_feedback(&batch->items[i]),
         .stageCount = stages_of[KIND_RAY_TRACING].count,
         .pStages = batch->items[i].stages,
         .groupCount = sizeof(groups) / sizeof(*groups),
         .pGroups = groups,
         .maxPipelineRayRecursionDepth = 1,
         .layout = device.layout,
      };
   }
   MUST(CreateRayTracingPipelinesKHR, device.handle, VK_NULL_HANDLE, device.cache, batch->count,
        infos, NULL, pipelines);
}

void
pipelines_create(struct batch *batch)
{
   VkPipeline pipelines[MAX_BATCH];
   if (batch->kind == KIND_COMPUTE)
      create_compute(batch, pipelines);
   else if (batch->kind == KIND_GRAPHICS)
      create_graphics(batch, pipelines);
   else
      create_ray_tracing(batch, pipelines);
   totals.calls++;
   totals.pipelines += batch->count;

   for (uint32_t i = 0; i < batch->count; i++) {
      const struct batch_item *item = &batch->items[i];
      item->program->pipeline = pipelines[i];
      DEVICE_LABEL(VK_OBJECT_TYPE_PIPELINE, pipelines[i], item->program->source->name, "");
      if (item->feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT)
         totals.cache_hits++;
   }
}
