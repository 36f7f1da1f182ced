/* Puts the wrappers of functions.h into each GL library as it is loaded, by changing its symbols.
 * So they are called however the program finds its entry points, and irmem exports no GL name and
 * wraps no dlsym, either of which the program could notice. */
#ifndef IRMEM_RECORDER_PRELOAD_GL_LIBRARIES_H
#define IRMEM_RECORDER_PRELOAD_GL_LIBRARIES_H

/* For the libraries that the program was linked with. */
void gl_libraries_start(void);

/* The loader may have mapped another. Only from inside dlopen. */
void gl_libraries_look_again(void);

#endif
