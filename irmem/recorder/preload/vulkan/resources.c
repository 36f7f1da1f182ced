/* Objects that are not compiled, and the command buffers in which pipelines are used. */
#include "recorder/preload/vulkan/settings.h"

static void
end_creating(bool has_span, enum object_kind kind, const void *info, uint64_t key)
{
   if (has_span)
      irmem_api_end_resource(kind, key);
   if (key)
      settings_note_resource(kind, info, key);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): types cannot be put in brackets. */
#define CREATOR(function, Info, Type)                                                              \
   VkResult vk##function(VkDevice device, const Info *info,                                        \
                         const VkAllocationCallbacks *allocator, Type *object)                     \
   {                                                                                               \
      const bool has_span = irmem_api_begin(__func__, SPAN_CREATE, NULL);                          \
      const VkResult result = layer_chain(device)->function(device, info, allocator, object);      \
      end_creating(has_span, KIND_##Type, info, result == VK_SUCCESS ? LAYER_KEY(*object) : 0);    \
      return result;                                                                               \
   }

#define DESTROYER(function, Type)                                                                  \
   void vk##function(VkDevice device, Type object, const VkAllocationCallbacks *allocator)         \
   {                                                                                               \
      if (object)                                                                                  \
         irmem_api_destroy_resource(KIND_##Type);                                                  \
      layer_chain(device)->function(device, object, allocator);                                    \
   }
/* NOLINTEND(bugprone-macro-parentheses) */

#define BOTH(type)                                                                                 \
   CREATOR(Create##type, Vk##type##CreateInfo, Vk##type) DESTROYER(Destroy##type, Vk##type)
OBJECTS_VULKAN_RESOURCES(BOTH)
CREATOR(CreateRenderPass2, VkRenderPassCreateInfo2, VkRenderPass)
CREATOR(CreateRenderPass2KHR, VkRenderPassCreateInfo2, VkRenderPass)
CREATOR(AllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory)
DESTROYER(FreeMemory, VkDeviceMemory)

VkResult
vkBeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
   const struct chain *chain = layer_chain(commands);

   irmem_api_record(chain->device, (uintptr_t)commands, HANDLE_PIPELINE, 0);
   return chain->BeginCommandBuffer(commands, info);
}

void
vkCmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
   const struct chain *chain = layer_chain(commands);

   if (pipeline)
      irmem_api_record(chain->device, (uintptr_t)commands, HANDLE_PIPELINE, LAYER_KEY(pipeline));
   chain->CmdBindPipeline(commands, point, pipeline);
}

void
vkCmdBindShadersEXT(VkCommandBuffer commands, uint32_t count, const VkShaderStageFlagBits *stages,
                    const VkShaderEXT *shaders)
{
   const struct chain *chain = layer_chain(commands);

   for (uint32_t i = 0; shaders && i < count; i++) {
      if (shaders[i])
         irmem_api_record(chain->device, (uintptr_t)commands, HANDLE_SHADER_OBJECT,
                          LAYER_KEY(shaders[i]));
   }
   chain->CmdBindShadersEXT(commands, count, stages, shaders);
}
