/* EGL loaded at run time, so that any Mesa can be chosen. */
#include "functions.h"

#include <dlfcn.h>
#include <err.h>

struct egl_functions egl;

static void *
find_function(void *library, const char *name)
{
   void *function = dlsym(library, name);
   if (!function)
      errx(1, "%s", dlerror());
   return function;
}

void
functions_load_egl(const char *library)
{
   void *handle = dlopen(library ? library : "libEGL.so.1", RTLD_NOW);
   if (!handle)
      errx(1, "%s", dlerror());
#define FIND(name) egl.name = find_function(handle, "egl" #name);
   EGL_FUNCTIONS(FIND)
}
