/* spans-application SCENE [mended]: a GL application with one habit, or without it. */
#include "gl_scene.h"
#include "scenes.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <string.h>

enum {
   TIMES = 12,
   MANY = 200
};

static bool is_mended;

static GLuint
reload(GLuint old)
{
   const GLuint program = build(0, true);

   if (is_mended)
      glDeleteProgram(old);
   return program;
}

static void
scene_reload(void)
{
   GLuint program = build(0, true);

   for (int i = 0; i < TIMES; i++)
      program = reload(program);
}

static void
scene_killed(void)
{
   GLuint program = build(0, true);

   for (int i = 0; i < MANY; i++)
      program = reload(program);
   raise(SIGKILL);
}

/* A game that loads a level, and is stopped while it plays. With no surface a swap fails. */
static void
scene_playing(void)
{
   for (int i = 0; i < TIMES; i++)
      build(i, true);
   for (int i = 0; i < MANY; i++)
      eglSwapBuffers(display, EGL_NO_SURFACE);
   raise(SIGKILL);
}

static void
scene_shaders(void)
{
   for (int i = 0; i < TIMES; i++)
      glDeleteProgram(build(0, is_mended));
}

static void
scene_failed(void)
{
   for (int i = 0; i < TIMES; i++) {
      const GLuint shader = compile(GL_FRAGMENT_SHADER, "void main() { gl_FragColor = absent; }");
      if (is_mended)
         glDeleteShader(shader);
   }
}

static void
scene_contexts(void)
{
   for (int i = 0; i < 3; i++) {
      EGLContext context = make_context();
      if (is_mended)
         eglDestroyContext(display, context);
   }
}

/* Mesa builds its builtin functions anew for each display, here under other callers each time. */
__attribute__((noinline)) static void
build_at_depth(int depth)
{
   if (depth) {
      build_at_depth(depth - 1);
   } else {
      build(0, true);
      eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
      eglTerminate(display);
      open_context();
   }
   __asm__ volatile("");
}

static void
scene_callers(void)
{
   /* A driver that is loaded again can land elsewhere, and then has other stacks. */
   for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
      dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD);
   for (int depth = 0; depth < 7; depth++)
      build_at_depth(depth);
}

/* One program for each material, all from the same sources and all in use. */
static void
scene_materials(void)
{
   GLuint programs[TIMES];

   for (int i = 0; i < TIMES; i++)
      programs[i] = build(0, true);
   for (int i = 0; i < TIMES; i++)
      draw(programs[i]);
}

/* Two contexts that share nothing each have a program of the same name. The first is deleted, and
 * the driver still holds its IR as the last that it drew with. */
static void
scene_namesakes(void)
{
   for (int i = 0; is_mended && i < MANY; i++)
      glCreateProgram();
   const GLuint program = build(0, true);
   draw(program);
   glDeleteProgram(program);

   eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, make_context());
   for (int i = 1; i <= TIMES; i++)
      build(i, true);
}

/* All are made before any is compiled, and they go after all are linked. */
static void
scene_batch(void)
{
   const GLuint vertex = compile(GL_VERTEX_SHADER, vertex_source);
   GLuint shaders[MANY];

   for (int i = 0; i < MANY; i++)
      shaders[i] = glCreateShader(GL_FRAGMENT_SHADER);
   for (int i = 0; i < MANY; i++) {
      const char *source = fragment_source(i);
      glShaderSource(shaders[i], 1, &source, NULL);
      glCompileShader(shaders[i]);
      glDeleteProgram(link_shaders(vertex, shaders[i]));
   }
   for (int i = 0; i < MANY; i++)
      glDeleteShader(shaders[i]);
   glDeleteShader(vertex);
}

/* Three shaders: two sources of one object, of which one comes in pieces, and a separable one. */
static void
scene_forms(void)
{
   const char *pieces[] = {"void main() { gl_Position", " = gl_Vertex; }left out"};
   const GLhandleARB shader = glCreateShaderObjectARB(GL_VERTEX_SHADER);
   const char *source = "void main() { gl_Position = vec4(1.0); }";

   glShaderSourceARB(shader, 2, pieces, (GLint[]){-1, 15});
   glCompileShaderARB(shader);
   glCompileShaderARB(shader);
   glShaderSourceARB(shader, 1, &source, NULL);
   glCompileShaderARB(shader);
   glDeleteObjectARB(shader);

   source = fragment_source(1);
   glDeleteProgram(glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &source));
}

static void
scene_binary(void)
{
   static char binary[1 << 18];
   const GLuint program = build(0, true), copy = glCreateProgram();
   GLsizei length = 0;
   GLenum format = 0;
   GLint is_linked = 0;

   glGetProgramBinary(program, sizeof(binary), &length, &format, binary);
   glProgramBinary(copy, format, binary, length);
   glGetProgramiv(copy, GL_LINK_STATUS, &is_linked);
   if (!is_linked)
      errx(1, "the binary does not load");
}

static GLuint
build_separable(int variant)
{
   const char *source = fragment_source(variant);

   return glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &source);
}

/* Each program is deleted at once. If mended, each pipeline gives it up in one of three ways. */
static void
scene_pipelines(void)
{
   GLuint pipelines[MANY];

   glGenProgramPipelines(MANY, pipelines);
   for (int i = 0; i < MANY; i++) {
      const GLuint program = build_separable(i);
      if (i % 4)
         glUseProgramStages(pipelines[i], GL_ALL_SHADER_BITS, program);
      else
         glActiveShaderProgram(pipelines[i], program);
      glDeleteProgram(program);
      if (i > 0 && i < 4) {
         glBindProgramPipeline(pipelines[i]);
         draw(0);
      }

      if (is_mended && i % 4 == 0)
         glActiveShaderProgram(pipelines[i], 0);
      else if (is_mended && i % 4 == 1)
         glUseProgramStages(pipelines[i], GL_FRAGMENT_SHADER_BIT, 0);
      else if (is_mended)
         glDeleteProgramPipelines(1, &pipelines[i]);
   }
}

static void
expect_error(GLenum expected)
{
   if (glGetError() != expected)
      errx(1, "the GL error is not %#x", expected);
}

/* Each wrong call raises its own error and no other, and nothing is counted for it. */
static void
scene_errors(void)
{
   const GLuint program = glCreateProgram(), list = glGenLists(1);

   glCompileShader(program);
   expect_error(GL_INVALID_OPERATION);
   glLinkProgram(program + 100);
   expect_error(GL_INVALID_VALUE);
   glCreateShader(GL_TEXTURE_2D);
   expect_error(GL_INVALID_ENUM);
   glDeleteProgram(program);

   glNewList(list, GL_COMPILE);
   glVertex2f(0, 0);
   glEndList();
   glUseProgram(build(0, true));
   glBegin(GL_POINTS);
   glCallList(list);
   glEnd();
}

int
main(int argc, char **argv)
{
   static const struct scene scenes[] = {
      {"reload", scene_reload},       {"killed", scene_killed},     {"shaders", scene_shaders},
      {"failed", scene_failed},       {"contexts", scene_contexts}, {"materials", scene_materials},
      {"batch", scene_batch},         {"forms", scene_forms},       {"binary", scene_binary},
      {"errors", scene_errors},       {"playing", scene_playing},   {"namesakes", scene_namesakes},
      {"pipelines", scene_pipelines}, {"callers", scene_callers},   {0},
   };
   const struct scene *scene = scenes_choose(scenes, argv, "mended");

   is_mended = argc > 2;
   open_context();
   scene->run();
   expect_error(GL_NO_ERROR);
   eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
   eglTerminate(display);
   return 0;
}
