/* What the shader loader needs of a window system. Each window_*.c file is one answer, and the
 * build links one of them. Every function ends the program with a message if it fails.
 */
#ifndef WINDOW_H
#define WINDOW_H

enum {
   WINDOW_SIZE = 32
};

typedef void (*window_function)(void);

/* Called once, first. library is the GL library to load, or NULL for the system's. */
void window_open_system(const char *library);

/* Called last, when no context is left. The library stays loaded. */
void window_close_system(void);

/* Gives the calling thread a compatibility context, or destroys the one that it has. */
void window_make_context(void);
void window_destroy_context(void);

/* Shows what the calling thread has drawn. */
void window_present(void);

/* NULL if there is no such function. */
window_function window_find_function(const char *name);

#endif
