#include "graphics.h"

#include "device.h"

static const VkPipelineVertexInputStateCreateInfo vertex_input = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
   .vertexBindingDescriptionCount = 1,
   .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = 4 * sizeof(float)},
   .vertexAttributeDescriptionCount = 1,
   .pVertexAttributeDescriptions =
      &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32B32A32_SFLOAT},
};

static const VkPipelineInputAssemblyStateCreateInfo input_assembly = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
   .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
};

static const VkPipelineViewportStateCreateInfo viewport = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
   .viewportCount = 1,
   .pViewports = &(VkViewport){.width = 32, .height = 32, .maxDepth = 1},
   .scissorCount = 1,
   .pScissors = &(VkRect2D){.extent = {32, 32}},
};

static const VkPipelineRasterizationStateCreateInfo rasterization = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
   .lineWidth = 1,
};

static const VkPipelineMultisampleStateCreateInfo multisample = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
   .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
};

static const VkPipelineDepthStencilStateCreateInfo depth_stencil = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
};

static const VkPipelineColorBlendStateCreateInfo blend = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
   .attachmentCount = 1,
   .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf},
};

VkGraphicsPipelineCreateInfo
graphics_describe_whole(struct graphics_chain *chain, const VkPipelineShaderStageCreateInfo *stages,
                        const void *next)
{
   static const VkFormat colour_format = VK_FORMAT_R8G8B8A8_UNORM;
   chain->rendering = (VkPipelineRenderingCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .pNext = next,
      .colorAttachmentCount = 1,
      .pColorAttachmentFormats = &colour_format,
   };
   return (VkGraphicsPipelineCreateInfo){
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &chain->rendering,
      .stageCount = 2,
      .pStages = stages,
      .pVertexInputState = &vertex_input,
      .pInputAssemblyState = &input_assembly,
      .pViewportState = &viewport,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depth_stencil,
      .pColorBlendState = &blend,
      .layout = device.layout,
   };
}

VkGraphicsPipelineCreateInfo
graphics_describe_library(struct graphics_chain *chain,
                          const VkPipelineShaderStageCreateInfo *stages, enum graphics_part part)
{
   static const VkGraphicsPipelineLibraryFlagsEXT flags[GRAPHICS_PART_COUNT] = {
      VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT,
      VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
      VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
      VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
   };
   chain->part = (VkGraphicsPipelineLibraryCreateInfoEXT){
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
      .flags = flags[part],
   };
   /* The driver ignores the state of the other parts, but not their stages. */
   VkGraphicsPipelineCreateInfo info = graphics_describe_whole(chain, stages, &chain->part);
   info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR |
                VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;
   info.pStages = part == GRAPHICS_VERTEX_SHADER     ? &stages[0]
                  : part == GRAPHICS_FRAGMENT_SHADER ? &stages[1]
                                                     : NULL;
   info.stageCount = info.pStages ? 1 : 0;
   /* Nor does Debian's validation layer ignore the attachments. */
   if (part == GRAPHICS_VERTEX_SHADER)
      chain->rendering.colorAttachmentCount = 0;
   return info;
}

VkGraphicsPipelineCreateInfo
graphics_describe_link(struct graphics_chain *chain, const VkPipeline *libraries, const void *next)
{
   chain->libraries = (VkPipelineLibraryCreateInfoKHR){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
      .pNext = next,
      .libraryCount = GRAPHICS_PART_COUNT,
      .pLibraries = libraries,
   };
   return (VkGraphicsPipelineCreateInfo){
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &chain->libraries,
      .flags = VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT,
      .layout = device.layout,
   };
}
