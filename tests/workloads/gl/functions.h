/* The functions of GL and EGL that the loader calls, as gl.Finish() and egl.Terminate(). The build
 * chooses who fills the tables: functions_*_found.c with dlsym and GetProcAddress, or
 * functions_linked.c with the dynamic linker. Failure ends the program with a message.
 */
#ifndef FUNCTIONS_H
#define FUNCTIONS_H

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/gl.h>

/* clang-format off */
#define GL_FUNCTIONS(X) \
   X(AttachShader) X(Clear) X(CompileShader) X(CreateProgram) X(CreateShader) X(DeleteProgram) \
   X(DeleteShader) X(DetachShader) X(Finish) X(GetAttachedShaders) X(GetError) \
   X(GetProgramInfoLog) X(GetProgramiv) X(GetShaderInfoLog) X(GetShaderiv) X(GetString) \
   X(LinkProgram) X(ObjectLabel) X(ReadPixels) X(Rectf) X(ShaderSource) X(UseProgram)

#define EGL_FUNCTIONS(X) \
   X(BindAPI) X(ChooseConfig) X(CreateContext) X(CreatePbufferSurface) X(DestroyContext) \
   X(DestroySurface) X(GetCurrentContext) X(GetCurrentSurface) X(GetPlatformDisplay) \
   X(GetProcAddress) X(Initialize) X(MakeCurrent) X(ReleaseThread) X(SwapBuffers) X(Terminate)
/* clang-format on */

#define DECLARE_GL(name) __typeof__(gl##name) *(name);
extern struct gl_functions {
   GL_FUNCTIONS(DECLARE_GL)
} gl;

#define DECLARE_EGL(name) __typeof__(egl##name) *(name);
extern struct egl_functions {
   EGL_FUNCTIONS(DECLARE_EGL)
} egl;

/* library is the libEGL to load, or NULL for the system's. */
void functions_load_egl(const char *library);

/* Needs a current context. */
void functions_load_gl(void);

#endif
