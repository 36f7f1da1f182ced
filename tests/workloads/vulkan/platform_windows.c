#include "platform.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

void
platform_start(void)
{
   /* No carriage returns, so that the output is the same as on Linux. */
   _setmode(_fileno(stdout), _O_BINARY);
   _setmode(_fileno(stderr), _O_BINARY);
}

PFN_vkGetInstanceProcAddr
platform_load_vulkan(void)
{
   HMODULE library = LoadLibraryA("vulkan-1.dll");
   if (!library)
      return NULL;
   return (PFN_vkGetInstanceProcAddr)(void *)GetProcAddress(library, "vkGetInstanceProcAddr");
}
