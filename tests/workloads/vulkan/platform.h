/* What the pipeline loader needs of an operating system. The build links one platform_*.c file. */
#ifndef PLATFORM_H
#define PLATFORM_H

#include "functions.h"

/* Called once, before anything is printed. */
void platform_start(void);

/* Loads the system's Vulkan library for good. NULL if there is none. */
PFN_vkGetInstanceProcAddr platform_load_vulkan(void);

#endif
