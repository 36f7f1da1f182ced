/* Each starts with the magic number that the Vulkan loader's ABI asks for. Among its first fields
 * are its VkObjectType and a pointer to its device. A device has that pointer too, to itself, and
 * so it shows where the type is. */
#include "recorder/decode/mesa/vulkan_types.h"

#include "recorder/census/peek.h"
#include "recorder/decode/decoder.h"

enum {
   LOADER_MAGIC = 0x01CDC0DE,
   OBJECT_TYPE_DEVICE = 3,
   WORDS_READ = 8,
   SMALLEST_DEVICE = 128 * WORD, /* it has a table of the driver's functions */
};

struct object_layout {
   size_t type, device;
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

/* The offset of the type if the word at `offset` points to the object's device, or else 0. The
 * loader has replaced a device's magic number by then. */
static size_t
type_offset_from_device(const struct object *block, size_t offset)
{
   const uintptr_t device = object_word(block, offset);
   uint32_t numbers[WORDS_READ * WORD / 4] = {0};
   size_t found = 0, count = 0;

   if (!could_be_pointer(device) || peek_word(device + offset) != device)
      return 0;
   system_peek(device, numbers, sizeof(numbers));
   for (size_t i = WORD / 4; i < sizeof(numbers) / 4; i++) {
      if (numbers[i] == OBJECT_TYPE_DEVICE && object_u32(block, 4 * i) != OBJECT_TYPE_DEVICE) {
         found = 4 * i;
         count++;
      }
   }
   return count == 1 ? found : 0;
}

uint16_t
vulkan_types_find(const struct object *block)
{
   static uint16_t types[sizeof(names) / sizeof(names[0])];
   static learned_by_module layouts;

   if (peek_start_is_guarded(block->start, block->size))
      return 0;
   const bool has_magic = object_word(block, 0) == LOADER_MAGIC;
   if (!has_magic && block->size < SMALLEST_DEVICE)
      return 0;

   struct object_layout *layout = decoder_learned(&layouts, block, sizeof(*layout));
   for (size_t i = 1; has_magic && !layout->type && i < WORDS_READ; i++) {
      *layout = (struct object_layout){type_offset_from_device(block, i * WORD), i * WORD};
      summaries_fields_found += layout->type != 0;
   }
   if (!layout->type || (!has_magic && object_word(block, layout->device) != block->start))
      return 0;

   const uint32_t number = object_u32(block, layout->type);
   return number && number < sizeof(names) / sizeof(names[0])
             ? types_once(&types[number], names[number])
             : 0;
}
