#include "recorder/decode/origin.h"

#include "recorder/stacks/modules.h"
#include "recorder/stacks/tables.h"
#include "shared/base/must.h"

#include <string.h>

enum {
   IS_KNOWN = 1 << 7
};

static const struct {
   const char *prefix;
   unsigned origin;
} libraries[] = {
   {"libirmem-", ORIGIN_NEW}, {"libstdc++.", ORIGIN_NEW},           {"libc++", ORIGIN_NEW},
   {"libLLVM", ORIGIN_LLVM},  {"libvulkan.", ORIGIN_VULKAN_LOADER},
};

static unsigned
origin_of_module(uint32_t module)
{
   const char *path = module ? modules_get(module)->path : "", *slash = strrchr(path, '/');

   for (size_t i = 0; i < sizeof(libraries) / sizeof(libraries[0]); i++) {
      if (!strncmp(slash ? slash + 1 : path, libraries[i].prefix, strlen(libraries[i].prefix)))
         return libraries[i].origin;
   }
   return 0;
}

static uint32_t
module_of(uint32_t stack)
{
   const uint32_t frame = stack ? tables_stack(stack)->frame : 0;
   return frame ? tables_frame(frame)->module : 0;
}

uint32_t
origin_module(uint32_t site)
{
   uint32_t stack = site ? tables_site(site)->stack : 0;

   while (origin_of_module(module_of(stack)) == ORIGIN_NEW)
      stack = tables_stack(stack)->caller;
   return module_of(stack);
}

unsigned
origin_of(uint32_t site)
{
   PER_RUN static VECTOR(uint8_t) origins;

   must(vector_reserve(&origins, site + 1));
   if (unlikely(!origins.items[site]) && site)
      origins.items[site] = IS_KNOWN | origin_of_module(module_of(tables_site(site)->stack)) |
                            origin_of_module(origin_module(site));
   return origins.items[site];
}
