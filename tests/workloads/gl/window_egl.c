/* EGL with no display server, loaded at run time so that any Mesa can be chosen. */
#include "window.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <err.h>
#include <stddef.h>

#define EGL(name) ((__typeof__(name) *)dlsym(egl, #name))

static void *egl;
static EGLDisplay display;

void
window_open_system(const char *library)
{
   egl = dlopen(library ? library : "libEGL.so.1", RTLD_NOW);
   if (!egl)
      errx(1, "%s", dlerror());
   display = EGL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
   if (!EGL(eglInitialize)(display, NULL, NULL))
      errx(1, "cannot start surfaceless EGL");
}

void
window_make_context(void)
{
   const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                            EGL_NONE};
   const EGLint size[] = {EGL_WIDTH, WINDOW_SIZE, EGL_HEIGHT, WINDOW_SIZE, EGL_NONE};
   EGLConfig config;
   EGLint count;
   if (!EGL(eglBindAPI)(EGL_OPENGL_API) ||
       !EGL(eglChooseConfig)(display, wanted, &config, 1, &count) || count == 0)
      errx(1, "EGL has no configuration for desktop GL");

   EGLSurface surface = EGL(eglCreatePbufferSurface)(display, config, size);
   EGLContext context = EGL(eglCreateContext)(display, config, EGL_NO_CONTEXT, NULL);
   if (!context || !EGL(eglMakeCurrent)(display, surface, surface, context))
      errx(1, "cannot make an EGL context");
}

void
window_present(void)
{
   EGL(eglSwapBuffers)(display, EGL(eglGetCurrentSurface)(EGL_DRAW));
}

window_function
window_find_function(const char *name)
{
   return EGL(eglGetProcAddress)(name);
}
