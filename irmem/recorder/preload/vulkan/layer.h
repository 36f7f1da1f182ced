/* A Vulkan layer that reports shader modules, pipelines and frames. It is part of the preloaded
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

#define LAYER_FUNCTIONS(X)                                                                         \
   X(DestroyDevice)                                                                                \
   X(QueuePresentKHR)                                                                              \
   X(SetDebugUtilsObjectNameEXT)                                                                   \
   X(DebugMarkerSetObjectNameEXT)                                                                  \
   X(CreateShaderModule)                                                                           \
   X(DestroyShaderModule)                                                                          \
   X(CreatePipelineLayout)                                                                         \
   X(CreateRenderPass)                                                                             \
   X(CreateRenderPass2)                                                                            \
   X(CreateRenderPass2KHR)                                                                         \
   X(DeferredOperationJoinKHR)                                                                     \
   X(GetDeferredOperationResultKHR)                                                                \
   X(CreateGraphicsPipelines)                                                                      \
   X(CreateComputePipelines)                                                                       \
   X(CreateRayTracingPipelinesKHR)                                                                 \
   X(DestroyPipeline)                                                                              \
   X(CreateShadersEXT)                                                                             \
   X(DestroyShaderEXT)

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
#define LAYER_FIELD(name) PFN_vk##name name;
   LAYER_FUNCTIONS(LAYER_FIELD)
};

/* That of any dispatchable object. */
struct chain *layer_chain(const void *object);

/* The structure of this type in a pNext chain, or NULL. */
const void *layer_find_structure(const void *next, uint32_t type);

#define LAYER_WRAPPER(name) __typeof__(*(PFN_vk##name)0) vk##name;
LAYER_FUNCTIONS(LAYER_WRAPPER)

/* A handle is a pointer or a 64-bit number, by the width of the program. */
#if VK_USE_64_BIT_PTR_DEFINES
#define LAYER_KEY(handle) ((uint64_t)(uintptr_t)(handle))
#else
#define LAYER_KEY(handle) (handle)
#endif

#pragma GCC visibility pop
#endif
