/* Command buffers, and a swapchain that needs no display. */
#ifndef TESTS_HOLDERS_VULKAN_FRAMES_H
#define TESTS_HOLDERS_VULKAN_FRAMES_H

#include "vulkan_device.h"

VkCommandPool frames_make_pool(void);
VkCommandBuffer frames_make_commands(VkCommandPool pool);

/* Records a dispatch with each of the compute pipelines. */
void frames_record(VkCommandBuffer commands, const VkPipeline *pipelines, uint32_t count);
void frames_submit(VkCommandBuffer commands);

/* The first of these opens the device too. */
void frames_open(void);
void frames_present(void);

#endif
