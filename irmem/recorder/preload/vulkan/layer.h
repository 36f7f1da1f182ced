/* A Vulkan layer that reports the application's objects and frames. It is part of the preloaded
 * library, which Vulkan's loader finds by its name, since it is loaded already.
 *
 * The wrappers have the names of the functions that they wrap, so that stacks show the API call.
 */
#ifndef IRMEM_RECORDER_PRELOAD_VULKAN_LAYER_H
#define IRMEM_RECORDER_PRELOAD_VULKAN_LAYER_H

#define VK_NO_PROTOTYPES
#include "recorder/hooks/api.h"
#include "recorder/preload/vulkan/newer.h"

#pragma GCC visibility push(hidden)

#define LAYER_RESOURCE_FUNCTIONS(type) LAYER_FUNCTION(Create##type) LAYER_FUNCTION(Destroy##type)

/* Define LAYER_FUNCTION(name) first. */
#define LAYER_FUNCTIONS                                                                            \
   OBJECTS_VULKAN_RESOURCES(LAYER_RESOURCE_FUNCTIONS)                                              \
   LAYER_FUNCTION(DestroyDevice)                                                                   \
   LAYER_FUNCTION(QueuePresentKHR)                                                                 \
   LAYER_FUNCTION(SetDebugUtilsObjectNameEXT)                                                      \
   LAYER_FUNCTION(DebugMarkerSetObjectNameEXT)                                                     \
   LAYER_FUNCTION(CreateShaderModule)                                                              \
   LAYER_FUNCTION(DestroyShaderModule)                                                             \
   LAYER_FUNCTION(AllocateMemory)                                                                  \
   LAYER_FUNCTION(FreeMemory)                                                                      \
   LAYER_FUNCTION(BeginCommandBuffer)                                                              \
   LAYER_FUNCTION(CmdBindPipeline)                                                                 \
   LAYER_FUNCTION(CmdBindShadersEXT)                                                               \
   LAYER_FUNCTION(CreateRenderPass2)                                                               \
   LAYER_FUNCTION(CreateRenderPass2KHR)                                                            \
   LAYER_FUNCTION(DeferredOperationJoinKHR)                                                        \
   LAYER_FUNCTION(GetDeferredOperationResultKHR)                                                   \
   LAYER_FUNCTION(CreateGraphicsPipelines)                                                         \
   LAYER_FUNCTION(CreateComputePipelines)                                                          \
   LAYER_FUNCTION(CreateRayTracingPipelinesKHR)                                                    \
   LAYER_FUNCTION(DestroyPipeline)                                                                 \
   LAYER_FUNCTION(CreateShadersEXT)                                                                \
   LAYER_FUNCTION(DestroyShaderEXT)

/* An instance or a device, with the functions of the layer below. */
struct chain {
   const void *_Atomic key; /* NULL if this is free for another */
   struct chain *next;
   bool is_internal; /* a GL driver's, whose pipelines are not the application's */

   PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
   PFN_vkDestroyInstance DestroyInstance;
   VkInstance instance;
   uint32_t api_version; /* that the application asked for, or 0 */

   struct handle *device;
   PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
#define LAYER_FUNCTION(name) PFN_vk##name name;
   LAYER_FUNCTIONS
#undef LAYER_FUNCTION
};

/* That of any dispatchable object. */
struct chain *layer_chain(const void *object);

/* The structure of this type in a pNext chain, or NULL. */
const void *layer_find_structure(const void *next, uint32_t type);

#define LAYER_FUNCTION(name) __typeof__(*(PFN_vk##name)0) vk##name;
LAYER_FUNCTIONS
#undef LAYER_FUNCTION

/* A handle is a pointer or a 64-bit number, by the width of the program. */
#if VK_USE_64_BIT_PTR_DEFINES
#define LAYER_KEY(handle) ((uint64_t)(uintptr_t)(handle))
#else
#define LAYER_KEY(handle) (handle)
#endif

#pragma GCC visibility pop
#endif
