/* Instances, devices and the layer's side of the loader's protocol. */
#include "recorder/preload/vulkan/layer.h"

#include "shared/base/system.h"

#include <string.h>
#include <vulkan/vk_layer.h>

static struct chain *_Atomic chains;

/* An object starts with the loader's table, which it shares with its instance or device. */
static const void *
key_of(const void *object)
{
   return *(const void *const *)object;
}

struct chain *
layer_chain(const void *object)
{
   struct chain *chain = chains;

   while (chain && chain->key != key_of(object))
      chain = chain->next;
   return chain;
}

const void *
layer_find_structure(const void *next, uint32_t type)
{
   const VkBaseInStructure *structure = next;

   while (structure && (uint32_t)structure->sType != type)
      structure = structure->pNext;
   return structure;
}

/* The chain is the caller's, but nothing finds it until it gets its key. NULL without memory. */
static struct chain *
take_chain(void)
{
   for (struct chain *chain = chains; chain; chain = chain->next) {
      const void *none = NULL;
      if (atomic_compare_exchange_strong(&chain->key, &none, chain))
         return chain;
   }

   struct chain *chain = system_map(sizeof(*chain));
   if (chain) {
      chain->key = chain;
      for (chain->next = chains; !atomic_compare_exchange_weak(&chains, &chain->next, chain);)
         continue;
   }
   return chain;
}

/* Both kinds start alike. */
static void *
find_link(const void *next, VkStructureType type)
{
   const VkLayerInstanceCreateInfo *info = next;

   while (info && (info->sType != type || info->function != VK_LAYER_LINK_INFO))
      info = info->pNext;
   return (void *)info;
}

static VkResult
vkCreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                 VkInstance *instance)
{
   VkLayerInstanceCreateInfo *link =
      find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
   struct chain *chain = link ? take_chain() : NULL;
   if (!chain)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const PFN_vkGetInstanceProcAddr find = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
   link->u.pLayerInfo = link->u.pLayerInfo->pNext;
   const VkResult result =
      ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(info, allocator, instance);
   if (result == VK_SUCCESS) {
      const char *engine = info->pApplicationInfo ? info->pApplicationInfo->pEngineName : NULL;
      chain->is_internal = engine && !strcmp(engine, "mesa zink");
      chain->instance = *instance;
      chain->api_version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0;
      chain->GetInstanceProcAddr = find;
      chain->DestroyInstance = (PFN_vkDestroyInstance)find(*instance, "vkDestroyInstance");
   }
   chain->key = result == VK_SUCCESS ? key_of(*instance) : NULL;
   return result;
}

static void
vkDestroyInstance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
   struct chain *chain = layer_chain(instance);
   const PFN_vkDestroyInstance destroy = chain->DestroyInstance;

   chain->key = NULL;
   destroy(instance, allocator);
}

/* The question is valid only if both the application and the driver have Vulkan 1.2. */
static void
ask_for_release(const struct chain *instance, VkPhysicalDevice physical, struct handle *device)
{
   if (!device || instance->api_version < VK_API_VERSION_1_2)
      return;

   const PFN_vkGetPhysicalDeviceProperties2 ask =
      (PFN_vkGetPhysicalDeviceProperties2)instance->GetInstanceProcAddr(
         instance->instance, "vkGetPhysicalDeviceProperties2");
   if (!ask)
      return;

   VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
   VkPhysicalDeviceDriverProperties driver = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
   ask(physical, &all);
   if (all.properties.apiVersion < VK_API_VERSION_1_2)
      return;

   all.pNext = &driver;
   ask(physical, &all);
   irmem_api_set_driver(device, driver.driverInfo);
}

static VkResult
vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
               const VkAllocationCallbacks *allocator, VkDevice *device)
{
   const struct chain *instance = layer_chain(physical);
   VkLayerDeviceCreateInfo *link =
      find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
   struct chain *chain = link && instance ? take_chain() : NULL;
   if (!chain)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const VkLayerDeviceLink below = *link->u.pLayerInfo;
   const PFN_vkCreateDevice create =
      (PFN_vkCreateDevice)below.pfnNextGetInstanceProcAddr(instance->instance, "vkCreateDevice");
   link->u.pLayerInfo = below.pNext;
   chain->is_internal = instance->is_internal;
   chain->device = chain->is_internal ? NULL : irmem_api_create(HANDLE_DEVICE, NULL, STAGE_UNKNOWN);

   const bool has_span = chain->device && irmem_api_begin(__func__, SPAN_CREATE, chain->device);
   const VkResult result = create(physical, info, allocator, device);
   if (has_span)
      irmem_api_end(true);
   if (result != VK_SUCCESS) {
      irmem_api_delete(chain->device);
      chain->key = NULL;
      return result;
   }

   irmem_api_identify(chain->device, (uintptr_t)*device, 0);
   ask_for_release(instance, physical, chain->device);
   chain->GetDeviceProcAddr = below.pfnNextGetDeviceProcAddr;
#define LAYER_FUNCTION(name)                                                                       \
   chain->name = (PFN_vk##name)chain->GetDeviceProcAddr(*device, "vk" #name);
   LAYER_FUNCTIONS
#undef LAYER_FUNCTION
   chain->key = key_of(*device);
   return result;
}

void
vkDestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
   struct chain *chain = layer_chain(device);
   const PFN_vkDestroyDevice destroy = chain->DestroyDevice;

   irmem_api_delete(chain->device);
   const bool has_span = chain->device && irmem_api_begin(__func__, SPAN_DELETE, NULL);
   chain->key = NULL;
   destroy(device, allocator);
   if (has_span)
      irmem_api_end(true);
}

VkResult
vkQueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
   const struct chain *chain = layer_chain(queue);
   const VkResult result = chain->QueuePresentKHR(queue, info);

   if (chain->device)
      irmem_api_present();
   return result;
}

/* What the layers below do not have, this one does not have either. */
static PFN_vkVoidFunction
wrap_device_function(const char *name, PFN_vkVoidFunction below)
{
#define LAYER_FUNCTION(function)                                                                   \
   if (below && !strcmp(name, "vk" #function))                                                     \
      return (PFN_vkVoidFunction)vk##function;
   LAYER_FUNCTIONS
#undef LAYER_FUNCTION
   return below;
}

static PFN_vkVoidFunction
vkGetDeviceProcAddr(VkDevice device, const char *name)
{
   const struct chain *chain = layer_chain(device);
   const PFN_vkVoidFunction below = chain->GetDeviceProcAddr(device, name);

   if (!strcmp(name, "vkGetDeviceProcAddr"))
      return (PFN_vkVoidFunction)vkGetDeviceProcAddr;
   return chain->is_internal && strcmp(name, "vkDestroyDevice") != 0
             ? below
             : wrap_device_function(name, below);
}

static PFN_vkVoidFunction
vkGetInstanceProcAddr(VkInstance instance, const char *name)
{
   static const struct {
      const char *name;
      PFN_vkVoidFunction function;
   } own[] = {
      {"vkGetInstanceProcAddr", (PFN_vkVoidFunction)vkGetInstanceProcAddr},
      {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)vkGetDeviceProcAddr},
      {"vkCreateInstance", (PFN_vkVoidFunction)vkCreateInstance},
      {"vkDestroyInstance", (PFN_vkVoidFunction)vkDestroyInstance},
      {"vkCreateDevice", (PFN_vkVoidFunction)vkCreateDevice},
   };

   for (size_t i = 0; i < sizeof(own) / sizeof(own[0]); i++) {
      if (!strcmp(name, own[i].name))
         return own[i].function;
   }
   const struct chain *chain = instance ? layer_chain(instance) : NULL;
   const PFN_vkVoidFunction below = chain ? chain->GetInstanceProcAddr(instance, name) : NULL;
   /* Older loaders take this device function from the instance, as its extension is of that kind.
    */
   return strcmp(name, "vkSetDebugUtilsObjectNameEXT") != 0 ? below
                                                            : wrap_device_function(name, below);
}

VkResult irmem_vulkan_negotiate(VkNegotiateLayerInterface *interface);

VkResult
irmem_vulkan_negotiate(VkNegotiateLayerInterface *interface)
{
   enum {
      VERSION = 2
   };
   if (interface->loaderLayerInterfaceVersion < VERSION)
      return VK_ERROR_INITIALIZATION_FAILED;

   interface->loaderLayerInterfaceVersion = VERSION;
   interface->pfnGetInstanceProcAddr = vkGetInstanceProcAddr;
   interface->pfnGetDeviceProcAddr = vkGetDeviceProcAddr;
   interface->pfnGetPhysicalDeviceProcAddr = NULL;
   return VK_SUCCESS;
}
