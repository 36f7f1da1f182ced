/* A preloaded library that lets iris and ANV start on a machine with no Intel GPU. Shaders go
 * through the whole compiler, and command buffers are accepted and never run, so nothing is drawn.
 *
 * device.c makes libdrm list one Skylake GPU in place of any real ones, and ioctl.c answers for its
 * kernel driver.
 */
#ifndef FAKE_I915_H
#define FAKE_I915_H

/* A character device that anyone may open, so that open and stat need no wrappers. */
#define FAKE_I915_NODE "/dev/null"

enum {
   FAKE_I915_VENDOR_ID = 0x8086,
   FAKE_I915_DEVICE_ID = 0x1912, /* HD Graphics 530, a Skylake GT2 */
};

#endif
