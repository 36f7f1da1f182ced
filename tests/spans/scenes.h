/* For a program that plays the scene which its first argument names. */
#ifndef TESTS_SPANS_SCENES_H
#define TESTS_SPANS_SCENES_H

#include <err.h>
#include <string.h>

struct scene {
   const char *name; /* NULL ends a list */
   void (*run)(void);
};

/* Exits if there is none of that name. `option` is the word that may follow it. */
static inline const struct scene *
scenes_choose(const struct scene *scenes, char **argv, const char *option)
{
   while (scenes->name && (!argv[1] || strcmp(argv[1], scenes->name) != 0))
      scenes++;
   if (!scenes->name)
      errx(2, "usage: %s SCENE [%s]", argv[0], option);
   return scenes;
}

#endif
