#include "gl_scene.h"

#include <stdio.h>

const char vertex_source[] = "void main() { gl_Position = gl_Vertex; }";
EGLDisplay display;

const char *
fragment_source(int variant)
{
   static _Thread_local char text[128];
   snprintf(text, sizeof(text), "uniform vec4 u; void main() { gl_FragColor = u * %d.5; }",
            variant);
   return text;
}

GLuint
compile(GLenum stage, const char *source)
{
   const GLuint shader = glCreateShader(stage);

   glShaderSource(shader, 1, &source, NULL);
   glCompileShader(shader);
   return shader;
}

GLuint
link_shaders(GLuint vertex, GLuint fragment)
{
   const GLuint program = glCreateProgram();

   glAttachShader(program, vertex);
   glAttachShader(program, fragment);
   glLinkProgram(program);
   glDetachShader(program, vertex);
   glDetachShader(program, fragment);
   return program;
}

GLuint
build(int variant, bool delete_shaders)
{
   const GLuint vertex = compile(GL_VERTEX_SHADER, vertex_source);
   const GLuint fragment = compile(GL_FRAGMENT_SHADER, fragment_source(variant));
   const GLuint program = link_shaders(vertex, fragment);

   if (delete_shaders) {
      glDeleteShader(vertex);
      glDeleteShader(fragment);
   }
   return program;
}

void
draw(GLuint program)
{
   glUseProgram(program);
   glDrawArrays(GL_TRIANGLES, 0, 3);
   glUseProgram(0);
}

EGLContext
make_context(void)
{
   return eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
}

void
open_context(void)
{
   GLuint framebuffer;

   display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
   if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
       !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, make_context()))
      errx(1, "cannot make a context");
   glGenFramebuffers(1, &framebuffer);
   glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
   glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_WIDTH, 1);
   glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_HEIGHT, 1);
}
