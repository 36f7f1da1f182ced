#include "vulkan_device.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
   MOST_EXTENSIONS = 4,
   MOST_WORDS = 1 << 14
};

VkInstance instance;
VkPhysicalDevice physical;
VkDevice device;

void
device_open(const struct extension *extensions, uint32_t count)
{
   const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                          .apiVersion = VK_API_VERSION_1_3};
   const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1, .pQueuePriorities = &(float){1}};
   VkPhysicalDeviceVulkan13Features core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            .pipelineCreationCacheControl = VK_TRUE,
                                            .dynamicRendering = VK_TRUE};
   struct {
      VkStructureType sType;
      void *pNext;
      VkBool32 features[8];
   } chain[MOST_EXTENSIONS];
   const char *names[MOST_EXTENSIONS], *const surfaces[] = {"VK_KHR_surface",
                                                            "VK_EXT_headless_surface"};
   const bool is_presenting = count && !strcmp(extensions[0].name, "VK_KHR_swapchain");

   for (uint32_t i = 0; i < count; i++) {
      names[i] = extensions[i].name;
      chain[i] = (__typeof__(*chain)){extensions[i].features, core.pNext, {VK_TRUE}};
      if (extensions[i].features)
         core.pNext = &chain[i];
   }
   MUST(vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                 .pApplicationInfo = &application,
                                                 .enabledExtensionCount = is_presenting ? 2 : 0,
                                                 .ppEnabledExtensionNames = surfaces},
                         NULL, &instance));
   MUST(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
   const VkResult result = vkCreateDevice(
      physical,
      &(VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &core, .queueCreateInfoCount = 1,
                            .pQueueCreateInfos = &queue, .enabledExtensionCount = count,
                            .ppEnabledExtensionNames = names},
      NULL, &device);
   if (result != VK_SUCCESS)
      errx(result == VK_ERROR_EXTENSION_NOT_PRESENT ? 77 : 1, "cannot open a device: %d", result);
}

void
device_close(void)
{
   vkDestroyDevice(device, NULL);
   vkDestroyInstance(instance, NULL);
}

VkShaderModuleCreateInfo
device_read_spirv(const char *path)
{
   static uint32_t words[MOST_WORDS];
   static size_t used;
   FILE *file = fopen(path, "rb");
   if (!file)
      err(1, "%s", path);

   const size_t count = fread(words + used, sizeof(*words), MOST_WORDS - used, file);
   fclose(file);
   used += count;
   return (VkShaderModuleCreateInfo){VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = count * sizeof(*words),
                                     .pCode = words + used - count};
}

VkShaderModule
device_load_module(const char *path)
{
   const VkShaderModuleCreateInfo spirv = device_read_spirv(path);
   VkShaderModule module;

   MUST(vkCreateShaderModule(device, &spirv, NULL, &module));
   return module;
}

VkPipelineLayout
device_make_layout(uint32_t push_constant_bytes)
{
   const VkPipelineLayoutCreateInfo info = {
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .pushConstantRangeCount = push_constant_bytes ? 1 : 0,
      .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, push_constant_bytes}};
   VkPipelineLayout layout;

   MUST(vkCreatePipelineLayout(device, &info, NULL, &layout));
   return layout;
}

VkPipelineShaderStageCreateInfo
device_stage(VkShaderStageFlagBits stage, VkShaderModule module)
{
   return (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = stage, .module = module, .pName = "main"};
}
