/* The functions of Vulkan that the loader calls, as vk.CreateDevice(). Those of an extension that
 * is not enabled are NULL.
 */
#ifndef FUNCTIONS_H
#define FUNCTIONS_H

#define VK_NO_PROTOTYPES
#include "shader_object_ext.h"

/* clang-format off */
#define INSTANCE_FUNCTIONS(X) \
   X(CreateDevice) X(DestroyInstance) X(EnumerateDeviceExtensionProperties) \
   X(EnumeratePhysicalDevices) X(GetDeviceProcAddr) X(GetPhysicalDeviceMemoryProperties) \
   X(GetPhysicalDeviceProperties2) X(SetDebugUtilsObjectNameEXT)

#define DEVICE_FUNCTIONS(X) \
   X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
   X(BindBufferMemory) X(BindImageMemory) X(CmdBindDescriptorSets) X(CmdBindPipeline) \
   X(CmdBindShadersEXT) X(CmdClearColorImage) X(CmdDispatch) X(CmdPipelineBarrier) \
   X(CmdPushConstants) X(CreateBuffer) X(CreateCommandPool) X(CreateComputePipelines) \
   X(CreateDescriptorPool) X(CreateDescriptorSetLayout) X(CreateGraphicsPipelines) X(CreateImage) \
   X(CreateImageView) X(CreatePipelineCache) X(CreatePipelineLayout) \
   X(CreateRayTracingPipelinesKHR) X(CreateSampler) X(CreateShaderModule) X(CreateShadersEXT) \
   X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) \
   X(DestroyDevice) X(DestroyImage) X(DestroyImageView) X(DestroyPipeline) \
   X(DestroyPipelineCache) X(DestroyPipelineLayout) X(DestroySampler) X(DestroyShaderEXT) \
   X(DestroyShaderModule) X(EndCommandBuffer) X(FreeMemory) X(GetBufferMemoryRequirements) \
   X(GetDeviceQueue) X(GetImageMemoryRequirements) X(MapMemory) X(QueueSubmit) X(QueueWaitIdle) \
   X(ResetCommandPool) X(UpdateDescriptorSets)
/* clang-format on */

#define DECLARE(name) PFN_vk##name name;
extern struct functions {
   DECLARE(GetInstanceProcAddr)
   DECLARE(CreateInstance)
   INSTANCE_FUNCTIONS(DECLARE)
   DEVICE_FUNCTIONS(DECLARE)
} vk;

/* In this order, as the instance and the device come to exist. */
void functions_load_global(void);
void functions_load_instance(VkInstance instance);
void functions_load_device(VkDevice device);

#endif
