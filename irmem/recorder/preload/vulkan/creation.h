/* One call to the driver that makes pipelines or shader objects, from their handles to its end. */
#ifndef IRMEM_RECORDER_PRELOAD_VULKAN_CREATION_H
#define IRMEM_RECORDER_PRELOAD_VULKAN_CREATION_H

#include "recorder/preload/vulkan/layer.h"

#pragma GCC visibility push(hidden)

/* Set `chain`, and leave the rest zero. */
struct creation {
   const struct chain *chain;
   struct handle *first, *latest;
   bool has_span;
};

/* Adds an object. The next three give the latest one its parts. */
void creation_add(struct creation *creation, enum handle_kind kind, uint64_t settings);

void creation_add_code(const struct creation *creation, VkShaderStageFlagBits stage,
                       const void *spirv, size_t size);

/* `next` is the pipeline's pNext chain. */
void creation_add_stages(const struct creation *creation, const void *next,
                         const VkPipelineShaderStageCreateInfo *stages, uint32_t count);
void creation_add_libraries(const struct creation *creation,
                            const VkPipelineLibraryCreateInfoKHR *info);

void creation_begin(struct creation *creation, const char *call);

/* `objects` is the call's array of results, in which one that was not made is null. */
void creation_finish(const struct creation *creation, const void *objects);

/* In place of that, when the driver has answered VK_OPERATION_DEFERRED_KHR. */
void creation_defer(const struct creation *creation, VkDevice device,
                    VkDeferredOperationKHR operation, const void *objects);

#pragma GCC visibility pop
#endif
