/* holders-vulkan SCENE [threaded]: a Vulkan game with one habit. It reads comp.spv, vert.spv and
 * frag.spv from the working directory. */
#include "scenes.h"
#include "vulkan_frames.h"

#include <irmem/irmem.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
   FEW = 24,
   MANY = 200,
   FRAMES = 140, /* enough for growth to be judged */
   MOST_THREADS = 4,
};

static int thread_count = 1;
static VkShaderModule compute, vertex, fragment;
static VkPipelineLayout layout;
static VkPipelineCache cache;
static VkPipeline pipelines[MANY];
static VkCommandBuffer command_buffers[FEW];
static VkCommandPool command_pool;

static void
load_shaders(void)
{
   compute = device_load_module("comp.spv");
   vertex = device_load_module("vert.spv");
   fragment = device_load_module("frag.spv");
   layout = device_make_layout(0);
}

static void
make_cache(void)
{
   const VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};

   MUST(vkCreatePipelineCache(device, &info, NULL, &cache));
}

static VkSpecializationInfo
specialize(const int *variant)
{
   static const VkSpecializationMapEntry entry = {.size = sizeof(int)};
   return (VkSpecializationInfo){1, &entry, sizeof(int), variant};
}

static VkPipeline
make_compute(int variant)
{
   const VkSpecializationInfo constants = specialize(&variant);
   VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                       .stage = device_stage(VK_SHADER_STAGE_COMPUTE_BIT, compute),
                                       .layout = layout};
   VkPipeline pipeline;

   info.stage.pSpecializationInfo = &constants;
   MUST(vkCreateComputePipelines(device, cache, 1, &info, NULL, &pipeline));
   return pipeline;
}

/* It has no tessellation, so Vulkan ignores that pointer. */
static VkPipeline
make_graphics(int variant, float depth_bias)
{
   const VkSpecializationInfo constants = specialize(&variant);
   VkPipelineShaderStageCreateInfo stages[] = {
      device_stage(VK_SHADER_STAGE_VERTEX_BIT, vertex),
      device_stage(VK_SHADER_STAGE_FRAGMENT_BIT, fragment)};
   const VkGraphicsPipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      &(VkPipelineRenderingCreateInfo){
         VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
         .pColorAttachmentFormats = &(VkFormat){VK_FORMAT_R8G8B8A8_UNORM}},
      .stageCount = 2,
      .pStages = stages,
      .pTessellationState = variant < 0 ? (const void *)8 : NULL,
      .pVertexInputState =
         &(VkPipelineVertexInputStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
      .pInputAssemblyState =
         &(VkPipelineInputAssemblyStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
      .pViewportState =
         &(VkPipelineViewportStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
            .pViewports = &(VkViewport){.width = 8, .height = 8}, .scissorCount = 1,
            .pScissors = &(VkRect2D){.extent = {8, 8}}},
      .pRasterizationState =
         &(VkPipelineRasterizationStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .depthBiasEnable = VK_TRUE,
            .depthBiasConstantFactor = depth_bias, .lineWidth = 1},
      .pMultisampleState =
         &(VkPipelineMultisampleStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
      .pColorBlendState =
         &(VkPipelineColorBlendStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
            .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}},
      .layout = layout};
   VkPipeline pipeline;

   stages[1].pSpecializationInfo = &constants;
   MUST(vkCreateGraphicsPipelines(device, cache, 1, &info, NULL, &pipeline));
   return pipeline;
}

struct work {
   void (*step)(int index);
   int count;
   atomic_int next;
};

static void *
take_steps(void *data)
{
   struct work *work = data;

   for (int index; (index = work->next++) < work->count;)
      work->step(index);
   return NULL;
}

static void
load(void (*step)(int index), int count)
{
   struct work work = {step, count, 0};
   pthread_t threads[MOST_THREADS] = {0};

   load_shaders();
   for (int i = 1; i < thread_count; i++)
      pthread_create(&threads[i], NULL, take_steps, &work);
   take_steps(&work);
   for (int i = 1; i < thread_count; i++)
      pthread_join(threads[i], NULL);
}

static void
make_and_destroy(int index)
{
   vkDestroyPipeline(device, make_graphics(index, 0), NULL);
}

static void
make_variant(int index)
{
   pipelines[index] = make_graphics(index, 0);
}

static void
make_equal(int index)
{
   pipelines[index] = make_graphics(0, 0);
}

/* Each differs from the others in one number of its state. */
static void
make_biased(int index)
{
   pipelines[index] = make_graphics(index ? 0 : -1, (float)index);
}

static void
scene_cache(void)
{
   device_open(NULL, 0);
   make_cache();
   load(make_and_destroy, MANY);
}

static void
scene_equal(void)
{
   device_open(NULL, 0);
   load(make_equal, MANY);
   for (int i = 0; i < MANY; i++)
      vkDestroyPipeline(device, pipelines[i], NULL);
}

static void
scene_biased(void)
{
   device_open(NULL, 0);
   load(make_biased, FEW);
}

static void
open_game(void)
{
   frames_open();
   load_shaders();
   command_pool = frames_make_pool();
   for (int i = 0; i < FEW; i++)
      command_buffers[i] = frames_make_commands(command_pool);
}

/* Makes all first, and takes one more into use every few frames. */
static void
scene_warm(void)
{
   open_game();
   for (int i = 0; i < FEW; i++)
      pipelines[i] = make_compute(i);
   for (int frame = 0; frame < FRAMES; frame++) {
      frames_record(command_buffers[0], pipelines, 1 + frame * FEW / FRAMES);
      frames_submit(command_buffers[0]);
      frames_present();
   }
}

static void
scene_edit(void)
{
   open_game();
   for (int i = 0; i <= FEW; i++) {
      pipelines[i] = make_compute(i);
      frames_record(command_buffers[0], &pipelines[i], 1);
      frames_submit(command_buffers[0]);
      frames_present();
   }
}

/* Binds each pipeline once, in a command buffer that it submits in every later frame. */
static void
scene_recorded(void)
{
   open_game();
   for (int i = 0; i < FEW; i++) {
      pipelines[i] = make_compute(i);
      frames_record(command_buffers[i], &pipelines[i], 1);
      for (int j = 0; j <= i; j++)
         frames_submit(command_buffers[j]);
      frames_present();
   }
}

static VkDescriptorPool
make_descriptor_pool(void)
{
   const VkDescriptorPoolCreateInfo info = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 100, .poolSizeCount = 1,
      .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 100}};
   VkDescriptorPool pool;

   MUST(vkCreateDescriptorPool(device, &info, NULL, &pool));
   return pool;
}

/* Each snapshot is named after the kind that is destroyed next. */
static void
scene_deleting(void)
{
   VkDescriptorPool pools[FEW];
   VkCommandBuffer commands = NULL;

   device_open(NULL, 0);
   make_cache();
   load(make_variant, FEW);
   command_pool = frames_make_pool();
   for (int i = 0; i < FEW; i++) {
      /* RADV's null device has no command buffers. */
      if (!getenv("RADV_FORCE_FAMILY"))
         frames_record(commands = frames_make_commands(command_pool), NULL, 0);
      pools[i] = make_descriptor_pool();
   }

   if (commands)
      frames_submit(commands);
   irmem_snapshot("VkShaderModule");
   vkDestroyShaderModule(device, compute, NULL);
   vkDestroyShaderModule(device, vertex, NULL);
   vkDestroyShaderModule(device, fragment, NULL);
   irmem_snapshot("VkPipeline");
   for (int i = 0; i < FEW; i++)
      vkDestroyPipeline(device, pipelines[i], NULL);
   /* lavapipe 22.3 frees pipelines at its next submission. */
   if (commands)
      frames_submit(commands);
   irmem_snapshot("VkPipelineCache");
   vkDestroyPipelineCache(device, cache, NULL);
   irmem_snapshot("VkCommandPool");
   vkDestroyCommandPool(device, command_pool, NULL);
   irmem_snapshot("VkDescriptorPool");
   for (int i = 0; i < FEW; i++)
      vkDestroyDescriptorPool(device, pools[i], NULL);
   irmem_snapshot("end");
}

/* Drops the handles of its pools. */
static void
scene_lost(void)
{
   device_open(NULL, 0);
   for (int i = 0; i < FEW; i++)
      make_descriptor_pool();
   device_close();
}

int
main(int argc, char **argv)
{
   static const struct scene scenes[] = {
      {"cache", scene_cache},       {"equal", scene_equal}, {"biased", scene_biased},
      {"warm", scene_warm},         {"edit", scene_edit},   {"recorded", scene_recorded},
      {"deleting", scene_deleting}, {"lost", scene_lost},   {0},
   };

   thread_count = argc > 2 ? MOST_THREADS : 1;
   scenes_choose(scenes, argv, "threaded")->run();
   return 0;
}
