/* Vulkan's headers, and what the layer needs of releases after Debian 12's 1.3.239. The names,
 * numbers and layouts are the Vulkan specification's. */
#ifndef IRMEM_RECORDER_PRELOAD_VULKAN_NEWER_H
#define IRMEM_RECORDER_PRELOAD_VULKAN_NEWER_H

#include <vulkan/vulkan_core.h>

enum {
   NEWER_OBJECT_TYPE_SHADER = 1000482000,
   NEWER_STRUCTURE_TYPE_PIPELINE_FLAGS = 1000470005,
   NEWER_STRUCTURE_TYPE_PIPELINE_BINARIES = 1000483002,
   NEWER_SHADER_LINK_STAGE_BIT = 1,
   NEWER_SHADER_CODE_TYPE_SPIRV = 1,
};

struct newer_pipeline_flags {
   VkStructureType sType;
   const void *pNext;
   uint64_t flags;
};

struct newer_pipeline_binaries {
   VkStructureType sType;
   const void *pNext;
   uint32_t binaryCount;
   const uint64_t *pPipelineBinaries;
};

#ifndef VK_EXT_shader_object
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
typedef struct {
   VkStructureType sType;
   const void *pNext;
   VkFlags flags;
   VkShaderStageFlagBits stage;
   VkShaderStageFlags nextStage;
   uint32_t codeType;
   size_t codeSize;
   const void *pCode;
   const char *pName;
   uint32_t setLayoutCount;
   const VkDescriptorSetLayout *pSetLayouts;
   uint32_t pushConstantRangeCount;
   const VkPushConstantRange *pPushConstantRanges;
   const VkSpecializationInfo *pSpecializationInfo;
} VkShaderCreateInfoEXT;

typedef VkResult(VKAPI_PTR *PFN_vkCreateShadersEXT)(VkDevice, uint32_t,
                                                    const VkShaderCreateInfoEXT *,
                                                    const VkAllocationCallbacks *, VkShaderEXT *);
typedef void(VKAPI_PTR *PFN_vkDestroyShaderEXT)(VkDevice, VkShaderEXT,
                                                const VkAllocationCallbacks *);
typedef void(VKAPI_PTR *PFN_vkCmdBindShadersEXT)(VkCommandBuffer, uint32_t,
                                                 const VkShaderStageFlagBits *,
                                                 const VkShaderEXT *);
#endif

#endif
