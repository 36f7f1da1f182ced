#include "gl.h"

#include "functions.h"
#include "options.h"
#include "shader_test.h"
#include "window.h"

#include <err.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static atomic_uint shader_count, program_count;
/* A sum over the frames, so that it does not depend on their order or on threads. */
static _Atomic uint64_t pixel_checksum;

static void
check_errors(const char *what)
{
   const GLenum error = gl.GetError();
   if (error != GL_NO_ERROR)
      errx(1, "%s: GL error %#x", what, error);
}

/* For water.shader_test, the labels are "water", "water.vert" and "water.frag". */
static void
label(GLenum kind, GLuint object, const char *path, const char *suffix)
{
   if (!options.label)
      return;
   const char *name = basename(path);
   char text[256];
   snprintf(text, sizeof(text), "%.*s%s", (int)(strrchr(name, '.') - name), name, suffix);
   gl.ObjectLabel(kind, object, -1, text);
}

static void
add_shader(GLuint program, const char *path, GLenum stage, const char *source)
{
   GLuint shader = gl.CreateShader(stage);
   GLint compiled;
   shader_count++;
   label(GL_SHADER, shader, path, stage == GL_VERTEX_SHADER ? ".vert" : ".frag");
   gl.ShaderSource(shader, 1, &source, NULL);
   gl.CompileShader(shader);
   gl.GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
   if (!compiled) {
      char log[1024];
      gl.GetShaderInfoLog(shader, sizeof(log), NULL, log);
      errx(1, "%s does not compile: %s", path, log);
   }
   gl.AttachShader(program, shader);
   /* As in shader-db, this only marks the shader, which lives for as long as it is attached. */
   if (options.delete_at_once && !options.detach)
      gl.DeleteShader(shader);
}

static void
detach_shaders(GLuint program, bool delete_them)
{
   GLuint shaders[2];
   GLsizei count;
   gl.GetAttachedShaders(program, 2, &count, shaders);
   for (GLsizei i = 0; i < count; i++) {
      gl.DetachShader(program, shaders[i]);
      if (delete_them)
         gl.DeleteShader(shaders[i]);
   }
}

unsigned
gl_build_program(const char *path)
{
   struct shader_test test = shader_test_read(path);
   GLuint program = gl.CreateProgram();
   program_count++;
   label(GL_PROGRAM, program, path, "");
   add_shader(program, path, GL_VERTEX_SHADER, test.vertex);
   add_shader(program, path, GL_FRAGMENT_SHADER, test.fragment);
   shader_test_free(&test);

   GLint linked;
   gl.LinkProgram(program);
   gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
   if (!linked) {
      char log[1024];
      gl.GetProgramInfoLog(program, sizeof(log), NULL, log);
      errx(1, "%s does not link: %s", path, log);
   }
   if (options.detach || options.delete_shaders)
      detach_shaders(program, options.delete_shaders && !options.delete_at_once);
   check_errors(path);
   return program;
}

/* 64-bit FNV-1a. */
static uint64_t
hash_pixels(void)
{
   GLubyte pixels[WINDOW_SIZE * WINDOW_SIZE * 4];
   gl.ReadPixels(0, 0, WINDOW_SIZE, WINDOW_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
   check_errors("drawing");
   uint64_t hash = 0xcbf29ce484222325;
   for (size_t i = 0; i < sizeof(pixels); i++)
      hash = (hash ^ pixels[i]) * 0x100000001b3;
   return hash;
}

void
gl_draw_with_program(unsigned program)
{
   gl.Clear(GL_COLOR_BUFFER_BIT);
   gl.UseProgram(program);
   gl.Rectf(-1, -1, 1, 1);
   gl.UseProgram(0);
   gl.Finish();
   pixel_checksum += hash_pixels();
   window_present();
}

void
gl_delete_program(unsigned program)
{
   if (!options.delete_at_once)
      detach_shaders(program, true);
   gl.DeleteProgram(program);
}

void
gl_print_totals(void)
{
   printf("shaders: %u\nprograms: %u\n", shader_count, program_count);
   if (options.draw)
      printf("checksum: %016" PRIx64 "\n", pixel_checksum);
}
