/* Uses a well-known library correctly, or loses some of its objects. The status is 77 without it.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

typedef void *(*text_function)(const char *text);

static text_function
find(const char *library, const char *name)
{
   void *handle = dlopen(library, RTLD_NOW);
   if (!handle)
      errx(77, "%s", dlerror());
   text_function function;
   *(void **)&function = dlsym(handle, name);
   return function;
}

int
main(int argc, char **argv)
{
   static void *volatile kept;
   const char *use = argv[argc - 1];
   if (!strcmp(use, "quarks")) {
      text_function make_quark = find("libglib-2.0.so.0", "g_quark_from_string");
      for (int i = 0; i < 5000; i++) {
         char name[16];
         snprintf(name, sizeof(name), "quark %d", i);
         make_quark(name);
      }
      return 0;
   }

   text_function make_pattern = find("libfontconfig.so.1", "FcNameParse");
   for (int i = 0; i < (strcmp(use, "fonts") != 0 ? 21 : 1); i++)
      kept = make_pattern("sans:bold");
   return !kept;
}
