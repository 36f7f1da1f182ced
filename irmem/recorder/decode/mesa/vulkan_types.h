/* The types of the objects that Mesa's Vulkan drivers make for an application. */
#ifndef IRMEM_RECORDER_DECODE_MESA_VULKAN_TYPES_H
#define IRMEM_RECORDER_DECODE_MESA_VULKAN_TYPES_H

#include "recorder/census/graph.h"

/* Of a block from malloc, or 0. */
uint16_t vulkan_types_find(const struct object *block);

#endif
