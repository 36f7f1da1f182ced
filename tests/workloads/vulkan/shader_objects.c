#include "shader_objects.h"

#include "device.h"
#include "report.h"

static VkShaderCreateInfoEXT
describe_shader(const VkShaderModuleCreateInfo *spirv, VkShaderStageFlagBits stage)
{
   return (VkShaderCreateInfoEXT){
      .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
      .stage = stage,
      .nextStage = stage == VK_SHADER_STAGE_VERTEX_BIT ? VK_SHADER_STAGE_FRAGMENT_BIT : 0,
      .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
      .codeSize = spirv->codeSize,
      .pCode = spirv->pCode,
      .pName = "main",
      .setLayoutCount = 1,
      .pSetLayouts = &device.set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &device_push_constants,
   };
}

void
shader_objects_create(struct batch *batch)
{
   const struct stage_list *list = &stages_of[batch->kind];
   const uint32_t count = batch->count * list->count;
   VkShaderCreateInfoEXT infos[MAX_BATCH * MAX_STAGES] = {0};
   VkShaderEXT shaders[MAX_BATCH * MAX_STAGES];
   for (uint32_t i = 0; i < count; i++) {
      const uint32_t stage = i % list->count;
      infos[i] =
         describe_shader(&batch->items[i / list->count].spirv[stage], list->stages[stage].bit);
   }
   MUST(CreateShadersEXT, device.handle, count, infos, NULL, shaders);
   totals.calls++;
   totals.shader_objects += count;

   for (uint32_t i = 0; i < count; i++) {
      const uint32_t stage = i % list->count;
      struct program *program = batch->items[i / list->count].program;
      program->shader_objects[stage] = shaders[i];
      DEVICE_LABEL(VK_OBJECT_TYPE_SHADER_EXT, shaders[i], program->source->name,
                   list->stages[stage].suffix);
   }
}
