#include "program.h"

#include "device.h"
#include "pipelines.h"
#include "report.h"
#include "shader_objects.h"

#include <stdlib.h>

static void
prepare_stage(struct batch_item *item, uint32_t index)
{
   struct program *program = item->program;
   const struct stage *stage = &stages_of[program->source->kind].stages[index];
   if (!options.inline_spirv) {
      MUST(CreateShaderModule, device.handle, &item->spirv[index], NULL, &program->modules[index]);
      DEVICE_LABEL(VK_OBJECT_TYPE_SHADER_MODULE, program->modules[index], program->source->name,
                   stage->suffix);
      totals.modules++;
   }
   item->stages[index] = (VkPipelineShaderStageCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .pNext = options.inline_spirv ? &item->spirv[index] : NULL,
      .stage = stage->bit,
      .module = program->modules[index],
      .pName = "main",
   };
}

static void
create_batch(struct batch *batch, size_t pass)
{
   const uint32_t stage_count = stages_of[batch->kind].count;
   const bool as_shader_objects = options.shader_objects && batch->kind != KIND_RAY_TRACING;
   for (struct batch_item *item = batch->items; item < batch->items + batch->count; item++) {
      for (uint32_t stage = 0; stage < stage_count; stage++) {
         item->spirv[stage] = sources_read(item->program->source, stage, pass);
         if (!as_shader_objects)
            prepare_stage(item, stage);
      }
   }

   if (as_shader_objects)
      shader_objects_create(batch);
   else
      pipelines_create(batch);

   for (struct batch_item *item = batch->items; item < batch->items + batch->count; item++) {
      for (uint32_t stage = 0; stage < stage_count; stage++)
         free((void *)item->spirv[stage].pCode);
   }
}

void
programs_create(struct program *programs, size_t count, size_t pass)
{
   for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
      struct batch batch = {.kind = kind};
      for (size_t i = 0; i < count; i++) {
         if (programs[i].source->kind == kind)
            batch.items[batch.count++].program = &programs[i];
      }
      if (batch.count > 0)
         create_batch(&batch, pass);
   }
}

void
program_destroy_modules(struct program *program)
{
   for (int i = 0; i < MAX_STAGES; i++) {
      if (program->modules[i])
         vk.DestroyShaderModule(device.handle, program->modules[i], NULL);
      program->modules[i] = VK_NULL_HANDLE;
   }
}

static void
destroy_compiled_objects(const struct program *program)
{
   if (program->pipeline)
      vk.DestroyPipeline(device.handle, program->pipeline, NULL);
   for (int i = 0; i < GRAPHICS_PART_COUNT && program->libraries[i]; i++)
      vk.DestroyPipeline(device.handle, program->libraries[i], NULL);
   for (int i = 0; i < MAX_STAGES && program->shader_objects[i]; i++)
      vk.DestroyShaderEXT(device.handle, program->shader_objects[i], NULL);
}

void
program_destroy(struct program *program)
{
   if (!options.forget)
      destroy_compiled_objects(program);
   program_destroy_modules(program);
   *program = (struct program){.source = program->source};
}
