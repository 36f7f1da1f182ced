/* EGL with no display server. */
#include "window.h"

#include "functions.h"

#include <EGL/eglext.h>
#include <err.h>
#include <stddef.h>

static EGLDisplay display;

void
window_open_system(const char *library)
{
   functions_load_egl(library);
   display = egl.GetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
   if (!egl.Initialize(display, NULL, NULL))
      errx(1, "cannot start surfaceless EGL");
}

void
window_close_system(void)
{
   egl.Terminate(display);
   egl.ReleaseThread();
}

void
window_make_context(void)
{
   const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                            EGL_NONE};
   const EGLint size[] = {EGL_WIDTH, WINDOW_SIZE, EGL_HEIGHT, WINDOW_SIZE, EGL_NONE};
   EGLConfig config;
   EGLint count;
   if (!egl.BindAPI(EGL_OPENGL_API) || !egl.ChooseConfig(display, wanted, &config, 1, &count) ||
       count == 0)
      errx(1, "EGL has no configuration for desktop GL");

   EGLSurface surface = egl.CreatePbufferSurface(display, config, size);
   EGLContext context = egl.CreateContext(display, config, EGL_NO_CONTEXT, NULL);
   if (!context || !egl.MakeCurrent(display, surface, surface, context))
      errx(1, "cannot make an EGL context");
}

void
window_destroy_context(void)
{
   EGLSurface surface = egl.GetCurrentSurface(EGL_DRAW);
   EGLContext context = egl.GetCurrentContext();
   if (!egl.MakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT) ||
       !egl.DestroyContext(display, context) || !egl.DestroySurface(display, surface))
      errx(1, "cannot destroy an EGL context");
   egl.ReleaseThread();
}

void
window_present(void)
{
   egl.SwapBuffers(display, egl.GetCurrentSurface(EGL_DRAW));
}

window_function
window_find_function(const char *name)
{
   return egl.GetProcAddress(name);
}
