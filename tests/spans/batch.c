/* spans-batch FILE.spv: one call for four compute pipelines, of which the second derives from the
 * first, and the third may not be compiled and ends the call. Prints what comes of it. */
#include <err.h>
#include <stdio.h>
#include <vulkan/vulkan.h>

enum {
   COUNT = 4
};

static VkDevice
open_device(void)
{
   const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                          .apiVersion = VK_API_VERSION_1_3};
   const VkPhysicalDeviceVulkan13Features features = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .pipelineCreationCacheControl = VK_TRUE};
   const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1, .pQueuePriorities = &(float){1}};
   VkInstance instance;
   VkPhysicalDevice physical;
   VkDevice device;

   if (vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                .pApplicationInfo = &application},
                        NULL, &instance) < 0 ||
       vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical) < 0 ||
       vkCreateDevice(physical,
                      &(VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                                            .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue},
                      NULL, &device) < 0)
      errx(1, "cannot open a device");
   return device;
}

int
main(int argc, char **argv)
{
   static const VkPipelineCreateFlags flags[COUNT] = {
      VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT, VK_PIPELINE_CREATE_DERIVATIVE_BIT,
      VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
         VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT};
   static uint32_t code[1024];
   FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
   if (!file)
      errx(2, "usage: spans-batch FILE.spv");

   const VkShaderModuleCreateInfo spirv = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = fread(code, 1, sizeof(code), file),
                                           .pCode = code};
   VkDevice device = open_device();
   VkShaderModule module;
   VkPipelineLayout layout;
   fclose(file);
   if (vkCreateShaderModule(device, &spirv, NULL, &module) < 0 ||
       vkCreatePipelineLayout(
          device,
          &(VkPipelineLayoutCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO},
          NULL, &layout) < 0)
      errx(1, "cannot make a module and a layout");

   VkComputePipelineCreateInfo infos[COUNT];
   VkPipeline pipelines[COUNT];
   for (int i = 0; i < COUNT; i++) {
      infos[i] = (VkComputePipelineCreateInfo){
         VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .flags = flags[i],
         .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                   .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main"},
         .layout = layout, .basePipelineIndex = i == 1 ? 0 : -1};
   }
   printf("%d", vkCreateComputePipelines(device, VK_NULL_HANDLE, COUNT, infos, NULL, pipelines));
   for (int i = 0; i < COUNT; i++)
      printf(" %s", pipelines[i] ? "made" : "null");
   putchar('\n');
   return 0;
}
