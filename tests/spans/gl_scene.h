/* What a small GL test program needs. It has no surface, so each swap fails, and is a frame. */
#ifndef TESTS_SPANS_GL_SCENE_H
#define TESTS_SPANS_GL_SCENE_H

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <err.h>
#include <stdbool.h>

extern const char vertex_source[];
extern EGLDisplay display;

/* Valid until the thread's next call. */
const char *fragment_source(int variant);

GLuint compile(GLenum stage, const char *source);

/* These leave the shaders detached. */
GLuint link_shaders(GLuint vertex, GLuint fragment);
GLuint build(int variant, bool delete_shaders);

void draw(GLuint program);
EGLContext make_context(void);

/* Gives the calling thread a context and a framebuffer. */
void open_context(void);

#endif
