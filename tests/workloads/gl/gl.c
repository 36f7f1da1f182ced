#include "gl.h"

#include "shader_test.h"
#include "window.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <err.h>

/* clang-format off */
#define GL_FUNCTIONS(X) \
   X(AttachShader) X(CompileShader) X(CreateProgram) X(CreateShader) X(DeleteProgram) \
   X(DeleteShader) X(DetachShader) X(Finish) X(GetAttachedShaders) X(GetProgramInfoLog) \
   X(GetProgramiv) X(GetShaderInfoLog) X(GetShaderiv) X(GetString) X(LinkProgram) X(Rectf) \
   X(ShaderSource) X(UseProgram)
/* clang-format on */

#define DECLARE(name) __typeof__(gl##name) *(name);
static struct {
   GL_FUNCTIONS(DECLARE)
} gl;

static window_function
find_function(const char *name)
{
   window_function function = window_find_function(name);
   if (!function)
      errx(1, "the GL library has no %s", name);
   return function;
}

void
gl_find_functions(void)
{
#define FIND(name) gl.name = (__typeof__(gl.name))find_function("gl" #name);
   GL_FUNCTIONS(FIND)
}

const char *
gl_version(void)
{
   return (const char *)gl.GetString(GL_VERSION);
}

const char *
gl_renderer(void)
{
   return (const char *)gl.GetString(GL_RENDERER);
}

static GLuint
compile(const char *path, GLenum stage, const char *source)
{
   GLuint shader = gl.CreateShader(stage);
   GLint compiled;
   gl.ShaderSource(shader, 1, &source, NULL);
   gl.CompileShader(shader);
   gl.GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
   if (!compiled) {
      char log[1024];
      gl.GetShaderInfoLog(shader, sizeof(log), NULL, log);
      errx(1, "%s does not compile: %s", path, log);
   }
   return shader;
}

static void
delete_shaders(GLuint program)
{
   GLuint shaders[2];
   GLsizei count;
   gl.GetAttachedShaders(program, 2, &count, shaders);
   for (GLsizei i = 0; i < count; i++) {
      gl.DetachShader(program, shaders[i]);
      gl.DeleteShader(shaders[i]);
   }
}

unsigned
gl_build_program(const char *path, bool keep_shaders)
{
   struct shader_test test = shader_test_read(path);
   GLuint program = gl.CreateProgram();
   gl.AttachShader(program, compile(path, GL_VERTEX_SHADER, test.vertex));
   gl.AttachShader(program, compile(path, GL_FRAGMENT_SHADER, test.fragment));
   shader_test_free(&test);

   GLint linked;
   gl.LinkProgram(program);
   gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
   if (!linked) {
      char log[1024];
      gl.GetProgramInfoLog(program, sizeof(log), NULL, log);
      errx(1, "%s does not link: %s", path, log);
   }
   if (!keep_shaders)
      delete_shaders(program);
   return program;
}

void
gl_draw_with_program(unsigned program)
{
   gl.UseProgram(program);
   gl.Rectf(-1, -1, 1, 1);
   gl.UseProgram(0);
   gl.Finish();
   window_present();
}

void
gl_delete_program(unsigned program)
{
   delete_shaders(program);
   gl.DeleteProgram(program);
}
