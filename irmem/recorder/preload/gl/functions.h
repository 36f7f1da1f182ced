/* The GL, EGL, GLX and OSMesa functions that irmem wraps.
 *
 * All of them take and return only integers and pointers, so one type serves, and arguments that a
 * function does not have are passed on unused. Each library gets wrappers of its own, which lead to
 * one that has the function's name: stacks then show the API call, also in a stripped driver.
 */
#ifndef IRMEM_RECORDER_PRELOAD_GL_FUNCTIONS_H
#define IRMEM_RECORDER_PRELOAD_GL_FUNCTIONS_H

#include "recorder/api/handles.h"

#pragma GCC visibility push(hidden)

/* X(name, action): gl_before_ACTION() and gl_after_ACTION() go around the call. */
/* clang-format off */
#define GL_FUNCTIONS(X)                                                                            \
   X(eglGetProcAddress, find) X(glXGetProcAddress, find) X(glXGetProcAddressARB, find)             \
   X(OSMesaGetProcAddress, find)                                                                   \
   X(eglCreateContext, create_context) X(glXCreateContext, create_context)                         \
   X(glXCreateNewContext, create_context) X(glXCreateContextAttribsARB, create_context)            \
   X(OSMesaCreateContext, create_context) X(OSMesaCreateContextExt, create_context)                \
   X(OSMesaCreateContextAttribs, create_context)                                                   \
   X(eglMakeCurrent, make_current) X(glXMakeCurrent, make_current)                                 \
   X(glXMakeContextCurrent, make_current) X(glXMakeCurrentReadSGI, make_current)                   \
   X(OSMesaMakeCurrent, make_current) X(eglReleaseThread, make_current)                            \
   X(eglDestroyContext, destroy_context) X(glXDestroyContext, destroy_context)                     \
   X(OSMesaDestroyContext, destroy_context) X(eglTerminate, destroy_context)                       \
   X(eglSwapBuffers, swap) X(eglSwapBuffersWithDamageKHR, swap)                                    \
   X(eglSwapBuffersWithDamageEXT, swap) X(glXSwapBuffers, swap)                                    \
   X(glCreateShader, create_shader) X(glCreateShaderObjectARB, create_shader)                      \
   X(glShaderSource, source) X(glShaderSourceARB, source) X(glShaderBinary, shader_binary)         \
   X(glCompileShader, compile) X(glCompileShaderARB, compile)                                      \
   X(glCompileShaderIncludeARB, compile) X(glSpecializeShader, compile)                            \
   X(glSpecializeShaderARB, compile)                                                               \
   X(glCreateProgram, create_program) X(glCreateProgramObjectARB, create_program)                  \
   X(glAttachShader, attach) X(glAttachObjectARB, attach)                                          \
   X(glDetachShader, detach) X(glDetachObjectARB, detach)                                          \
   X(glLinkProgram, link) X(glLinkProgramARB, link)                                                \
   X(glProgramBinary, link) X(glProgramBinaryOES, link)                                            \
   X(glCreateShaderProgramv, shader_program) X(glCreateShaderProgramvEXT, shader_program)          \
   X(glProgramStringARB, assembly)                                                                 \
   X(glDeleteShader, delete) X(glDeleteProgram, delete) X(glDeleteObjectARB, delete)               \
   X(glObjectLabel, label) X(glObjectLabelKHR, label) X(glLabelObjectEXT, label)                   \
   X(glUseProgram, use) X(glUseProgramObjectARB, use)                                              \
   X(glUseProgramStages, use_stages) X(glUseProgramStagesEXT, use_stages)                          \
   X(glActiveShaderProgram, use_stages) X(glActiveShaderProgramEXT, use_stages)                    \
   X(glBindProgramPipeline, bind_pipeline) X(glBindProgramPipelineEXT, bind_pipeline)              \
   X(glDeleteProgramPipelines, delete_pipelines) X(glDeleteProgramPipelinesEXT, delete_pipelines)  \
   X(glBindAttribLocation, setting) X(glBindAttribLocationARB, setting)                            \
   X(glBindFragDataLocation, setting) X(glBindFragDataLocationIndexed, setting)                    \
   X(glTransformFeedbackVaryings, setting) X(glProgramParameteri, setting)                         \
   X(glGenTextures, make_names) X(glCreateTextures, make_names)                                    \
   X(glGenVertexArrays, make_names) X(glCreateVertexArrays, make_names)                            \
   X(glGenSamplers, make_names) X(glCreateSamplers, make_names)                                    \
   X(glGenQueries, make_names) X(glCreateQueries, make_names)                                      \
   X(glGenBuffers, reserve_names) X(glBindBuffer, bind) X(glCreateBuffers, make_names)             \
   X(glGenBuffersARB, reserve_names) X(glBindBufferARB, bind)                                      \
   X(glGenRenderbuffers, reserve_names) X(glBindRenderbuffer, bind)                                \
   X(glGenFramebuffers, reserve_names) X(glBindFramebuffer, bind)                                  \
   X(glCreateRenderbuffers, make_names) X(glCreateFramebuffers, make_names)                        \
   X(glFlush, flush) X(glFinish, flush)                                                            \
   X(glEnd, draw_inside) X(glCallList, draw_inside) X(glCallLists, draw_inside)                    \
   X(glDrawArrays, draw) X(glDrawElements, draw) X(glDrawRangeElements, draw)                      \
   X(glDrawArraysEXT, draw) X(glDrawRangeElementsEXT, draw)                                        \
   X(glDrawArraysInstanced, draw) X(glDrawElementsInstanced, draw)                                 \
   X(glDrawArraysInstancedARB, draw) X(glDrawElementsInstancedARB, draw)                           \
   X(glDrawElementsBaseVertex, draw) X(glDrawRangeElementsBaseVertex, draw)                        \
   X(glDrawElementsInstancedBaseVertex, draw) X(glDrawArraysInstancedBaseInstance, draw)           \
   X(glDrawElementsInstancedBaseInstance, draw)                                                    \
   X(glDrawElementsInstancedBaseVertexBaseInstance, draw)                                          \
   X(glDrawArraysIndirect, draw) X(glDrawElementsIndirect, draw)                                   \
   X(glMultiDrawArrays, draw) X(glMultiDrawElements, draw) X(glMultiDrawElementsBaseVertex, draw)  \
   X(glMultiDrawArraysIndirect, draw) X(glMultiDrawElementsIndirect, draw)                         \
   X(glMultiDrawArraysIndirectCount, draw) X(glMultiDrawElementsIndirectCount, draw)               \
   X(glDrawTransformFeedback, draw) X(glDispatchCompute, draw) X(glDispatchComputeIndirect, draw)
/* clang-format on */

#define GL_FUNCTION_ID(name, action) ID_##name,
enum gl_function_id {
   GL_FUNCTIONS(GL_FUNCTION_ID) GL_FUNCTION_COUNT
};

enum {
   GL_LIBRARIES = 7,
   GL_MOST_ARGUMENTS = 7
};

typedef uintptr_t gl_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                              uintptr_t);

/* The functions that irmem calls itself. */
enum gl_query {
   QUERY_IS_SHADER,
   QUERY_SHADER,
   QUERY_PROGRAM,
   GL_QUERIES
};

struct gl_library {
   gl_function *_Atomic real[GL_FUNCTION_COUNT];
   bool is_exported[GL_FUNCTION_COUNT]; /* and not only given out by its GetProcAddress */
   gl_function *_Atomic queries[GL_QUERIES];
};

extern struct gl_library gl_libraries[GL_LIBRARIES];
extern gl_function *const gl_wrappers[GL_FUNCTION_COUNT][GL_LIBRARIES];
extern const char *const gl_function_names[GL_FUNCTION_COUNT];
extern const char *const gl_query_names[GL_QUERIES];

/* One call. The upper half of an argument or result of 32 bits is undefined. */
struct gl_call {
   enum gl_function_id id;
   unsigned library;
   uintptr_t arguments[GL_MOST_ARGUMENTS], result;

   /* For an action to use. */
   struct handle *subject;
   bool has_span, must_wait;
};

#define GL_ACTIONS(name, action)                                                                   \
   void gl_before_##action(struct gl_call *call);                                                  \
   void gl_after_##action(struct gl_call *call);
GL_FUNCTIONS(GL_ACTIONS) /* NOLINT(readability-redundant-declaration) */

/* Calls one of those, unless the library has none. With mesa_glthread, each first waits for the
 * calls before it, and makes those that are not yet queued on the calling thread. */
void gl_query(const struct gl_call *call, enum gl_query query, uint32_t object, uint32_t what,
              int *answer);

#pragma GCC visibility pop
#endif
