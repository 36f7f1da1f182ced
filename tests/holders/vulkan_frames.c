#include "vulkan_frames.h"

static VkSwapchainKHR swapchain;
static VkFence fence;

static VkQueue
first_queue(void)
{
   VkQueue queue;

   vkGetDeviceQueue(device, 0, 0, &queue);
   return queue;
}

VkCommandPool
frames_make_pool(void)
{
   const VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
   VkCommandPool pool;

   MUST(vkCreateCommandPool(device, &info, NULL, &pool));
   return pool;
}

VkCommandBuffer
frames_make_commands(VkCommandPool pool)
{
   const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = pool, .commandBufferCount = 1};
   VkCommandBuffer commands;

   MUST(vkAllocateCommandBuffers(device, &info, &commands));
   return commands;
}

void
frames_record(VkCommandBuffer commands, const VkPipeline *pipelines, uint32_t count)
{
   const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};

   MUST(vkBeginCommandBuffer(commands, &info));
   for (uint32_t i = 0; i < count; i++) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines[i]);
      vkCmdDispatch(commands, 1, 1, 1);
   }
   MUST(vkEndCommandBuffer(commands));
}

void
frames_submit(VkCommandBuffer commands)
{
   const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                              .pCommandBuffers = &commands};

   MUST(vkQueueSubmit(first_queue(), 1, &info, VK_NULL_HANDLE));
   MUST(vkQueueWaitIdle(first_queue()));
}

void
frames_open(void)
{
   const VkHeadlessSurfaceCreateInfoEXT surface = {
      .sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
   VkSwapchainCreateInfoKHR info = {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                    .minImageCount = 4,
                                    .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                    .imageExtent = {8, 8},
                                    .imageArrayLayers = 1,
                                    .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                    .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                    .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                    .presentMode = VK_PRESENT_MODE_FIFO_KHR};

   device_open(&(struct extension){"VK_KHR_swapchain", 0}, 1);
   MUST(((PFN_vkCreateHeadlessSurfaceEXT)vkGetInstanceProcAddr(
      instance, "vkCreateHeadlessSurfaceEXT"))(instance, &surface, NULL, &info.surface));
   MUST(vkCreateSwapchainKHR(device, &info, NULL, &swapchain));
   MUST(vkCreateFence(device, &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO},
                      NULL, &fence));
}

void
frames_present(void)
{
   uint32_t image;

   MUST(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, VK_NULL_HANDLE, fence, &image));
   MUST(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
   MUST(vkResetFences(device, 1, &fence));
   MUST(vkQueuePresentKHR(
      first_queue(), &(VkPresentInfoKHR){VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                                         .pSwapchains = &swapchain, .pImageIndices = &image}));
}
