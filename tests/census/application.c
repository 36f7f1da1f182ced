/* GL programs for summaries.sh and scripts/bench, chosen by the first argument. A second is the
 * number of blocks in a large heap. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <err.h>
#include <irmem/irmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
   PROGRAMS = 8,
};

static EGLDisplay display;
static GLuint programs[PROGRAMS], fragment_shaders[PROGRAMS];
static void *volatile last_block;
static long small_blocks = 1100000;

static void
compile(GLuint shader, const char *format, int number)
{
   char text[256];
   const char *source = text;

   snprintf(text, sizeof(text), format, number);
   glShaderSource(shader, 1, &source, NULL);
   glCompileShader(shader);
}

static void
compile_fragment_shader(int index, int number)
{
   compile(fragment_shaders[index],
           "uniform vec4 u; void main() { gl_FragColor = u.x > 0. ? gl_Color * %d.5 : u; }",
           number);
}

static void
build_programs(void)
{
   for (int i = 0; i < PROGRAMS; i++) {
      const GLuint vertex = glCreateShader(GL_VERTEX_SHADER);
      programs[i] = glCreateProgram();
      fragment_shaders[i] = glCreateShader(GL_FRAGMENT_SHADER);
      compile(vertex, "void main() { gl_Position = gl_Vertex * %d.5; gl_FrontColor = gl_Color; }",
              i);
      compile_fragment_shader(i, i);
      glAttachShader(programs[i], vertex);
      glAttachShader(programs[i], fragment_shaders[i]);
      glLinkProgram(programs[i]);
   }
}

static void
draw_with_some(int step)
{
   for (int i = 0; i < PROGRAMS; i += step) {
      glUseProgram(programs[i]);
      glBegin(GL_TRIANGLES);
      glVertex2f(-1, -1);
      glVertex2f(1, -1);
      glVertex2f(0, 1);
      glEnd();
      glFinish();
   }
   glUseProgram(0);
}

/* Each step changes trees that the snapshot before it has summarized. */
static void
change_programs(void)
{
   irmem_snapshot("linked");
   draw_with_some(2);
   irmem_snapshot("drawn");

   glEnable(GL_ALPHA_TEST);
   glAlphaFunc(GL_LESS, 0.5f);
   glShadeModel(GL_FLAT);
   draw_with_some(3);
   irmem_snapshot("drawn with variants");

   glLinkProgram(programs[0]);
   compile_fragment_shader(1, 100);
   glLinkProgram(programs[1]);
   compile_fragment_shader(2, 200);
   glObjectLabel(GL_SHADER, fragment_shaders[3], -1, "labelled");
   glDeleteProgram(programs[4]);
   glDeleteShader(fragment_shaders[4]);
   irmem_snapshot("relinked");
}

static long
milliseconds_of_this_thread(void)
{
   struct timespec now;

   clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
   return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void
make_a_large_heap(void)
{
   for (long i = 0; i < small_blocks; i++) {
      void **block = malloc(sizeof(void *));
      *block = last_block;
      last_block = block;
   }
}

/* Each program is made three times, and two of them lie unused until the end. */
static void
delete_copies_beside_a_large_heap(void)
{
   enum {
      LAST_NAME = 3 * 3 * PROGRAMS
   };

   build_programs();
   build_programs();
   draw_with_some(1);
   for (GLuint name = 1; name <= LAST_NAME; name++) {
      if (glIsShader(name))
         glDeleteShader(name);
   }
   make_a_large_heap();
   for (GLuint name = 1; name <= LAST_NAME; name++) {
      if (glIsProgram(name))
         glDeleteProgram(name);
   }
}

/* Prints how long the longest of the calls that could take a census has worked. */
static void
delete_beside_a_large_heap(void)
{
   long longest = 0;

   make_a_large_heap();
   for (int i = 0; i <= PROGRAMS; i++) {
      const long start = milliseconds_of_this_thread();
      if (i < PROGRAMS)
         glDeleteProgram(programs[i]);
      else
         eglDestroyContext(display, eglGetCurrentContext());
      const long spent = milliseconds_of_this_thread() - start;
      longest = spent > longest ? spent : longest;
   }
   printf("%ld\n", longest);
}

int
main(int argc, char **argv)
{
   GLuint framebuffer, colours;

   display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
   if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
       !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                       eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL)))
      errx(1, "cannot make a context");
   glGenRenderbuffers(1, &colours);
   glBindRenderbuffer(GL_RENDERBUFFER, colours);
   glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 4, 4);
   glGenFramebuffers(1, &framebuffer);
   glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
   glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colours);
   glViewport(0, 0, 4, 4);

   if (argc > 2)
      small_blocks = strtol(argv[2], NULL, 10);
   build_programs();
   if (argc > 1 && !strcmp(argv[1], "large"))
      delete_beside_a_large_heap();
   else if (argc > 1 && !strcmp(argv[1], "copies"))
      delete_copies_beside_a_large_heap();
   else
      change_programs();
   return glGetError() != GL_NO_ERROR;
}
