/* Vulkan lets a pointer to state that a pipeline does not need have any value. So the kernel reads
 * all state, and what is to be ignored can only make equal pipelines seem to differ. */
#include "recorder/preload/vulkan/settings.h"

#include "shared/base/system.h"

#include <string.h>

enum {
   MOST_BYTES = 1024, /* of a structure or an array */
   LONGEST_CHAIN = 16,
};

struct digest {
   uint64_t hash;
   bool is_incomplete;
};

/* Where a structure has its plain values, with no padding among them, and its arrays. */
struct shape {
   VkStructureType type;
   struct {
      uint16_t start, end;
   } values[2];
   struct {
      uint16_t count, pointer, item_size;
   } arrays[2];
};

#define VALUES(Type, first, last)                                                                  \
   {                                                                                               \
      offsetof(Type, first), offsetof(Type, last) + sizeof(((Type *)0)->last)                      \
   }
#define ARRAY(Type, count, pointer)                                                                \
   {                                                                                               \
      offsetof(Type, count), offsetof(Type, pointer), sizeof(*((Type *)0)->pointer)                \
   }
#define PLAIN(type, Type, first, last)                                                             \
   {                                                                                               \
      VK_STRUCTURE_TYPE_##type, .values = { VALUES(Type, first, last) }                            \
   }

/* clang-format off */
static const struct shape shapes[] = {
   {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, .arrays = {
      ARRAY(VkPipelineVertexInputStateCreateInfo, vertexBindingDescriptionCount,
            pVertexBindingDescriptions),
      ARRAY(VkPipelineVertexInputStateCreateInfo, vertexAttributeDescriptionCount,
            pVertexAttributeDescriptions)}},
   PLAIN(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, VkPipelineInputAssemblyStateCreateInfo,
         flags, primitiveRestartEnable),
   PLAIN(PIPELINE_TESSELLATION_STATE_CREATE_INFO, VkPipelineTessellationStateCreateInfo,
         flags, patchControlPoints),
   {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .arrays = {
      ARRAY(VkPipelineViewportStateCreateInfo, viewportCount, pViewports),
      ARRAY(VkPipelineViewportStateCreateInfo, scissorCount, pScissors)}},
   PLAIN(PIPELINE_RASTERIZATION_STATE_CREATE_INFO, VkPipelineRasterizationStateCreateInfo,
         flags, lineWidth),
   {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      {VALUES(VkPipelineMultisampleStateCreateInfo, flags, minSampleShading),
       VALUES(VkPipelineMultisampleStateCreateInfo, alphaToCoverageEnable, alphaToOneEnable)},
      {ARRAY(VkPipelineMultisampleStateCreateInfo, rasterizationSamples, pSampleMask)}},
   PLAIN(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, VkPipelineDepthStencilStateCreateInfo,
         flags, maxDepthBounds),
   {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      {VALUES(VkPipelineColorBlendStateCreateInfo, flags, logicOp),
       VALUES(VkPipelineColorBlendStateCreateInfo, blendConstants, blendConstants)},
      {ARRAY(VkPipelineColorBlendStateCreateInfo, attachmentCount, pAttachments)}},
   {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .arrays = {
      ARRAY(VkPipelineDynamicStateCreateInfo, dynamicStateCount, pDynamicStates)}},
   {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      {VALUES(VkPipelineRenderingCreateInfo, viewMask, viewMask),
       VALUES(VkPipelineRenderingCreateInfo, depthAttachmentFormat, stencilAttachmentFormat)},
      {ARRAY(VkPipelineRenderingCreateInfo, colorAttachmentCount, pColorAttachmentFormats)}},
   PLAIN(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, VkGraphicsPipelineLibraryCreateInfoEXT,
         flags, flags),
   PLAIN(PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT,
         VkPipelineRasterizationDepthClipStateCreateInfoEXT, flags, depthClipEnable),
   PLAIN(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
         VkPipelineShaderStageRequiredSubgroupSizeCreateInfo,
         requiredSubgroupSize, requiredSubgroupSize),
   {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, .arrays = {
      ARRAY(VkDescriptorSetLayoutBindingFlagsCreateInfo, bindingCount, pBindingFlags)}},
   {(VkStructureType)NEWER_STRUCTURE_TYPE_PIPELINE_FLAGS,
      .values = {VALUES(struct newer_pipeline_flags, flags, flags)}},
   /* The first is a result, the second is among the sources, and the third is added by itself. */
   {.type = VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO},
   {.type = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO},
   {.type = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR},
};
/* clang-format on */

static void
add_number(struct digest *digest, uint64_t number)
{
   digest->hash = hash_add(digest->hash, number);
}

static void
add_array(struct digest *digest, const struct shape *shape, const char *structure, size_t index)
{
   char items[MOST_BYTES];
   uintptr_t pointer;
   uint32_t count;

   memcpy(&count, structure + shape->arrays[index].count, sizeof(count));
   memcpy(&pointer, structure + shape->arrays[index].pointer, sizeof(pointer));
   /* A sample mask has a bit for each sample. */
   if (shape->type == VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO)
      count = (count + 31) / 32;

   const uint64_t size = pointer ? (uint64_t)count * shape->arrays[index].item_size : 0;
   add_number(digest, count);
   if (size > sizeof(items))
      digest->is_incomplete = true;
   else if (size)
      digest->hash = hash_bytes(digest->hash, items, system_peek(pointer, items, size));
}

static const struct shape *
shape_of(VkStructureType type)
{
   for (size_t i = 0; i < sizeof(shapes) / sizeof(*shapes); i++) {
      if (shapes[i].type == type)
         return &shapes[i];
   }
   return NULL;
}

static void
add_chain(struct digest *digest, const void *next)
{
   for (int length = 0; next && length < LONGEST_CHAIN; length++) {
      union {
         VkBaseInStructure base;
         char bytes[sizeof(VkPipelineDepthStencilStateCreateInfo)]; /* the largest */
      } copy = {.bytes = {0}};
      system_peek((uintptr_t)next, &copy, sizeof(copy));
      const struct shape *shape = shape_of(copy.base.sType);
      if (!shape)
         break;

      add_number(digest, shape->type);
      for (size_t i = 0; i < 2; i++) {
         digest->hash = hash_bytes(digest->hash, copy.bytes + shape->values[i].start,
                                   shape->values[i].end - shape->values[i].start);
         if (shape->arrays[i].item_size)
            add_array(digest, shape, copy.bytes, i);
      }
      next = copy.base.pNext;
   }
   digest->is_incomplete |= next != NULL;
}

static void
add_stage(struct digest *digest, const VkPipelineShaderStageCreateInfo *stage)
{
   const VkSpecializationInfo *constants = stage->pSpecializationInfo;

   add_number(digest, (uint64_t)stage->stage << 32 | stage->flags);
   add_number(digest, stage->pName ? hash_text(stage->pName) : 0);
   add_chain(digest, stage->pNext);
   if (constants) {
      digest->hash = hash_bytes(digest->hash, constants->pData, constants->dataSize);
      digest->hash = hash_bytes(digest->hash, constants->pMapEntries,
                                constants->mapEntryCount * sizeof(*constants->pMapEntries));
   }
}

static void
add_object(struct digest *digest, uint64_t key)
{
   const uint32_t known = irmem_api_digest(key);

   add_number(digest, known);
   digest->is_incomplete |= key && !known;
}

static void
add_set_layout(struct digest *digest, const VkDescriptorSetLayoutCreateInfo *info)
{
   add_number(digest, info->flags);
   add_chain(digest, info->pNext);
   for (uint32_t i = 0; i < info->bindingCount; i++) {
      const VkDescriptorSetLayoutBinding *binding = &info->pBindings[i];
      const bool has_samplers =
         binding->descriptorType <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
         binding->pImmutableSamplers;
      digest->hash = hash_bytes(digest->hash, binding,
                                offsetof(VkDescriptorSetLayoutBinding, pImmutableSamplers));
      for (uint32_t j = 0; has_samplers && j < binding->descriptorCount; j++)
         add_object(digest, LAYER_KEY(binding->pImmutableSamplers[j]));
   }
}

static void
add_pipeline_layout(struct digest *digest, const VkPipelineLayoutCreateInfo *info)
{
   add_number(digest, info->flags);
   add_chain(digest, info->pNext);
   for (uint32_t i = 0; i < info->setLayoutCount; i++)
      add_object(digest, LAYER_KEY(info->pSetLayouts[i]));
   digest->hash = hash_bytes(digest->hash, info->pPushConstantRanges,
                             info->pushConstantRangeCount * sizeof(VkPushConstantRange));
}

/* Each sampler and render pass counts as unlike any other. */
void
settings_note_resource(enum object_kind kind, const void *info, uint64_t key)
{
   struct digest digest = {kind, kind == KIND_VkSampler || kind == KIND_VkRenderPass};

   if (kind == KIND_VkDescriptorSetLayout)
      add_set_layout(&digest, info);
   else if (kind == KIND_VkPipelineLayout)
      add_pipeline_layout(&digest, info);
   else if (!digest.is_incomplete)
      return;
   irmem_api_set_digest(key, digest.is_incomplete ? 0 : digest.hash);
}

uint64_t
settings_of_compute(const VkComputePipelineCreateInfo *info)
{
   struct digest digest = {info->flags, false};

   if (layer_find_structure(info->pNext, NEWER_STRUCTURE_TYPE_PIPELINE_BINARIES))
      return 0;
   add_chain(&digest, info->pNext);
   add_stage(&digest, &info->stage);
   add_object(&digest, LAYER_KEY(info->layout));
   return digest.is_incomplete ? 0 : digest.hash;
}

uint64_t
settings_of_graphics(const struct chain *chain, const VkGraphicsPipelineCreateInfo *info,
                     uint32_t stage_count)
{
   const void *const states[] = {info->pNext,
                                 info->pVertexInputState,
                                 info->pInputAssemblyState,
                                 info->pViewportState,
                                 info->pRasterizationState,
                                 info->pMultisampleState,
                                 info->pDynamicState,
                                 info->pDepthStencilState,
                                 info->pColorBlendState,
                                 info->pTessellationState};
   const VkPipelineLibraryCreateInfoKHR *libraries =
      layer_find_structure(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
   struct digest digest = {(uint64_t)info->subpass << 32 | info->flags, false};

   for (size_t i = 0; i < sizeof(states) / sizeof(*states); i++)
      add_chain(&digest, states[i]);
   for (uint32_t i = 0; !digest.is_incomplete && info->pStages && i < stage_count; i++)
      add_stage(&digest, &info->pStages[i]);
   for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
      const struct handle *library =
         irmem_api_find(HANDLE_PIPELINE, chain->device, LAYER_KEY(libraries->pLibraries[i]));
      add_number(&digest, library ? library->id : 0);
   }
   add_object(&digest, LAYER_KEY(info->layout));
   add_object(&digest, LAYER_KEY(info->renderPass));
   return digest.is_incomplete ? 0 : digest.hash;
}
