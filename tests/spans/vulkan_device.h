/* The device of a small Vulkan test program. Any failure ends the program. */
#ifndef TESTS_SPANS_VULKAN_DEVICE_H
#define TESTS_SPANS_VULKAN_DEVICE_H

#include "recorder/preload/vulkan/newer.h"

#include <err.h>

#define MUST(call)                                                                                 \
   do {                                                                                            \
      if ((call) < 0)                                                                              \
         errx(1, "%s failed", #call);                                                              \
   } while (0)

/* For a function that the Vulkan loader does not export. */
#define DEVICE_FUNCTION(name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

struct extension {
   const char *name;
   uint32_t features; /* the type of a structure whose first feature is turned on, or 0 */
};

extern VkInstance instance;
extern VkPhysicalDevice physical;
extern VkDevice device;

/* The exit status is 77 if the driver lacks one of the extensions. If the first is for
 * swapchains, the instance can make a headless surface. */
void device_open(const struct extension *extensions, uint32_t count);
void device_close(void);

/* The code stays valid for the rest of the run. */
VkShaderModuleCreateInfo device_read_spirv(const char *path);
VkShaderModule device_load_module(const char *path);
VkPipelineLayout device_make_layout(uint32_t push_constant_bytes);

VkPipelineShaderStageCreateInfo device_stage(VkShaderStageFlagBits stage, VkShaderModule module);

#endif
