/* Pipelines and shader objects. A call that makes several is passed on as one call for each, as
 * Mesa's drivers go through them anyway, so that each has a span of its own. */
#include "recorder/preload/vulkan/creation.h"
#include "recorder/preload/vulkan/settings.h"

static uint64_t
flags_of(const void *next, VkPipelineCreateFlags flags)
{
   const struct newer_pipeline_flags *wide =
      layer_find_structure(next, NEWER_STRUCTURE_TYPE_PIPELINE_FLAGS);
   return wide ? wide->flags : flags;
}

/* An index of a base pipeline would mean nothing in a call of its own. */
#define TAKE_OUT_OF_BATCH(info, flags, pipelines)                                                  \
   if ((flags)&VK_PIPELINE_CREATE_DERIVATIVE_BIT && (info).basePipelineIndex >= 0) {               \
      (info).basePipelineHandle = (pipelines)[(info).basePipelineIndex];                           \
      (info).basePipelineIndex = -1;                                                               \
   }

/* A call that makes `count` pipelines, and its result so far. */
struct pipeline_batch {
   VkPipeline *pipelines;
   uint32_t count;
   VkResult result;
};

/* Returns whether the call goes on after the one at `index`. An error outranks
 * VK_PIPELINE_COMPILE_REQUIRED, which outranks success. */
static bool
finish_one(struct pipeline_batch *batch, uint32_t index, struct creation *creation, VkResult result,
           uint64_t flags)
{
   static const VkPipeline none;

   creation_finish(creation, result == VK_SUCCESS ? &batch->pipelines[index] : &none);
   if (batch->result >= 0 && result != VK_SUCCESS)
      batch->result = result;
   if (result == VK_SUCCESS || !(flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT))
      return true;
   while (++index < batch->count)
      batch->pipelines[index] = VK_NULL_HANDLE;
   return false;
}

/* A library that has neither kind of shader ignores its stages. So does a library, or a pipeline
 * that is linked from libraries, which does not say what it has. */
static uint32_t
count_stages(const VkGraphicsPipelineCreateInfo *info, uint64_t flags,
             const VkPipelineLibraryCreateInfoKHR *libraries)
{
   const VkGraphicsPipelineLibraryCreateInfoEXT *parts = layer_find_structure(
      info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
   const bool has_stages =
      parts
         ? parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                           VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)
         : !(flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) && !(libraries && libraries->libraryCount);

   return has_stages ? info->stageCount : 0;
}

VkResult
vkCreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                          const VkGraphicsPipelineCreateInfo *infos,
                          const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   const struct chain *chain = layer_chain(device);
   struct pipeline_batch batch = {pipelines, count, VK_SUCCESS};

   for (uint32_t i = 0; i < count; i++) {
      VkGraphicsPipelineCreateInfo info = infos[i];
      const uint64_t flags = flags_of(info.pNext, info.flags);
      const VkPipelineLibraryCreateInfoKHR *libraries =
         layer_find_structure(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
      const uint32_t stage_count = count_stages(&info, flags, libraries);
      struct creation creation = {.chain = chain};
      TAKE_OUT_OF_BATCH(info, flags, pipelines)
      creation_add(&creation, HANDLE_PIPELINE, settings_of_graphics(chain, &info, stage_count));
      creation_add_stages(&creation, info.pNext, info.pStages, stage_count);
      creation_add_libraries(&creation, libraries);
      if (creation.first)
         creation.first->is_library = flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;

      creation_begin(&creation, __func__);
      const VkResult result =
         chain->CreateGraphicsPipelines(device, cache, 1, &info, allocator, &pipelines[i]);
      if (!finish_one(&batch, i, &creation, result, flags))
         break;
   }
   return batch.result;
}

VkResult
vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                         const VkComputePipelineCreateInfo *infos,
                         const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   const struct chain *chain = layer_chain(device);
   struct pipeline_batch batch = {pipelines, count, VK_SUCCESS};

   for (uint32_t i = 0; i < count; i++) {
      VkComputePipelineCreateInfo info = infos[i];
      const uint64_t flags = flags_of(info.pNext, info.flags);
      struct creation creation = {.chain = chain};
      TAKE_OUT_OF_BATCH(info, flags, pipelines)
      creation_add(&creation, HANDLE_PIPELINE, settings_of_compute(&info));
      creation_add_stages(&creation, info.pNext, &info.stage, 1);

      creation_begin(&creation, __func__);
      const VkResult result =
         chain->CreateComputePipelines(device, cache, 1, &info, allocator, &pipelines[i]);
      if (!finish_one(&batch, i, &creation, result, flags))
         break;
   }
   return batch.result;
}

static void
add_ray_tracing(struct creation *creation, const VkRayTracingPipelineCreateInfoKHR *info)
{
   creation_add(creation, HANDLE_PIPELINE, 0);
   creation_add_stages(creation, info->pNext, info->pStages, info->stageCount);
   creation_add_libraries(creation, info->pLibraryInfo);
   if (creation->latest)
      creation->latest->is_library =
         flags_of(info->pNext, info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
}

/* One deferred operation cannot serve several calls. */
VkResult
vkCreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR deferred,
                               VkPipelineCache cache, uint32_t count,
                               const VkRayTracingPipelineCreateInfoKHR *infos,
                               const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   const struct chain *chain = layer_chain(device);
   struct pipeline_batch batch = {pipelines, count, VK_SUCCESS};

   if (deferred) {
      struct creation creation = {.chain = chain};
      for (uint32_t i = 0; i < count; i++)
         add_ray_tracing(&creation, &infos[i]);

      creation_begin(&creation, __func__);
      batch.result = chain->CreateRayTracingPipelinesKHR(device, deferred, cache, count, infos,
                                                         allocator, pipelines);
      if (batch.result == VK_OPERATION_DEFERRED_KHR)
         creation_defer(&creation, device, deferred, pipelines);
      else
         creation_finish(&creation, pipelines);
      return batch.result;
   }

   for (uint32_t i = 0; i < count; i++) {
      VkRayTracingPipelineCreateInfoKHR info = infos[i];
      const uint64_t flags = flags_of(info.pNext, info.flags);
      struct creation creation = {.chain = chain};
      TAKE_OUT_OF_BATCH(info, flags, pipelines)
      add_ray_tracing(&creation, &info);

      creation_begin(&creation, __func__);
      const VkResult result = chain->CreateRayTracingPipelinesKHR(device, deferred, cache, 1, &info,
                                                                  allocator, &pipelines[i]);
      if (!finish_one(&batch, i, &creation, result, flags))
         break;
   }
   return batch.result;
}

/* Stages that are linked have to stay in one call. */
VkResult
vkCreateShadersEXT(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT *infos,
                   const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
   const struct chain *chain = layer_chain(device);
   VkResult result = VK_SUCCESS;
   uint32_t step = 1;

   for (uint32_t i = 0; i < count; i++) {
      shaders[i] = VK_NULL_HANDLE;
      if (infos[i].flags & NEWER_SHADER_LINK_STAGE_BIT)
         step = count;
   }
   for (uint32_t first = 0; first < count && result == VK_SUCCESS; first += step) {
      struct creation creation = {.chain = chain};
      for (uint32_t i = first; i < first + step; i++) {
         creation_add(&creation, HANDLE_SHADER_OBJECT, 0);
         if ((uint32_t)infos[i].codeType == NEWER_SHADER_CODE_TYPE_SPIRV)
            creation_add_code(&creation, infos[i].stage, infos[i].pCode, infos[i].codeSize);
      }

      creation_begin(&creation, __func__);
      result = chain->CreateShadersEXT(device, step, &infos[first], allocator, &shaders[first]);
      creation_finish(&creation, &shaders[first]);
   }
   return result;
}
