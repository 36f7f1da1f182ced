/* spans-batch FILE.spv: one call for four compute pipelines, of which the second derives from the
 * first, and the third may not be compiled and ends the call. Prints what comes of it. */
#include "vulkan_device.h"

#include <err.h>
#include <stdio.h>

enum {
   COUNT = 4
};

int
main(int argc, char **argv)
{
   static const VkPipelineCreateFlags flags[COUNT] = {
      VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT, VK_PIPELINE_CREATE_DERIVATIVE_BIT,
      VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
         VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT};
   if (argc != 2)
      errx(2, "usage: spans-batch FILE.spv");

   device_open(NULL, 0);
   VkShaderModule module = device_load_module(argv[1]);
   VkPipelineLayout layout = device_make_layout(0);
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
