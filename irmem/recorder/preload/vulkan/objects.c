/* Shader modules, debug names, and the end of objects that have handles. */
#include "recorder/preload/vulkan/layer.h"

VkResult
vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                     const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
   const struct chain *chain = layer_chain(device);
   struct handle *shader = irmem_api_create(HANDLE_SHADER, chain->device, STAGE_UNKNOWN);

   irmem_api_set_binary(shader, info->pCode, info->codeSize);
   const bool has_span = irmem_api_begin(__func__, SPAN_CREATE, shader);
   const VkResult result = chain->CreateShaderModule(device, info, allocator, module);
   if (has_span)
      irmem_api_end(true);

   if (result == VK_SUCCESS)
      irmem_api_identify(shader, LAYER_KEY(*module), 0);
   else
      irmem_api_delete(shader);
   return result;
}

/* Returns whether a span has begun. */
static bool
begin_destroying(const struct chain *chain, const char *call, enum handle_kind kind, uint64_t key)
{
   irmem_api_delete(irmem_api_find(kind, chain->device, key));
   return irmem_api_begin(call, SPAN_DELETE, NULL);
}

#define DESTROYER(function, Type, kind)                                                            \
   void vk##function(VkDevice device, Type object, const VkAllocationCallbacks *allocator)         \
   {                                                                                               \
      const struct chain *chain = layer_chain(device);                                             \
      const bool has_span = begin_destroying(chain, __func__, kind, LAYER_KEY(object));            \
      chain->function(device, object, allocator);                                                  \
      if (has_span)                                                                                \
         irmem_api_end(true);                                                                      \
   }
DESTROYER(DestroyShaderModule, VkShaderModule, HANDLE_SHADER)
DESTROYER(DestroyPipeline, VkPipeline, HANDLE_PIPELINE)
DESTROYER(DestroyShaderEXT, VkShaderEXT, HANDLE_SHADER_OBJECT)

/* Both extensions number these types alike. */
static void
set_label(const struct chain *chain, uint32_t type, uint64_t key, const char *label)
{
   const enum handle_kind kind = type == VK_OBJECT_TYPE_SHADER_MODULE ? HANDLE_SHADER
                                 : type == VK_OBJECT_TYPE_PIPELINE    ? HANDLE_PIPELINE
                                 : type == NEWER_OBJECT_TYPE_SHADER   ? HANDLE_SHADER_OBJECT
                                                                      : HANDLE_KINDS;
   if (kind != HANDLE_KINDS)
      irmem_api_set_label(irmem_api_find(kind, chain->device, key), label, -1);
}

VkResult
vkSetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
   const struct chain *chain = layer_chain(device);

   set_label(chain, info->objectType, info->objectHandle, info->pObjectName);
   return chain->SetDebugUtilsObjectNameEXT ? chain->SetDebugUtilsObjectNameEXT(device, info)
                                            : VK_SUCCESS;
}

VkResult
vkDebugMarkerSetObjectNameEXT(VkDevice device, const VkDebugMarkerObjectNameInfoEXT *info)
{
   const struct chain *chain = layer_chain(device);

   set_label(chain, info->objectType, info->object, info->pObjectName);
   return chain->DebugMarkerSetObjectNameEXT(device, info);
}
