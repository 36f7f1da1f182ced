/* Sends calls to a function of irmem's that plain preloading cannot catch: those of a library that
 * is opened with RTLD_DEEPBIND, of a program that asks a particular library with dlsym, and calls
 * to functions that irmem must not export, since programs ask whether they exist.
 *
 * It changes the symbol table of the module that defines the function, so that the loader itself
 * gives out the replacement from then on.
 */
#ifndef IRMEM_RECORDER_PRELOAD_REDIRECT_H
#define IRMEM_RECORDER_PRELOAD_REDIRECT_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

struct redirect {
   const void *function; /* or NULL */
   const void *replacement;
};

/* Redirects those of the functions that `module` defines, under each of their names, and the calls
 * that other modules have bound already. `module` is where that one is loaded. */
void redirect_functions(const void *module, const struct redirect *redirects, size_t count);

/* The function that a module exports under a name, or NULL. Unlike dlsym, this takes no lock, and
 * works before the module has been relocated. */
void *redirect_find(const struct dl_phdr_info *module, const char *name);

/* Redirects that name alone, and only for look-ups from now on. False if it could not. */
bool redirect_name(const struct dl_phdr_info *module, const char *name, const void *replacement);

/* Redirects only what modules have bound already, pointers in their data too. For start-up, before
 * the program has copied those. */
void redirect_bound_calls(const struct redirect *redirects, size_t count);

#endif
