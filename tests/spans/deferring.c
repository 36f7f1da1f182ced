/* spans-deferring: stands in for Vulkan's loader and for a driver that, unlike Mesa's, makes its
 * pipelines only when a thread joins the deferred operation. The second of three fails. */
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

enum {
   COUNT = 3,
   BLOCKS = 200
};

static const void *instance_table = &instance_table, *device_table = &device_table;
static VkPipeline *results;
static void *blocks[BLOCKS];

static VkResult
create_instance(const void *info, const void *allocator, VkInstance *instance)
{
   (void)info, (void)allocator;
   *instance = (VkInstance)&instance_table;
   return VK_SUCCESS;
}

static VkResult
create_device(VkPhysicalDevice physical, const void *info, const void *allocator, VkDevice *device)
{
   (void)physical, (void)info, (void)allocator;
   *device = (VkDevice)&device_table;
   return VK_SUCCESS;
}

static VkResult
create_pipelines(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache cache,
                 uint32_t count, const void *infos, const void *allocator, VkPipeline *pipelines)
{
   (void)device, (void)operation, (void)cache, (void)count, (void)infos, (void)allocator;
   results = pipelines;
   return VK_OPERATION_DEFERRED_KHR;
}

static VkResult
join(VkDevice device, VkDeferredOperationKHR operation)
{
   (void)device, (void)operation;
   for (int i = 0; i < BLOCKS; i++)
      blocks[i] = malloc(1000);
   for (int i = 0; i < COUNT; i++)
      results[i] = i == 1 ? VK_NULL_HANDLE : blocks[i];
   results = NULL;
   return VK_SUCCESS;
}

static VkResult
get_result(VkDevice device, VkDeferredOperationKHR operation)
{
   (void)device, (void)operation;
   return results ? VK_NOT_READY : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static PFN_vkVoidFunction
find(const void *object, const char *name)
{
   (void)object;
   return !strcmp(name, "vkCreateInstance")                  ? (PFN_vkVoidFunction)create_instance
          : !strcmp(name, "vkCreateDevice")                  ? (PFN_vkVoidFunction)create_device
          : !strcmp(name, "vkCreateRayTracingPipelinesKHR")  ? (PFN_vkVoidFunction)create_pipelines
          : !strcmp(name, "vkDeferredOperationJoinKHR")      ? (PFN_vkVoidFunction)join
          : !strcmp(name, "vkGetDeferredOperationResultKHR") ? (PFN_vkVoidFunction)get_result
                                                             : NULL;
}

static VkDevice
open_device(PFN_vkGetInstanceProcAddr layer)
{
   VkLayerInstanceLink instance_link = {.pfnNextGetInstanceProcAddr =
                                           (PFN_vkGetInstanceProcAddr)find};
   VkLayerDeviceLink device_link = {NULL, (PFN_vkGetInstanceProcAddr)find,
                                    (PFN_vkGetDeviceProcAddr)find};
   VkLayerInstanceCreateInfo instance_chain = {VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO,
                                               .u.pLayerInfo = &instance_link};
   VkLayerDeviceCreateInfo device_chain = {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
                                           .u.pLayerInfo = &device_link};
   VkInstance instance;
   VkDevice device;

   ((PFN_vkCreateInstance)layer(NULL, "vkCreateInstance"))(
      &(VkInstanceCreateInfo){.pNext = &instance_chain}, NULL, &instance);
   ((PFN_vkCreateDevice)layer(instance, "vkCreateDevice"))(
      (VkPhysicalDevice)instance, &(VkDeviceCreateInfo){.pNext = &device_chain}, NULL, &device);
   return device;
}

int
main(void)
{
   const PFN_vkNegotiateLoaderLayerInterfaceVersion negotiate =
      (PFN_vkNegotiateLoaderLayerInterfaceVersion)dlsym(RTLD_DEFAULT, "irmem_vulkan_negotiate");
   VkNegotiateLayerInterface layer = {.loaderLayerInterfaceVersion = 2};
   if (!negotiate || negotiate(&layer) != VK_SUCCESS)
      errx(1, "irmem's layer is not loaded");

   VkDevice device = open_device(layer.pfnGetInstanceProcAddr);
   VkDeferredOperationKHR operation = (VkDeferredOperationKHR)&layer;
   static const VkRayTracingPipelineCreateInfoKHR infos[COUNT];
   VkPipeline pipelines[COUNT];

   memset(pipelines, 0xff, sizeof(pipelines));
#define LAYER(name) ((PFN_##name)layer.pfnGetDeviceProcAddr(device, #name))
   if (LAYER(vkCreateRayTracingPipelinesKHR)(device, operation, VK_NULL_HANDLE, COUNT, infos, NULL,
                                             pipelines) != VK_OPERATION_DEFERRED_KHR ||
       LAYER(vkGetDeferredOperationResultKHR)(device, operation) != VK_NOT_READY ||
       LAYER(vkDeferredOperationJoinKHR)(device, operation) != VK_SUCCESS ||
       LAYER(vkGetDeferredOperationResultKHR)(device, operation) != VK_ERROR_OUT_OF_HOST_MEMORY)
      errx(1, "the layer has changed a result");
   return 0;
}
