#include "device.h"

#include "options.h"
#include "report.h"
#include "sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct device device;

const VkPushConstantRange device_push_constants = {VK_SHADER_STAGE_ALL, 0, sizeof(int32_t)};

struct requirements {
   const char *extensions[8];
   uint32_t extension_count;
   void *features;
};

static void
create_instance(void)
{
   const VkApplicationInfo application = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
      .pApplicationName = "pipeline-loader",
      .apiVersion = VK_API_VERSION_1_3,
   };
   const VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo = &application,
      .enabledExtensionCount = options.label ? 1 : 0,
      .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
   };
   functions_load_global();
   MUST(CreateInstance, &info, NULL, &device.instance);
   functions_load_instance(device.instance);
}

static void
choose_physical_device(void)
{
   uint32_t count = 1;
   if (vk.EnumeratePhysicalDevices(device.instance, &count, &device.physical) < 0 || count == 0)
      fail("Vulkan has no device");

   VkPhysicalDeviceDriverProperties driver = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
   };
   VkPhysicalDeviceProperties2 properties = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
      .pNext = &driver,
   };
   vk.GetPhysicalDeviceProperties2(device.physical, &properties);
   printf("device: %s\ndriver: %s, %s\n", properties.properties.deviceName, driver.driverName,
          driver.driverInfo);
}

static bool
has_extension(const char *name)
{
   uint32_t count;
   MUST(EnumerateDeviceExtensionProperties, device.physical, NULL, &count, NULL);
   VkExtensionProperties *extensions = allocate(count, sizeof(*extensions));
   MUST(EnumerateDeviceExtensionProperties, device.physical, NULL, &count, extensions);
   bool found = false;
   for (uint32_t i = 0; i < count; i++)
      found |= strcmp(extensions[i].extensionName, name) == 0;
   free(extensions);
   return found;
}

/* features is the extension's structure for the pNext chain, or NULL if it has none. */
static void
require(struct requirements *needs, const char *extension, void *features)
{
   if (!has_extension(extension))
      fail("the device has no %s", extension);
   needs->extensions[needs->extension_count++] = extension;
   if (features) {
      memcpy((char *)features + offsetof(VkBaseOutStructure, pNext), &needs->features,
             sizeof(needs->features));
      needs->features = features;
   }
}

static void
create_device(bool ray_tracing)
{
   VkPhysicalDeviceVulkan13Features core = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .dynamicRendering = true,
   };
   VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT,
      .graphicsPipelineLibrary = true,
   };
   VkPhysicalDeviceShaderObjectFeaturesEXT shader_objects = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
      .shaderObject = true,
   };
   VkPhysicalDeviceAccelerationStructureFeaturesKHR scenes = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
      .accelerationStructure = true,
   };
   VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
      .rayTracingPipeline = true,
   };

   struct requirements needs = {.features = &core};
   /* The same extension allows stages without modules. */
   if (options.libraries || options.inline_spirv) {
      require(&needs, VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME, &libraries);
      require(&needs, VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, NULL);
   }
   if (options.shader_objects)
      require(&needs, VK_EXT_SHADER_OBJECT_EXTENSION_NAME, &shader_objects);
   if (ray_tracing) {
      require(&needs, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, &rays);
      require(&needs, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, &scenes);
      require(&needs, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME, NULL);
   }

   /* In Mesa's drivers the first family of queues can do everything. */
   const VkDeviceQueueCreateInfo queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueCount = 1,
      .pQueuePriorities = &(float){1},
   };
   const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = needs.features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = needs.extension_count,
      .ppEnabledExtensionNames = needs.extensions,
   };
   MUST(CreateDevice, device.physical, &info, NULL, &device.handle);
   functions_load_device(device.handle);
}

static void
create_layouts(bool ray_tracing)
{
   const VkDescriptorSetLayoutBinding bindings[] = {
      {BINDING_RESULTS, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL},
      {BINDING_IMAGE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL, NULL},
      {BINDING_SCENE, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1, VK_SHADER_STAGE_ALL, NULL},
   };
   const VkDescriptorSetLayoutCreateInfo set = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = ray_tracing ? 3 : 2,
      .pBindings = bindings,
   };
   MUST(CreateDescriptorSetLayout, device.handle, &set, NULL, &device.set_layout);

   const VkPipelineLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &device.set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &device_push_constants,
   };
   MUST(CreatePipelineLayout, device.handle, &layout, NULL, &device.layout);
}

void
device_open(bool ray_tracing)
{
   create_instance();
   choose_physical_device();
   create_device(ray_tracing);
   create_layouts(ray_tracing);
   if (options.cache) {
      const VkPipelineCacheCreateInfo info = {
         .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
      };
      MUST(CreatePipelineCache, device.handle, &info, NULL, &device.cache);
   }
}

void
device_close(void)
{
   vk.DestroyPipelineCache(device.handle, device.cache, NULL);
   vk.DestroyPipelineLayout(device.handle, device.layout, NULL);
   vk.DestroyDescriptorSetLayout(device.handle, device.set_layout, NULL);
   vk.DestroyDevice(device.handle, NULL);
   vk.DestroyInstance(device.instance, NULL);
   device = (struct device){0};
}

void
device_label(VkObjectType type, uint64_t object, const char *name, const char *suffix)
{
   if (!options.label)
      return;
   char text[MAX_NAME + 32];
   snprintf(text, sizeof(text), "%s%s", name, suffix);
   const VkDebugUtilsObjectNameInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = type,
      .objectHandle = object,
      .pObjectName = text,
   };
   MUST(SetDebugUtilsObjectNameEXT, device.handle, &info);
}
