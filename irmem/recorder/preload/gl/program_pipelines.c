/* The actions for program pipelines. A program that is deleted lives on while one of them has it.
 * A call that changes what is drawn with first sends off what was drawn before it, as glFlush does.
 */
#include "recorder/preload/gl/functions.h"

#include "recorder/hooks/api.h"

static struct handle *
find_pipeline(uint32_t name)
{
   struct handle *context = irmem_api_current_context();

   return context && name ? irmem_api_find(HANDLE_PROGRAM_PIPELINE, context,
                                           handles_program_pipeline_key(context, name))
                          : NULL;
}

/* GL makes the object when its name is first used. */
static struct handle *
find_or_make_pipeline(uint32_t name)
{
   struct handle *context = irmem_api_current_context(), *pipeline = find_pipeline(name);

   if (!pipeline && context && name) {
      pipeline = irmem_api_create(HANDLE_PROGRAM_PIPELINE, context, STAGE_UNKNOWN);
      irmem_api_identify(pipeline, handles_program_pipeline_key(context, name), name);
   }
   return pipeline;
}

static uint32_t
stage_bits_of(uint32_t gl_bits)
{
   static const uint8_t gl_bit_of[] = {
      [STAGE_VERTEX] = 0x01,   [STAGE_TESS_CONTROL] = 0x08, [STAGE_TESS_EVALUATION] = 0x10,
      [STAGE_GEOMETRY] = 0x04, [STAGE_FRAGMENT] = 0x02,     [STAGE_COMPUTE] = 0x20,
      [STAGE_TASK] = 0x80,     [STAGE_MESH] = 0x40,
   };
   uint32_t bits = 0;

   for (enum stage stage = STAGE_VERTEX; stage <= STAGE_MESH; stage++)
      bits |= gl_bits & gl_bit_of[stage] ? 1u << stage : 0;
   return bits;
}

void
gl_before_use_stages(struct gl_call *call)
{
   const bool is_for_active_program =
      call->id == ID_glActiveShaderProgram || call->id == ID_glActiveShaderProgramEXT;
   const uint32_t name = call->arguments[is_for_active_program ? 1 : 2];
   struct handle *program = irmem_api_find(HANDLE_PROGRAM, irmem_api_current_context(), name);

   gl_before_flush(call);
   if (!name || (program && program->sources && !program->has_failed))
      irmem_api_use_stages(
         find_or_make_pipeline(call->arguments[0]),
         is_for_active_program ? 1u << STAGE_UNKNOWN : stage_bits_of(call->arguments[1]), program);
}

void
gl_after_use_stages(struct gl_call *call)
{
   gl_after_flush(call);
}

void
gl_before_bind_pipeline(struct gl_call *call)
{
   gl_before_flush(call);
   irmem_api_bind_program_pipeline(find_or_make_pipeline(call->arguments[0]));
}

void
gl_after_bind_pipeline(struct gl_call *call)
{
   gl_after_flush(call);
}

void
gl_before_delete_pipelines(struct gl_call *call)
{
   const uint32_t *names = (const uint32_t *)call->arguments[1];

   for (int i = 0; names && i < (int)call->arguments[0]; i++) {
      struct handle *pipeline = find_pipeline(names[i]);
      if (pipeline && pipeline == irmem_api_current_context()->program_pipeline)
         irmem_api_bind_program_pipeline(NULL);
      irmem_api_delete(pipeline);
   }
   call->has_span = irmem_api_begin(gl_function_names[call->id], SPAN_DELETE, NULL);
}

void
gl_after_delete_pipelines(struct gl_call *call)
{
   gl_after_flush(call);
}
