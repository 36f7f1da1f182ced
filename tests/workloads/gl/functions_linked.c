/* For the loader that is linked to libGL and libEGL, and never asks for a function by name. */
#include "functions.h"

#include <err.h>

#define LINK_GL(name) .name = gl##name,
struct gl_functions gl = {GL_FUNCTIONS(LINK_GL)};

#define LINK_EGL(name) .name = egl##name,
struct egl_functions egl = {EGL_FUNCTIONS(LINK_EGL)};

void
functions_load_egl(const char *library)
{
   if (library)
      errx(2, "the linked loader always uses the system's libEGL");
}

void
functions_load_gl(void)
{
}
