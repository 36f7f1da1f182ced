#include "platform.h"

#include <dlfcn.h>

void
platform_start(void)
{
}

PFN_vkGetInstanceProcAddr
platform_load_vulkan(void)
{
   void *library = dlopen("libvulkan.so.1", RTLD_NOW);
   return library ? dlsym(library, "vkGetInstanceProcAddr") : NULL;
}
