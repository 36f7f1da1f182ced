/* OSMesa, loaded at run time so that neither its header nor its library is needed to build. */
#include "window.h"

#include <GL/gl.h>
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

static void *(*create_context)(GLenum format, void *share);
static void (*destroy_context)(void *context);
static GLboolean (*make_current)(void *context, void *pixels, GLenum type, int width, int height);
static window_function (*get_proc_address)(const char *name);

static _Thread_local void *context, *pixels;

void
window_open_system(const char *library)
{
   void *osmesa = dlopen(library ? library : "libOSMesa.so.8", RTLD_NOW);
   if (!osmesa)
      errx(1, "%s", dlerror());
   create_context = dlsym(osmesa, "OSMesaCreateContext");
   destroy_context = dlsym(osmesa, "OSMesaDestroyContext");
   make_current = dlsym(osmesa, "OSMesaMakeCurrent");
   get_proc_address = dlsym(osmesa, "OSMesaGetProcAddress");
   if (!create_context || !destroy_context || !make_current || !get_proc_address)
      errx(1, "%s is not OSMesa", library);
}

void
window_close_system(void)
{
   /* OSMesa has no display. */
}

void
window_make_context(void)
{
   context = create_context(GL_RGBA, NULL);
   pixels = calloc((size_t)WINDOW_SIZE * WINDOW_SIZE, 4);
   if (!context || !make_current(context, pixels, GL_UNSIGNED_BYTE, WINDOW_SIZE, WINDOW_SIZE))
      errx(1, "cannot make an OSMesa context");
}

void
window_destroy_context(void)
{
   destroy_context(context);
   free(pixels);
}

void
window_present(void)
{
   /* The pixels are drawn where they stay. */
}

window_function
window_find_function(const char *name)
{
   return get_proc_address(name);
}
