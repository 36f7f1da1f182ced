/* The part of VK_EXT_shader_object that the loader uses, for headers before 1.3.246, such as
 * Debian 12's. The names and the layouts are the Vulkan specification's.
 */
#ifndef SHADER_OBJECT_EXT_H
#define SHADER_OBJECT_EXT_H

#include <vulkan/vulkan_core.h>

#ifndef VK_EXT_shader_object

#define VK_EXT_SHADER_OBJECT_EXTENSION_NAME "VK_EXT_shader_object"
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT ((VkStructureType)1000482000)
#define VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT ((VkStructureType)1000482002)
#define VK_OBJECT_TYPE_SHADER_EXT ((VkObjectType)1000482000)
#define VK_SHADER_CODE_TYPE_SPIRV_EXT 1

VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)

typedef struct {
   VkStructureType sType;
   void *pNext;
   VkBool32 shaderObject;
} VkPhysicalDeviceShaderObjectFeaturesEXT;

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
