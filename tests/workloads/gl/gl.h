/* The shader loader's GL calls. They need a current context, and end the program on failure. */
#ifndef LOADER_GL_H
#define LOADER_GL_H

/* Compiles and links a .shader_test file. The options say what becomes of its shaders. */
unsigned gl_build_program(const char *path);

void gl_draw_with_program(unsigned program);

/* Deletes the shaders that are attached to it too. */
void gl_delete_program(unsigned program);

/* Prints what all threads have made and drawn. */
void gl_print_totals(void);

#endif
