#include "functions.h"
#include "window.h"

#include <err.h>

struct gl_functions gl;

static window_function
find_function(const char *name)
{
   window_function function = window_find_function(name);
   if (!function)
      errx(1, "the GL library has no %s", name);
   return function;
}

void
functions_load_gl(void)
{
#define FIND(name) gl.name = (__typeof__(gl.name))find_function("gl" #name);
   GL_FUNCTIONS(FIND)
}
