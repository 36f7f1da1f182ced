#include "functions.h"

#include "platform.h"
#include "report.h"

struct functions vk;

void
functions_load_global(void)
{
   vk.GetInstanceProcAddr = platform_load_vulkan();
   if (!vk.GetInstanceProcAddr)
      fail("cannot load the Vulkan library");
   vk.CreateInstance = (PFN_vkCreateInstance)vk.GetInstanceProcAddr(NULL, "vkCreateInstance");
}

void
functions_load_instance(VkInstance instance)
{
#define FROM_INSTANCE(name) vk.name = (PFN_vk##name)vk.GetInstanceProcAddr(instance, "vk" #name);
   INSTANCE_FUNCTIONS(FROM_INSTANCE)
}

void
functions_load_device(VkDevice device)
{
#define FROM_DEVICE(name) vk.name = (PFN_vk##name)vk.GetDeviceProcAddr(device, "vk" #name);
   DEVICE_FUNCTIONS(FROM_DEVICE)
}
