/* Pipelines and shader objects. A call that makes several is passed on as one call for each, as
 * Mesa's drivers go through them anyway, so that each has a span of its own. */
#include "recorder/preload/vulkan/layer.h"

#include <string.h>

/* One of the pipelines or shader objects of a call. */
struct creation {
   const struct chain *chain;
   struct handle *handle;
   bool has_span;
};

static const void *
find_structure(const void *next, uint32_t type)
{
   const VkBaseInStructure *structure = next;

   while (structure && (uint32_t)structure->sType != type)
      structure = structure->pNext;
   return structure;
}

static struct creation
start(const struct chain *chain, enum handle_kind kind)
{
   return (struct creation){chain, irmem_api_create(kind, chain->device, STAGE_UNKNOWN), false};
}

static enum stage
stage_of(VkShaderStageFlagBits bit)
{
   return bit && __builtin_ctz(bit) < STAGE_UNKNOWN ? __builtin_ctz(bit) : STAGE_UNKNOWN;
}

static void
add_code(const struct creation *creation, VkShaderStageFlagBits stage, const void *code,
         size_t size)
{
   struct handle *shader = irmem_api_create(HANDLE_SHADER, creation->chain->device, STAGE_UNKNOWN);

   irmem_api_set_binary(shader, code, size);
   irmem_api_attach(creation->handle, shader, stage_of(stage));
   irmem_api_delete(shader);
}

static void
add_stages(const struct creation *creation, const VkPipelineShaderStageCreateInfo *stages,
           uint32_t count)
{
   for (uint32_t i = 0; stages && i < count; i++) {
      struct handle *module =
         irmem_api_find(HANDLE_SHADER, creation->chain->device, LAYER_KEY(stages[i].module));
      const VkShaderModuleCreateInfo *code =
         find_structure(stages[i].pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
      if (module)
         irmem_api_attach(creation->handle, module, stage_of(stages[i].stage));
      else
         add_code(creation, stages[i].stage, code ? code->pCode : NULL, code ? code->codeSize : 0);
   }
}

static void
add_libraries(const struct creation *creation, const VkPipelineLibraryCreateInfoKHR *info)
{
   for (uint32_t i = 0; info && i < info->libraryCount; i++) {
      irmem_api_attach(
         creation->handle,
         irmem_api_find(HANDLE_PIPELINE, creation->chain->device, LAYER_KEY(info->pLibraries[i])),
         STAGE_UNKNOWN);
   }
}

static void
begin(struct creation *creation, const char *call)
{
   creation->has_span = irmem_api_begin(call, SPAN_LINK, creation->handle);
   irmem_api_detach(creation->handle, NULL);
}

static void
finish(const struct creation *creation, uint64_t key)
{
   if (key)
      irmem_api_identify(creation->handle, key, 0);
   if (creation->has_span)
      irmem_api_end(key);
   if (!key)
      irmem_api_delete(creation->handle);
}

static uint64_t
flags_of(const void *next, VkPipelineCreateFlags flags)
{
   const struct newer_pipeline_flags *wide =
      find_structure(next, NEWER_STRUCTURE_TYPE_PIPELINE_FLAGS);
   return wide ? wide->flags : flags;
}

/* An error outranks VK_PIPELINE_COMPILE_REQUIRED, which outranks success. */
static VkResult
worse_result(VkResult so_far, VkResult result)
{
   return so_far < 0 || result == VK_SUCCESS ? so_far : result;
}

/* An index of a base pipeline would mean nothing in a call of its own. */
#define TAKE_OUT_OF_BATCH(info, flags, pipelines)                                                  \
   if ((flags)&VK_PIPELINE_CREATE_DERIVATIVE_BIT && (info).basePipelineIndex >= 0) {               \
      (info).basePipelineHandle = (pipelines)[(info).basePipelineIndex];                           \
      (info).basePipelineIndex = -1;                                                               \
   }

/* Returns whether the call goes on after the one at `index`. */
static bool
goes_on(VkResult result, uint64_t flags, VkPipeline *pipelines, uint32_t index, uint32_t count)
{
   if (result == VK_SUCCESS || !(flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT))
      return true;
   while (++index < count)
      pipelines[index] = VK_NULL_HANDLE;
   return false;
}

/* The stages of a library that has neither kind of shader are to be ignored. */
static bool
has_stages(const VkGraphicsPipelineCreateInfo *info)
{
   const VkGraphicsPipelineLibraryCreateInfoEXT *library =
      find_structure(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);

   return !library ||
          library->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                            VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
}

VkResult
vkCreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                          const VkGraphicsPipelineCreateInfo *infos,
                          const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   const struct chain *chain = layer_chain(device);
   VkResult all = VK_SUCCESS;

   for (uint32_t i = 0; i < count; i++) {
      VkGraphicsPipelineCreateInfo info = infos[i];
      const uint64_t flags = flags_of(info.pNext, info.flags);
      struct creation creation = start(chain, HANDLE_PIPELINE);
      TAKE_OUT_OF_BATCH(info, flags, pipelines)
      add_stages(&creation, info.pStages, has_stages(&info) ? info.stageCount : 0);
      add_libraries(&creation,
                    find_structure(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR));

      begin(&creation, __func__);
      const VkResult result =
         chain->CreateGraphicsPipelines(device, cache, 1, &info, allocator, &pipelines[i]);
      finish(&creation, result == VK_SUCCESS ? LAYER_KEY(pipelines[i]) : 0);
      all = worse_result(all, result);
      if (!goes_on(result, flags, pipelines, i, count))
         break;
   }
   return all;
}

/* All but the code that makes one compute pipeline differ from another, or 0 if there may be more.
 */
static uint64_t
compute_settings(const VkComputePipelineCreateInfo *info)
{
   const VkSpecializationInfo *constants = info->stage.pSpecializationInfo;
   uint64_t hash = hash_add(hash_text(info->stage.pName), LAYER_KEY(info->layout));

   if (info->pNext || info->stage.pNext)
      return 0;
   if (constants) {
      hash = hash_bytes(hash, constants->pData, constants->dataSize);
      hash = hash_bytes(hash, constants->pMapEntries,
                        constants->mapEntryCount * sizeof(*constants->pMapEntries));
   }
   return hash_add(hash, (uint64_t)info->flags << 32 | info->stage.flags);
}

VkResult
vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                         const VkComputePipelineCreateInfo *infos,
                         const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   const struct chain *chain = layer_chain(device);
   VkResult all = VK_SUCCESS;

   for (uint32_t i = 0; i < count; i++) {
      VkComputePipelineCreateInfo info = infos[i];
      const uint64_t flags = flags_of(info.pNext, info.flags);
      struct creation creation = start(chain, HANDLE_PIPELINE);
      TAKE_OUT_OF_BATCH(info, flags, pipelines)
      add_stages(&creation, &info.stage, 1);
      if (creation.handle)
         creation.handle->settings = compute_settings(&info);

      begin(&creation, __func__);
      const VkResult result =
         chain->CreateComputePipelines(device, cache, 1, &info, allocator, &pipelines[i]);
      finish(&creation, result == VK_SUCCESS ? LAYER_KEY(pipelines[i]) : 0);
      all = worse_result(all, result);
      if (!goes_on(result, flags, pipelines, i, count))
         break;
   }
   return all;
}

/* One deferred operation cannot serve several calls, and its results come later. */
VkResult
vkCreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR deferred,
                               VkPipelineCache cache, uint32_t count,
                               const VkRayTracingPipelineCreateInfoKHR *infos,
                               const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   const struct chain *chain = layer_chain(device);
   VkResult all = VK_SUCCESS;

   if (deferred) {
      struct creation creation = start(chain, HANDLE_PIPELINE);
      for (uint32_t i = 0; i < count; i++) {
         add_stages(&creation, infos[i].pStages, infos[i].stageCount);
         add_libraries(&creation, infos[i].pLibraryInfo);
      }
      begin(&creation, __func__);
      all = chain->CreateRayTracingPipelinesKHR(device, deferred, cache, count, infos, allocator,
                                                pipelines);
      finish(&creation, all == VK_SUCCESS || all == VK_OPERATION_NOT_DEFERRED_KHR
                           ? LAYER_KEY(pipelines[0])
                           : 0);
      return all;
   }

   for (uint32_t i = 0; i < count; i++) {
      VkRayTracingPipelineCreateInfoKHR info = infos[i];
      const uint64_t flags = flags_of(info.pNext, info.flags);
      struct creation creation = start(chain, HANDLE_PIPELINE);
      TAKE_OUT_OF_BATCH(info, flags, pipelines)
      add_stages(&creation, info.pStages, info.stageCount);
      add_libraries(&creation, info.pLibraryInfo);

      begin(&creation, __func__);
      const VkResult result = chain->CreateRayTracingPipelinesKHR(device, deferred, cache, 1, &info,
                                                                  allocator, &pipelines[i]);
      finish(&creation, result == VK_SUCCESS ? LAYER_KEY(pipelines[i]) : 0);
      all = worse_result(all, result);
      if (!goes_on(result, flags, pipelines, i, count))
         break;
   }
   return all;
}

/* Stages that are linked have to stay in one call, and the first of them stands for all. */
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
      struct creation creation = start(chain, HANDLE_SHADER_OBJECT);
      for (uint32_t i = first; i < first + step; i++)
         add_code(&creation, infos[i].stage, infos[i].pCode, infos[i].codeSize);

      begin(&creation, __func__);
      result = chain->CreateShadersEXT(device, step, &infos[first], allocator, &shaders[first]);
      finish(&creation, LAYER_KEY(shaders[first]));
   }
   return result;
}
