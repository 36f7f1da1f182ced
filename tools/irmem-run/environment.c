#include "environment.h"

#include "reader/model/memory.h"
#include "status.h"

#include <err.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PRELOAD_NAME "libirmem-preload.so"
/* The same for a 64-bit process, and stand_in.c for a 32-bit one. */
#define ONLY_64_NAME "libirmem-64-only.so"

static void
prepend(void *ctx, const char *variable, const char *item)
{
   const char *old = getenv(variable);
   setenv(variable, old && *old ? FORMAT(ctx, "%s:%s", item, old) : item, 1);
}

static const char *
find_library_folder(void *ctx)
{
   char *self = realpath("/proc/self/exe", NULL);
   if (!self)
      err(STATUS_FAILED, "cannot tell where irmem is installed: /proc/self/exe");
   const char *relative = FORMAT(ctx, "%s/%s", dirname(self), IRMEM_BIN_TO_LIB);
   free(self);

   char *resolved = realpath(relative, NULL);
   const char *folder = FORMAT(ctx, "%s", resolved ? resolved : relative);
   free(resolved);
   return folder;
}

/* Whether each process can be given a library of this name and its own width, as
 * cmake/Widths.cmake describes. */
static bool
has_both_widths(void *ctx, const char *name)
{
   const char *platform = (const char *)getauxval(AT_PLATFORM), *folder = find_library_folder(ctx);

   return platform && !strcmp(platform, "x86_64") &&
          access(FORMAT(ctx, "%s/irmem/x86_64/%s", folder, name), R_OK) == 0 &&
          access(FORMAT(ctx, "%s/irmem/i686/%s", folder, name), R_OK) == 0;
}

bool
environment_serves_i386(void *ctx)
{
   return has_both_widths(ctx, PRELOAD_NAME);
}

static void
preload_recorder(void *ctx, const char *folder)
{
   const char *name = PRELOAD_NAME, *library = FORMAT(ctx, "%s/%s", folder, name);
   if (access(library, R_OK) != 0)
      err(STATUS_FAILED, "cannot preload %s", library);
   if (strpbrk(folder, ":;"))
      errx(STATUS_FAILED, "cannot preload %s: the loader splits paths at ':' and ';'", library);

   if (!environment_serves_i386(ctx) && has_both_widths(ctx, ONLY_64_NAME))
      name = ONLY_64_NAME;
   if (has_both_widths(ctx, name))
      folder = FORMAT(ctx, "%s/irmem/$PLATFORM", folder);

   /* The loader splits LD_PRELOAD at spaces too, but not LD_LIBRARY_PATH. */
   if (strchr(folder, ' '))
      prepend(ctx, "LD_LIBRARY_PATH", folder);
   prepend(ctx, "LD_PRELOAD", strchr(folder, ' ') ? name : FORMAT(ctx, "%s/%s", folder, name));
}

/* Vulkan's loader looks for vulkan/implicit_layer.d in each of these folders. */
static void
show_vulkan_layer(void *ctx, const char *folder)
{
   const char *others = getenv("XDG_DATA_DIRS");

   setenv("XDG_DATA_DIRS",
          FORMAT(ctx, "%s:%s/irmem", others && *others ? others : "/usr/local/share:/usr/share",
                 folder),
          1);
}

void
environment_prepare(void *ctx, bool keep_cache)
{
   const char *folder = find_library_folder(ctx);

   preload_recorder(ctx, folder);
   show_vulkan_layer(ctx, folder);
   setenv("IR_MEM", "1", 1);
   if (keep_cache)
      return;

   /* Mesa renamed this in 22.1. */
   setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
   setenv("MESA_GLSL_CACHE_DISABLE", "true", 1);
}
