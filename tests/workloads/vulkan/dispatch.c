#include "dispatch.h"

#include "device.h"
#include "report.h"

#include <pthread.h>
#include <string.h>

enum {
   RESULTS_SIZE = 16 * 4 * sizeof(float),
   ROUNDS = 3, /* of each loop in a shader */
};

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

/* All of it is guarded by the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct resources {
   VkQueue queue;
   VkCommandPool command_pool;
   VkCommandBuffer commands;
   VkDeviceMemory buffer_memory, image_memory;
   VkBuffer buffer;
   void *results;
   VkImage image;
   VkImageView view;
   VkSampler sampler;
   VkDescriptorPool descriptor_pool;
   VkDescriptorSet descriptors;
} shared;

static void
create_commands(void)
{
   vk.GetDeviceQueue(device.handle, 0, 0, &shared.queue);
   const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
   MUST(CreateCommandPool, device.handle, &pool, NULL, &shared.command_pool);
   const VkCommandBufferAllocateInfo buffer = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = shared.command_pool,
      .commandBufferCount = 1,
   };
   MUST(AllocateCommandBuffers, device.handle, &buffer, &shared.commands);
}

static void
begin_commands(void)
{
   const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
   MUST(BeginCommandBuffer, shared.commands, &info);
}

/* Returns when what they wrote is visible to the host and to later shaders. */
static void
run_commands(void)
{
   const VkMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_SHADER_READ_BIT,
   };
   vk.CmdPipelineBarrier(shared.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
   MUST(EndCommandBuffer, shared.commands);
   const VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &shared.commands,
   };
   MUST(QueueSubmit, shared.queue, 1, &submit, VK_NULL_HANDLE);
   MUST(QueueWaitIdle, shared.queue);
   MUST(ResetCommandPool, device.handle, shared.command_pool, 0);
}

static VkDeviceMemory
allocate_memory(const VkMemoryRequirements *needs, VkMemoryPropertyFlags flags)
{
   VkPhysicalDeviceMemoryProperties offered;
   vk.GetPhysicalDeviceMemoryProperties(device.physical, &offered);
   for (uint32_t type = 0; type < offered.memoryTypeCount; type++) {
      if (!(needs->memoryTypeBits & 1u << type) ||
          (offered.memoryTypes[type].propertyFlags & flags) != flags)
         continue;
      const VkMemoryAllocateInfo info = {
         .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
         .allocationSize = needs->size,
         .memoryTypeIndex = type,
      };
      VkDeviceMemory memory;
      MUST(AllocateMemory, device.handle, &info, NULL, &memory);
      return memory;
   }
   fail("the device has no suitable memory");
}

static void
create_buffer(void)
{
   const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = RESULTS_SIZE,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
   };
   MUST(CreateBuffer, device.handle, &info, NULL, &shared.buffer);
   VkMemoryRequirements needs;
   vk.GetBufferMemoryRequirements(device.handle, shared.buffer, &needs);
   shared.buffer_memory = allocate_memory(&needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                     VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
   MUST(BindBufferMemory, device.handle, shared.buffer, shared.buffer_memory, 0);
   MUST(MapMemory, device.handle, shared.buffer_memory, 0, VK_WHOLE_SIZE, 0, &shared.results);
}

static void
create_texture(void)
{
   const VkImageCreateInfo image = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = VK_FORMAT_R8G8B8A8_UNORM,
      .extent = {4, 4, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
   };
   MUST(CreateImage, device.handle, &image, NULL, &shared.image);
   VkMemoryRequirements needs;
   vk.GetImageMemoryRequirements(device.handle, shared.image, &needs);
   shared.image_memory = allocate_memory(&needs, 0);
   MUST(BindImageMemory, device.handle, shared.image, shared.image_memory, 0);

   const VkImageViewCreateInfo view = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = shared.image,
      .viewType = VK_IMAGE_VIEW_TYPE_2D,
      .format = image.format,
      .subresourceRange = whole_image,
   };
   MUST(CreateImageView, device.handle, &view, NULL, &shared.view);
   const VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
   MUST(CreateSampler, device.handle, &sampler, NULL, &shared.sampler);
}

static void
fill_texture(void)
{
   const VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .image = shared.image,
      .subresourceRange = whole_image,
   };
   const VkClearColorValue colour = {.float32 = {0.2f, 0.4f, 0.6f, 0.8f}};
   begin_commands();
   vk.CmdPipelineBarrier(shared.commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
   vk.CmdClearColorImage(shared.commands, shared.image, VK_IMAGE_LAYOUT_GENERAL, &colour, 1,
                         &whole_image);
   run_commands();
}

static void
create_descriptors(void)
{
   const VkDescriptorPoolSize sizes[] = {
      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1},
      {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1},
   };
   const VkDescriptorPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = 1,
      .poolSizeCount = 2,
      .pPoolSizes = sizes,
   };
   MUST(CreateDescriptorPool, device.handle, &pool, NULL, &shared.descriptor_pool);
   const VkDescriptorSetAllocateInfo set = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = shared.descriptor_pool,
      .descriptorSetCount = 1,
      .pSetLayouts = &device.set_layout,
   };
   MUST(AllocateDescriptorSets, device.handle, &set, &shared.descriptors);

   const VkDescriptorBufferInfo buffer = {shared.buffer, 0, RESULTS_SIZE};
   const VkDescriptorImageInfo image = {shared.sampler, shared.view, VK_IMAGE_LAYOUT_GENERAL};
   for (uint32_t binding = BINDING_RESULTS; binding <= BINDING_IMAGE; binding++) {
      const VkWriteDescriptorSet write = {
         .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
         .dstSet = shared.descriptors,
         .dstBinding = binding,
         .descriptorCount = 1,
         .descriptorType = sizes[binding].type,
         .pBufferInfo = binding == BINDING_RESULTS ? &buffer : NULL,
         .pImageInfo = binding == BINDING_IMAGE ? &image : NULL,
      };
      vk.UpdateDescriptorSets(device.handle, 1, &write, 0, NULL);
   }
}

void
dispatch_start(void)
{
   create_commands();
   create_buffer();
   create_texture();
   fill_texture();
   create_descriptors();
}

void
dispatch_stop(void)
{
   vk.DestroyDescriptorPool(device.handle, shared.descriptor_pool, NULL);
   vk.DestroySampler(device.handle, shared.sampler, NULL);
   vk.DestroyImageView(device.handle, shared.view, NULL);
   vk.DestroyImage(device.handle, shared.image, NULL);
   vk.FreeMemory(device.handle, shared.image_memory, NULL);
   vk.DestroyBuffer(device.handle, shared.buffer, NULL);
   vk.FreeMemory(device.handle, shared.buffer_memory, NULL);
   vk.DestroyCommandPool(device.handle, shared.command_pool, NULL);
   shared = (struct resources){0};
}

static void
record_dispatch(const struct program *program)
{
   const VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
   const int32_t rounds = ROUNDS;
   if (program->pipeline)
      vk.CmdBindPipeline(shared.commands, VK_PIPELINE_BIND_POINT_COMPUTE, program->pipeline);
   else
      vk.CmdBindShadersEXT(shared.commands, 1, &stage, program->shader_objects);
   vk.CmdBindDescriptorSets(shared.commands, VK_PIPELINE_BIND_POINT_COMPUTE, device.layout, 0, 1,
                            &shared.descriptors, 0, NULL);
   vk.CmdPushConstants(shared.commands, device.layout, device_push_constants.stageFlags, 0,
                       sizeof(rounds), &rounds);
   vk.CmdDispatch(shared.commands, 1, 1, 1);
}

/* 64-bit FNV-1a. */
static uint64_t
hash_results(const unsigned char *results)
{
   uint64_t hash = 0xcbf29ce484222325;
   for (size_t i = 0; i < RESULTS_SIZE; i++)
      hash = (hash ^ results[i]) * 0x100000001b3;
   return hash;
}

void
dispatch_run(const struct program *program)
{
   pthread_mutex_lock(&lock);
   memset(shared.results, 0, RESULTS_SIZE);
   begin_commands();
   record_dispatch(program);
   run_commands();
   totals.checksum += hash_results(shared.results);
   totals.dispatches++;
   pthread_mutex_unlock(&lock);
}
