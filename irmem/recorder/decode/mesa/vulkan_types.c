/* Each starts with the Vulkan loader's magic number and its VkObjectType. */
#include "recorder/decode/mesa/vulkan_types.h"

#include "recorder/census/peek.h"

enum {
   LOADER_MAGIC = 0x01CDC0DE
};

/* clang-format off */
static const char *const names[] = {
   NULL, "VkInstance", "VkPhysicalDevice", "VkDevice", "VkQueue", "VkSemaphore", "VkCommandBuffer",
   "VkFence", "VkDeviceMemory", "VkBuffer", "VkImage", "VkEvent", "VkQueryPool", "VkBufferView",
   "VkImageView", "VkShaderModule", "VkPipelineCache", "VkPipelineLayout", "VkRenderPass",
   "VkPipeline", "VkDescriptorSetLayout", "VkSampler", "VkDescriptorPool", "VkDescriptorSet",
   "VkFramebuffer", "VkCommandPool",
};
/* clang-format on */

uint16_t
vulkan_types_find(const struct object *block)
{
   static uint16_t types[sizeof(names) / sizeof(names[0])];

   if (peek_start_is_guarded(block->start, block->size) || object_word(block, 0) != LOADER_MAGIC)
      return 0;
   const uint32_t number = object_u32(block, WORD);
   return number && number < sizeof(names) / sizeof(names[0])
             ? types_once(&types[number], names[number])
             : 0;
}
