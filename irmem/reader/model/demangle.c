#include "reader/model/demangle.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#undef ARRAY_SIZE /* libiberty has one too */
#include "reader/model/memory.h"

#define RUST_HASH_DIGITS 16

/* NULL if it is no mangled name. libiberty leaves out Rust's hashes unless it is asked for them. */
static char *
try_demangle(const void *context, const char *symbol)
{
   char *demangled = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
   char *copy = demangled ? FORMAT(context, "%s", demangled) : NULL;
   free(demangled);
   return copy;
}

char *
name_demangle(const void *context, const char *symbol)
{
   static const char *const suffixes[] = {"@",      ".cold",       ".constprop.", ".isra.",
                                          ".llvm.", ".localalias", ".lto_priv.",  ".part."};
   char *plain = FORMAT(context, "%s", symbol);
   for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
      /* In Rust's first mangling, ".." stands for "::". */
      char *suffix = strstr(plain, suffixes[i]);
      if (suffix && suffix > plain && suffix[-1] != '.')
         *suffix = '\0';
   }

   char *demangled = try_demangle(context, plain);
   if (!demangled)
      return plain;
   talloc_free(plain);
   return demangled;
}

/* A demangler that knows only C++ leaves "_$LT$T$GT$::f::h0123456789abcdef" of a Rust name. */
static const char *
mangle_again(const void *context, const char *name)
{
   char *symbol = FORMAT(context, "_ZN");
   for (const char *end; (end = strstr(name, "::")); name = end + strlen("::"))
      symbol = memory_check(talloc_asprintf_append_buffer(symbol, "%d%.*s", (int)(end - name),
                                                          (int)(end - name), name));
   return memory_check(talloc_asprintf_append_buffer(symbol, "%zu%sE", strlen(name), name));
}

const char *
name_finish_demangling(const void *context, const char *name)
{
   if (!strncmp(name, "_Z", 2) || !strncmp(name, "_R", 2))
      return name_demangle(context, name);

   const char *last = strrchr(name, ':');
   if (!last || last == name || strncmp(last - 1, "::h", 3) != 0 ||
       strspn(last + 2, "0123456789abcdef") != RUST_HASH_DIGITS || last[2 + RUST_HASH_DIGITS])
      return name;
   const char *whole =
      strchr(name, '$') ? try_demangle(context, mangle_again(context, name)) : NULL;
   return whole ? whole : FORMAT(context, "%.*s", (int)(last - 1 - name), name);
}
