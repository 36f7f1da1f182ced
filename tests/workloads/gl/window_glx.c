/* GLX, linked in the ordinary way so that apitrace can record it. */
#include "window.h"

#include <GL/glx.h>
#include <err.h>

static Display *display;

void
window_open_system(const char *library)
{
   if (library)
      errx(2, "the GLX loader always uses the system's libGL");
   XInitThreads();
   display = XOpenDisplay(NULL);
   if (!display)
      errx(1, "cannot open the X display");
}

void
window_close_system(void)
{
   XCloseDisplay(display);
}

void
window_make_context(void)
{
   int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None};
   XVisualInfo *visual = glXChooseVisual(display, DefaultScreen(display), wanted);
   if (!visual)
      errx(1, "the X display has no visual for GL");

   Window root = DefaultRootWindow(display);
   XSetWindowAttributes attributes = {
      .colormap = XCreateColormap(display, root, visual->visual, AllocNone),
   };
   Window window =
      XCreateWindow(display, root, 0, 0, WINDOW_SIZE, WINDOW_SIZE, 0, visual->depth, InputOutput,
                    visual->visual, CWColormap | CWBorderPixel, &attributes);
   GLXContext context = glXCreateContext(display, visual, NULL, True);
   if (!context || !glXMakeCurrent(display, window, context))
      errx(1, "cannot make a GLX context");
   XFree(visual);
}

void
window_destroy_context(void)
{
   GLXContext context = glXGetCurrentContext();
   Window window = glXGetCurrentDrawable();
   glXMakeCurrent(display, None, NULL);
   glXDestroyContext(display, context);
   XDestroyWindow(display, window);
}

void
window_present(void)
{
   glXSwapBuffers(display, glXGetCurrentDrawable());
}

window_function
window_find_function(const char *name)
{
   return glXGetProcAddressARB((const GLubyte *)name);
}
