/* The actions for shaders and programs. irmem asks GL only about objects that it knows to exist, so
 * it raises no GL error. */
#include "recorder/preload/gl/functions.h"

#include "recorder/hooks/api.h"

enum {
   GL_COMPILE_STATUS = 0x8B81,
   GL_LINK_STATUS = 0x8B82,
   GL_SHADER = 0x82E1,
   GL_PROGRAM = 0x82E2,
   GL_PROGRAM_OBJECT_EXT = 0x8B40,
   GL_SHADER_OBJECT_EXT = 0x8B48,
};

static enum stage
stage_of(uint32_t type)
{
   static const uint16_t types[] = {0x8B31, 0x8E88, 0x8E87, 0x8DD9, 0x8B30, 0x91B9, 0x955A, 0x9559};

   for (enum stage stage = STAGE_VERTEX; stage <= STAGE_MESH; stage++) {
      if (types[stage] == type)
         return stage;
   }
   return STAGE_UNKNOWN;
}

static struct handle *
find(enum handle_kind kind, uint32_t name)
{
   return irmem_api_find(kind, irmem_api_current_context(), name);
}

static void
wait_for_glthread(const struct gl_call *call)
{
   gl_query(call, QUERY_IS_SHADER, 0, 0, NULL);
}

static void
begin_span(struct gl_call *call, enum span_kind kind, struct handle *subject)
{
   call->subject = subject;
   if (!subject)
      return;
   if (kind == SPAN_COMPILE || kind == SPAN_LINK)
      wait_for_glthread(call);
   call->has_span = irmem_api_begin(gl_function_names[call->id], kind, subject);
}

static void
end_span(const struct gl_call *call)
{
   if (call->has_span) {
      wait_for_glthread(call);
      irmem_api_end(true);
   }
}

static void
end_compile(const struct gl_call *call, enum gl_query query, uint32_t name)
{
   int status = !!name;

   if (!call->has_span)
      return;
   if (name)
      gl_query(call, query, name, query == QUERY_SHADER ? GL_COMPILE_STATUS : GL_LINK_STATUS,
               &status);
   irmem_api_end(status);
}

static void
identify(const struct gl_call *call)
{
   const uint32_t name = call->result;

   if (name)
      irmem_api_identify(call->subject, name, name);
   else
      irmem_api_delete(call->subject);
}

void
gl_before_create_shader(struct gl_call *call)
{
   begin_span(
      call, SPAN_CREATE,
      irmem_api_create(HANDLE_SHADER, irmem_api_current_context(), stage_of(call->arguments[0])));
}

/* A call that has a result has waited already. */
void
gl_after_create_shader(struct gl_call *call)
{
   if (call->has_span)
      irmem_api_end(true);
   identify(call);
}

void
gl_before_create_program(struct gl_call *call)
{
   begin_span(call, SPAN_CREATE,
              irmem_api_create(HANDLE_PROGRAM, irmem_api_current_context(), STAGE_UNKNOWN));
}

void
gl_after_create_program(struct gl_call *call)
{
   gl_after_create_shader(call);
}

void
gl_before_source(struct gl_call *call)
{
   struct handle *shader = find(HANDLE_SHADER, call->arguments[0]);

   irmem_api_set_text(shader, (int)call->arguments[1], (const char *const *)call->arguments[2],
                      (const int *)call->arguments[3]);
   begin_span(call, SPAN_CREATE, shader);
}

void
gl_after_source(struct gl_call *call)
{
   end_span(call);
}

void
gl_before_shader_binary(struct gl_call *call)
{
   const uint32_t *names = (const uint32_t *)call->arguments[1];
   const int size = (int)call->arguments[4];

   for (int i = 0; names && size > 0 && i < (int)call->arguments[0]; i++)
      irmem_api_set_binary(find(HANDLE_SHADER, names[i]), (const void *)call->arguments[3], size);
}

void
gl_after_shader_binary(struct gl_call *call)
{
   (void)call;
}

void
gl_before_compile(struct gl_call *call)
{
   /* SPIR-V becomes IR only when it is linked. */
   const bool is_spirv = call->id == ID_glSpecializeShader || call->id == ID_glSpecializeShaderARB;

   begin_span(call, is_spirv ? SPAN_CREATE : SPAN_COMPILE, find(HANDLE_SHADER, call->arguments[0]));
}

void
gl_after_compile(struct gl_call *call)
{
   end_compile(call, QUERY_SHADER, call->arguments[0]);
}

void
gl_before_attach(struct gl_call *call)
{
   irmem_api_attach(find(HANDLE_PROGRAM, call->arguments[0]),
                    find(HANDLE_SHADER, call->arguments[1]), STAGE_UNKNOWN);
}

void
gl_after_attach(struct gl_call *call)
{
   (void)call;
}

void
gl_before_detach(struct gl_call *call)
{
   struct handle *shader = find(HANDLE_SHADER, call->arguments[1]);

   if (shader)
      irmem_api_detach(find(HANDLE_PROGRAM, call->arguments[0]), shader);
   begin_span(call, SPAN_DELETE, shader);
}

void
gl_after_detach(struct gl_call *call)
{
   end_span(call);
}

/* What else than its shaders goes into a program's link. */
void
gl_before_setting(struct gl_call *call)
{
   struct handle *program = find(HANDLE_PROGRAM, call->arguments[0]);
   const uintptr_t *arguments = call->arguments;
   const char *const *names = (const char *const *)&arguments[2];
   uint64_t hash = hash_add(call->id, (uint32_t)arguments[1]);
   int count = 1;

   if (call->id == ID_glProgramParameteri || call->id == ID_glBindFragDataLocationIndexed) {
      hash = hash_add(hash, (uint32_t)arguments[2]);
      count = call->id != ID_glProgramParameteri;
      names++;
   } else if (call->id == ID_glTransformFeedbackVaryings) {
      hash = hash_add(hash, (uint32_t)arguments[3]);
      count = (int)arguments[1];
      names = (const char *const *)arguments[2];
   }
   for (int i = 0; program && names && i < count; i++)
      hash = hash_add(hash, names[i] ? hash_text(names[i]) : 0);
   if (program)
      program->settings += hash;
}

void
gl_after_setting(struct gl_call *call)
{
   (void)call;
}

void
gl_before_link(struct gl_call *call)
{
   struct handle *program = find(HANDLE_PROGRAM, call->arguments[0]);

   if (program && (call->id == ID_glProgramBinary || call->id == ID_glProgramBinaryOES))
      irmem_api_set_binary(program, (const void *)call->arguments[2],
                           (int)call->arguments[3] > 0 ? (int)call->arguments[3] : 0);
   else
      irmem_api_set_binary(program, NULL, 0);
   begin_span(call, SPAN_LINK, program);
}

void
gl_after_link(struct gl_call *call)
{
   end_compile(call, QUERY_PROGRAM, call->arguments[0]);
}

/* GL makes a shader, compiles it, links it and deletes it. */
void
gl_before_shader_program(struct gl_call *call)
{
   struct handle *context = irmem_api_current_context();
   struct handle *program = irmem_api_create(HANDLE_PROGRAM, context, STAGE_UNKNOWN);
   struct handle *shader = irmem_api_create(HANDLE_SHADER, context, stage_of(call->arguments[0]));

   irmem_api_set_text(shader, (int)call->arguments[1], (const char *const *)call->arguments[2],
                      NULL);
   irmem_api_attach(program, shader, STAGE_UNKNOWN);
   irmem_api_delete(shader);
   begin_span(call, SPAN_LINK, program);
}

void
gl_after_shader_program(struct gl_call *call)
{
   const uint32_t name = call->result;

   if (name)
      irmem_api_identify(call->subject, name, name);
   irmem_api_detach(call->subject, NULL);
   end_compile(call, QUERY_PROGRAM, name);
   if (!name)
      irmem_api_delete(call->subject);
}

/* An assembly program is compiled, but is no shader. */
void
gl_before_assembly(struct gl_call *call)
{
   call->has_span = irmem_api_begin(gl_function_names[call->id], SPAN_LINK, NULL);
}

void
gl_after_assembly(struct gl_call *call)
{
   if (call->has_span)
      irmem_api_end(true);
}

void
gl_before_delete(struct gl_call *call)
{
   const uint32_t name = call->arguments[0];
   struct handle *object = call->id == ID_glDeleteProgram ? NULL : find(HANDLE_SHADER, name);

   if (!object && call->id != ID_glDeleteShader)
      object = find(HANDLE_PROGRAM, name);
   irmem_api_delete(object);
   begin_span(call, SPAN_DELETE, object);
}

void
gl_after_delete(struct gl_call *call)
{
   end_span(call);
}

void
gl_before_label(struct gl_call *call)
{
   const uint32_t type = call->arguments[0];
   const int length = (int)call->arguments[2];
   struct handle *object = NULL;

   if (type == GL_SHADER || type == GL_SHADER_OBJECT_EXT)
      object = find(HANDLE_SHADER, call->arguments[1]);
   else if (type == GL_PROGRAM || type == GL_PROGRAM_OBJECT_EXT)
      object = find(HANDLE_PROGRAM, call->arguments[1]);
   irmem_api_set_label(object, (const char *)call->arguments[3],
                       call->id == ID_glLabelObjectEXT && !length ? -1 : length);
}

void
gl_after_label(struct gl_call *call)
{
   (void)call;
}
