/* spans-vulkan-calls SCENE [mended]: one of the less usual ways to make pipelines or shaders, from
 * comp.spv, vert.spv, frag.spv and rgen.spv in the working directory. */
#include "scenes.h"
#include "vulkan_device.h"

#include <stdbool.h>
#include <string.h>

enum {
   TIMES = 12,

   /* From the Vulkan specification, for older headers. */
   SHADER_OBJECT_FEATURES = 1000482000,
   SHADER_CREATE_INFO = 1000482002,
   PIPELINE_BINARY_FEATURES = 1000483000,
   PIPELINE_BINARY_CREATE_INFO = 1000483001,
   MAINTENANCE_5_FEATURES = 1000470000,
};

static const uint64_t capture_data_bit = 0x80000000;

static bool is_mended;
static VkPipeline pipelines[TIMES];
static VkShaderEXT shaders[2];

static VkComputePipelineCreateInfo
describe_compute(VkShaderModule module, VkPipelineLayout layout)
{
   return (VkComputePipelineCreateInfo){VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = device_stage(VK_SHADER_STAGE_COMPUTE_BIT, module),
                                        .layout = layout};
}

static void
make_compute(VkPipelineCache cache, const VkComputePipelineCreateInfo *info, VkPipeline *pipeline)
{
   if (vkCreateComputePipelines(device, cache, 1, info, NULL, pipeline) != VK_SUCCESS)
      errx(1, "cannot make a pipeline");
}

/* Each pipeline has a layout of its own, at the address of the one before. If mended, they differ.
 */
static void
scene_layouts(void)
{
   device_open(NULL, 0);
   VkComputePipelineCreateInfo info = describe_compute(device_load_module("comp.spv"), NULL);
   int reused = 0;

   for (int i = 0; i < TIMES; i++) {
      VkPipelineLayout old = info.layout;
      info.layout = device_make_layout(is_mended ? 4 + 4 * i : 4);
      reused += info.layout == old;
      make_compute(VK_NULL_HANDLE, &info, &pipelines[i]);
      vkDestroyPipelineLayout(device, info.layout, NULL);
   }
   if (reused < TIMES / 2)
      errx(1, "the driver has reused only %d handles", reused);
}

/* The first is destroyed, and the second only if mended. */
static void
scene_linked(void)
{
   device_open(&(struct extension){"VK_EXT_shader_object", SHADER_OBJECT_FEATURES}, 1);
   VkShaderCreateInfoEXT infos[2];

   for (int i = 0; i < 2; i++) {
      const VkShaderModuleCreateInfo spirv = device_read_spirv(i ? "frag.spv" : "vert.spv");
      infos[i] = (VkShaderCreateInfoEXT){(VkStructureType)SHADER_CREATE_INFO,
                                         .flags = NEWER_SHADER_LINK_STAGE_BIT,
                                         .stage = i ? VK_SHADER_STAGE_FRAGMENT_BIT
                                                    : VK_SHADER_STAGE_VERTEX_BIT,
                                         .nextStage = i ? 0 : VK_SHADER_STAGE_FRAGMENT_BIT,
                                         .codeType = NEWER_SHADER_CODE_TYPE_SPIRV,
                                         .codeSize = spirv.codeSize,
                                         .pCode = spirv.pCode,
                                         .pName = "main"};
   }
   MUST(DEVICE_FUNCTION(vkCreateShadersEXT)(device, 2, infos, NULL, shaders));
   for (int i = 0; i < 1 + is_mended; i++)
      DEVICE_FUNCTION(vkDestroyShaderEXT)(device, shaders[i], NULL);
   device_close();
}

static void
scene_identifiers(void)
{
   device_open(
      &(struct extension){"VK_EXT_shader_module_identifier",
                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT},
      1);
   VkComputePipelineCreateInfo info =
      describe_compute(device_load_module("comp.spv"), device_make_layout(0));
   VkShaderModuleIdentifierEXT identifier = {.sType =
                                                VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
   VkPipelineCache cache;

   MUST(vkCreatePipelineCache(
      device, &(VkPipelineCacheCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO},
      NULL, &cache));
   make_compute(cache, &info, &pipelines[0]);
   DEVICE_FUNCTION(vkGetShaderModuleIdentifierEXT)(device, info.stage.module, &identifier);

   info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
   info.stage.module = VK_NULL_HANDLE;
   info.stage.pNext = &(VkPipelineShaderStageModuleIdentifierCreateInfoEXT){
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT,
      .identifierSize = identifier.identifierSize, .pIdentifier = identifier.identifier};
   for (int i = 1; i < TIMES; i++)
      make_compute(cache, &info, &pipelines[i]);
}

static void
scene_binaries(void)
{
   device_open((struct extension[]){{"VK_KHR_pipeline_binary", PIPELINE_BINARY_FEATURES},
                                    {"VK_KHR_maintenance5", MAINTENANCE_5_FEATURES}},
               2);
   VkComputePipelineCreateInfo info =
      describe_compute(device_load_module("comp.spv"), device_make_layout(0));

   info.pNext = &(struct newer_pipeline_flags){(VkStructureType)NEWER_STRUCTURE_TYPE_PIPELINE_FLAGS,
                                               NULL, capture_data_bit};
   make_compute(VK_NULL_HANDLE, &info, &pipelines[0]);

   const struct {
      VkStructureType sType;
      const void *pNext, *pKeysAndDataInfo;
      VkPipeline pipeline;
      const void *pPipelineCreateInfo;
   } request = {(VkStructureType)PIPELINE_BINARY_CREATE_INFO, .pipeline = pipelines[0]};
   static uint64_t handles[4];
   /* The structure for the results differs from the one for a pipeline only in its type. */
   struct newer_pipeline_binaries binaries = {1000483009, NULL, 4, handles};
   MUST(((VkResult(*)(VkDevice, const void *, const void *, void *))vkGetDeviceProcAddr(
      device, "vkCreatePipelineBinariesKHR"))(device, &request, NULL, &binaries));

   binaries.sType = (VkStructureType)NEWER_STRUCTURE_TYPE_PIPELINE_BINARIES;
   info.pNext = &binaries;
   info.stage.module = VK_NULL_HANDLE;
   for (int i = 1; i < TIMES; i++)
      make_compute(VK_NULL_HANDLE, &info, &pipelines[i]);
}

/* Two pipelines in one call, which are destroyed only if mended. */
static void
scene_deferred(void)
{
   device_open(
      (struct extension[]){{"VK_KHR_deferred_host_operations", 0},
                           {"VK_KHR_acceleration_structure",
                            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR},
                           {"VK_KHR_ray_tracing_pipeline",
                            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR}},
      3);
   const VkPipelineShaderStageCreateInfo stage =
      device_stage(VK_SHADER_STAGE_RAYGEN_BIT_KHR, device_load_module("rgen.spv"));
   const VkRayTracingShaderGroupCreateInfoKHR group = {
      VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
      .closestHitShader = VK_SHADER_UNUSED_KHR, .anyHitShader = VK_SHADER_UNUSED_KHR,
      .intersectionShader = VK_SHADER_UNUSED_KHR};
   const VkRayTracingPipelineCreateInfoKHR info = {
      VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .stageCount = 1,
      .pStages = &stage,
      .groupCount = 1,
      .pGroups = &group,
      .layout = device_make_layout(0)};
   VkDeferredOperationKHR operation;

   MUST(DEVICE_FUNCTION(vkCreateDeferredOperationKHR)(device, NULL, &operation));
   if (DEVICE_FUNCTION(vkCreateRayTracingPipelinesKHR)(
          device, operation, VK_NULL_HANDLE, 2, (VkRayTracingPipelineCreateInfoKHR[]){info, info},
          NULL, pipelines) != VK_OPERATION_DEFERRED_KHR)
      errx(1, "the driver has not deferred the work");
   MUST(DEVICE_FUNCTION(vkDeferredOperationJoinKHR)(device, operation));
   DEVICE_FUNCTION(vkDestroyDeferredOperationKHR)(device, operation, NULL);

   for (int i = 0; is_mended && i < 2; i++)
      vkDestroyPipeline(device, pipelines[i], NULL);
   vkDestroyShaderModule(device, stage.module, NULL);
   vkDestroyPipelineLayout(device, info.layout, NULL);
   device_close();
}

int
main(int argc, char **argv)
{
   static const struct scene scenes[] = {
      {"layouts", scene_layouts},         {"linked", scene_linked},
      {"identifiers", scene_identifiers}, {"binaries", scene_binaries},
      {"deferred", scene_deferred},       {0},
   };

   is_mended = argc > 2;
   scenes_choose(scenes, argv, "mended")->run();
   return 0;
}
