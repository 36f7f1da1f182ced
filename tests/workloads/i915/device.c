/* The calls of libdrm that would read sysfs. */
#include "fake_i915.h"

#include <errno.h>
#include <stdlib.h>
#include <xf86drm.h>

/* One block, because drmFreeDevice frees only the drmDevice. */
struct pci_device {
   drmDevice device;
   drmPciBusInfo address;
   drmPciDeviceInfo ids;
   char *nodes[DRM_NODE_MAX];
};

static int
describe_device(drmDevicePtr *result)
{
   struct pci_device *pci = malloc(sizeof(*pci));
   if (!pci)
      return -ENOMEM;
   *pci = (struct pci_device){
      .device.nodes = pci->nodes,
      .device.available_nodes = 1 << DRM_NODE_RENDER,
      .device.bustype = DRM_BUS_PCI,
      .device.businfo.pci = &pci->address,
      .device.deviceinfo.pci = &pci->ids,
      .address.dev = 2,
      .ids = {.vendor_id = FAKE_I915_VENDOR_ID, .device_id = FAKE_I915_DEVICE_ID},
   };
   for (int type = 0; type < DRM_NODE_MAX; type++)
      pci->nodes[type] = type == DRM_NODE_RENDER ? FAKE_I915_NODE : "";
   *result = &pci->device;
   return 0;
}

int
drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *device)
{
   (void)fd;
   (void)flags;
   return describe_device(device);
}

int
drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int max_devices)
{
   (void)flags;
   if (!devices)
      return 1;
   if (max_devices < 1)
      return 0;
   const int error = describe_device(&devices[0]);
   return error ? error : 1;
}
