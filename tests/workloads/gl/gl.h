/* The shader loader's GL calls. They need a current context, and end the program on failure. */
#ifndef LOADER_GL_H
#define LOADER_GL_H

#include <stdbool.h>

/* Called once, before the others. */
void gl_find_functions(void);

const char *gl_version(void);
const char *gl_renderer(void);

/* Compiles and links a .shader_test file. Without keep_shaders, only the program is left. */
unsigned gl_build_program(const char *path, bool keep_shaders);

void gl_draw_with_program(unsigned program);

/* Deletes its shaders too. */
void gl_delete_program(unsigned program);

#endif
