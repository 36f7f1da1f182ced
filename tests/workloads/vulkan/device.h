/* The one instance and device, and the interface that all shaders share: an int as a push constant,
 * and the bindings below in set 0. A vertex shader reads a vec4 at location 0, and a fragment
 * shader writes one there.
 */
#ifndef DEVICE_H
#define DEVICE_H

#include "functions.h"

#include <stdbool.h>

enum {
   BINDING_RESULTS, /* a storage buffer */
   BINDING_IMAGE,   /* a sampler2D */
   BINDING_SCENE,   /* an acceleration structure, for ray tracing only */
};

extern struct device {
   VkInstance instance;
   VkPhysicalDevice physical;
   VkDevice handle;
   VkDescriptorSetLayout set_layout;
   VkPipelineLayout layout;
   VkPipelineCache cache; /* null without --cache */
} device;

extern const VkPushConstantRange device_push_constants;

/* Opens the first device, with what the options need, and prints its name. */
void device_open(bool ray_tracing);
void device_close(void);

/* With --label, names an object. Its handle is an integer or a pointer, by the width of the ABI. */
#define DEVICE_LABEL(type, object, name, suffix)                                                   \
   device_label(type, (uint64_t)(object), name, suffix)
void device_label(VkObjectType type, uint64_t object, const char *name, const char *suffix);

#endif
