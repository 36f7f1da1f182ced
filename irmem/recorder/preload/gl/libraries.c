#include "recorder/preload/gl/libraries.h"

#include "recorder/preload/conditions.h"
#include "recorder/preload/gl/functions.h"
#include "recorder/preload/redirect.h"
#include "shared/base/hash.h"

#include <errno.h>
#include <string.h>

/* These are guarded by the lock that dlopen holds. */
static uint64_t libraries_seen;
static uintptr_t bases[GL_LIBRARIES];
static bool is_starting;

static int
library_named(const char *path)
{
   /* The last can export all of GL, and makes itself global, so dlsym(RTLD_NEXT) finds it. */
   static const char *const prefixes[GL_LIBRARIES] = {
      "libGL.so",  "libOpenGL.so", "libGLESv2.so",  "libEGL.so",
      "libGLX.so", "libOSMesa",    "libGLX_mesa.so"};
   const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

   for (int i = 0; i < GL_LIBRARIES; i++) {
      if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
         return i;
   }
   return -1;
}

static bool
is_wrapped(const struct dl_phdr_info *module, int library)
{
   for (enum gl_function_id id = 0; id < GL_FUNCTION_COUNT; id++) {
      if (redirect_find(module, gl_function_names[id]) == (void *)gl_wrappers[id][library])
         return true;
   }
   return false;
}

static void
wrap(const struct dl_phdr_info *module, int library)
{
   static struct redirect redirects[GL_FUNCTION_COUNT];

   for (enum gl_function_id id = 0; id < GL_FUNCTION_COUNT; id++) {
      gl_function *real = (gl_function *)redirect_find(module, gl_function_names[id]);
      gl_libraries[library].real[id] = real;
      gl_libraries[library].is_exported[id] = real;
      redirects[id] = (struct redirect){(void *)real, (void *)gl_wrappers[id][library]};
      if (real)
         redirect_name(module, gl_function_names[id], redirects[id].replacement);
   }
   for (enum gl_query query = 0; query < GL_QUERIES; query++)
      gl_libraries[library].queries[query] =
         (gl_function *)redirect_find(module, gl_query_names[query]);
   if (is_starting)
      redirect_bound_calls(redirects, GL_FUNCTION_COUNT);
   bases[library] = module->dlpi_addr;
   conditions_redirect();
}

static int
note_wrapped(struct dl_phdr_info *module, size_t size, void *is_taken)
{
   const int library = library_named(module->dlpi_name);

   (void)size;
   if (library >= 0 && bases[library] == module->dlpi_addr && is_wrapped(module, library))
      ((bool *)is_taken)[library] = true;
   return 0;
}

/* Of two libraries with one name, as a tracer and the real one can be, the first is wrapped. */
static int
wrap_if_new(struct dl_phdr_info *module, size_t size, void *is_taken)
{
   const int library = library_named(module->dlpi_name);

   (void)size;
   if (library >= 0 && !((bool *)is_taken)[library]) {
      wrap(module, library);
      ((bool *)is_taken)[library] = true;
   }
   return 0;
}

/* Changes whenever a GL library comes or goes. Inside dlopen, no other thread changes the list. */
static uint64_t
hash_of_libraries(void)
{
   uint64_t hash = 0;

   for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
      if (library_named(map->l_name) >= 0)
         hash = hash_add(hash, (uintptr_t)map->l_ld);
   }
   return hash;
}

/* dl_iterate_phdr takes the lock on the list of modules. It is called only in a dlopen that takes
 * that lock too, to add a library, and so waits for no thread that the program would not. */
void
gl_libraries_look_again(void)
{
   const uint64_t libraries = hash_of_libraries();
   if (libraries == libraries_seen)
      return;

   const int saved_errno = errno;
   bool is_taken[GL_LIBRARIES] = {0};
   libraries_seen = libraries;
   dl_iterate_phdr(note_wrapped, is_taken);
   dl_iterate_phdr(wrap_if_new, is_taken);
   errno = saved_errno;
}

void
gl_libraries_start(void)
{
   is_starting = true;
   gl_libraries_look_again();
   is_starting = false;
}
