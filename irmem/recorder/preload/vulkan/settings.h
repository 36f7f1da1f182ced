/* A hash of all but the SPIR-V that makes one pipeline differ from another. It is 0 if there may be
 * more, as with a structure that the layer does not know. */
#ifndef IRMEM_RECORDER_PRELOAD_VULKAN_SETTINGS_H
#define IRMEM_RECORDER_PRELOAD_VULKAN_SETTINGS_H

#include "recorder/preload/vulkan/layer.h"

#pragma GCC visibility push(hidden)

/* For each resource that is made, since some kinds are among the settings. */
void settings_note_resource(enum object_kind kind, const void *info, uint64_t key);

uint64_t settings_of_compute(const VkComputePipelineCreateInfo *info);
uint64_t settings_of_graphics(const struct chain *chain, const VkGraphicsPipelineCreateInfo *info,
                              uint32_t stage_count);

#pragma GCC visibility pop
#endif
