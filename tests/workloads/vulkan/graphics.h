/* Descriptions of graphics pipelines, whole or in parts. All have the same fixed-function state.
 * Each points into its chain and its arguments, which must outlive it. `stages` has the vertex and
 * the fragment shader, and `next` ends the pNext chain.
 */
#ifndef GRAPHICS_H
#define GRAPHICS_H

#include "functions.h"

enum graphics_part {
   GRAPHICS_VERTEX_INPUT,
   GRAPHICS_VERTEX_SHADER,
   GRAPHICS_FRAGMENT_SHADER,
   GRAPHICS_FRAGMENT_OUTPUT,
   GRAPHICS_PART_COUNT,
};

struct graphics_chain {
   VkPipelineRenderingCreateInfo rendering;
   VkGraphicsPipelineLibraryCreateInfoEXT part;
   VkPipelineLibraryCreateInfoKHR libraries;
};

VkGraphicsPipelineCreateInfo graphics_describe_whole(struct graphics_chain *chain,
                                                     const VkPipelineShaderStageCreateInfo *stages,
                                                     const void *next);

/* The library keeps what an optimising link needs, which in Mesa is its NIR. */
VkGraphicsPipelineCreateInfo
graphics_describe_library(struct graphics_chain *chain,
                          const VkPipelineShaderStageCreateInfo *stages, enum graphics_part part);

/* An optimising link of one library of each part. */
VkGraphicsPipelineCreateInfo graphics_describe_link(struct graphics_chain *chain,
                                                    const VkPipeline *libraries, const void *next);

#endif
