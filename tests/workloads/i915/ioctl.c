/* The kernel's side of the device. Each handler returns 0 or an errno. */
#include "fake_i915.h"

#include <errno.h>
#include <i915_drm.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Buffers, contexts and sync objects have no state here, only distinct numbers. */
static int
make_handle(__u32 *handle)
{
   static atomic_uint last;
   *handle = ++last;
   return 0;
}

/* libdrm asks twice: for the lengths, and then for the text. */
static void
copy_text(char *buffer, __kernel_size_t *length, const char *text)
{
   const size_t needed = strlen(text);
   if (buffer)
      memcpy(buffer, text, needed < *length ? needed : *length);
   *length = needed;
}

static int
get_version(struct drm_version *version)
{
   version->version_major = 1;
   version->version_minor = 6;
   version->version_patchlevel = 0;
   copy_text(version->name, &version->name_len, "i915");
   copy_text(version->date, &version->date_len, "0");
   copy_text(version->desc, &version->desc_len, "A fake device");
   return 0;
}

static int
get_capability(struct drm_get_cap *request)
{
   request->value =
      request->capability == DRM_CAP_SYNCOBJ || request->capability == DRM_CAP_SYNCOBJ_TIMELINE;
   return 0;
}

static int
get_parameter(struct drm_i915_getparam *request)
{
   static const struct {
      int name, value;
   } parameters[] = {
      {I915_PARAM_CHIPSET_ID, FAKE_I915_DEVICE_ID},
      {I915_PARAM_HAS_CONTEXT_ISOLATION, 1},
      {I915_PARAM_CS_TIMESTAMP_FREQUENCY, 12000000},
      {I915_PARAM_SLICE_MASK, 0x1},
      {I915_PARAM_SUBSLICE_MASK, 0x7},
      {I915_PARAM_EU_TOTAL, 24},
      /* ANV refuses a kernel that lacks one of these. */
      {I915_PARAM_HAS_WAIT_TIMEOUT, 1},
      {I915_PARAM_HAS_EXECBUF2, 1},
      {I915_PARAM_HAS_EXEC_SOFTPIN, 1},
      {I915_PARAM_HAS_EXEC_ASYNC, 1},
      {I915_PARAM_HAS_EXEC_CAPTURE, 1},
      {I915_PARAM_HAS_EXEC_FENCE_ARRAY, 1},
      {I915_PARAM_HAS_EXEC_TIMELINE_FENCES, 1},
   };
   for (size_t i = 0; i < sizeof(parameters) / sizeof(*parameters); i++) {
      if (parameters[i].name == request->param) {
         *request->value = parameters[i].value;
         return 0;
      }
   }
   return EINVAL;
}

static int
get_context_parameter(struct drm_i915_gem_context_param *request)
{
   request->value = request->param == I915_CONTEXT_PARAM_GTT_SIZE ? 1ull << 48 : 0;
   return 0;
}

/* iris maps a buffer once, and unmaps it itself. */
static int
map_buffer(struct drm_i915_gem_mmap *request)
{
   void *memory = mmap(NULL, request->size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
   if (memory == MAP_FAILED)
      return errno;
   request->addr_ptr = (uintptr_t)memory;
   return 0;
}

static int
answer(unsigned request, void *argument)
{
   switch (request) {
   case DRM_IOCTL_VERSION:
      return get_version(argument);
   case DRM_IOCTL_GET_CAP:
      return get_capability(argument);
   case DRM_IOCTL_I915_GETPARAM:
      return get_parameter(argument);
   case DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM:
      return get_context_parameter(argument);
   case DRM_IOCTL_I915_GEM_MMAP:
      return map_buffer(argument);
   case DRM_IOCTL_I915_GEM_CREATE:
      return make_handle(&((struct drm_i915_gem_create *)argument)->handle);
   case DRM_IOCTL_I915_GEM_CONTEXT_CREATE:
      return make_handle(&((struct drm_i915_gem_context_create *)argument)->ctx_id);
   case DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT:
      return make_handle(&((struct drm_i915_gem_context_create_ext *)argument)->ctx_id);
   case DRM_IOCTL_SYNCOBJ_CREATE:
      return make_handle(&((struct drm_syncobj_create *)argument)->handle);
   case DRM_IOCTL_I915_GEM_MADVISE:
      ((struct drm_i915_gem_madvise *)argument)->retained = 1;
      return 0;
   case DRM_IOCTL_I915_QUERY:
      /* As on a kernel before 4.17, Mesa then asks for the topology parameter by parameter. */
      return EINVAL;
   default:
      /* Submitting, waiting and closing succeed at once, as on an infinitely fast GPU. */
      return 0;
   }
}

static bool
is_fake_device(int fd)
{
   struct stat opened, node;
   return fstat(fd, &opened) == 0 && stat(FAKE_I915_NODE, &node) == 0 && S_ISCHR(opened.st_mode) &&
          opened.st_rdev == node.st_rdev;
}

int
ioctl(int fd, unsigned long request, ...)
{
   va_list arguments;
   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   if (_IOC_TYPE(request) != DRM_IOCTL_BASE || !is_fake_device(fd))
      return (int)syscall(SYS_ioctl, fd, request, argument);

   /* The kernel too ignores the upper half, which is set if the caller held the request in an int.
    */
   const int error = answer((unsigned)request, argument);
   if (error)
      errno = error;
   return error ? -1 : 0;
}
