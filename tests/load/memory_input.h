/* An input that reads bytes from memory. */
#ifndef IRMEM_TESTS_LOAD_MEMORY_INPUT_H
#define IRMEM_TESTS_LOAD_MEMORY_INPUT_H

#include <sys/mman.h>
#include <unistd.h>

#include "reader/load/input.h"

static inline struct input *
input_open_memory(const void *context, const char *name, const void *data, size_t size)
{
   int fd = memfd_create(name, MFD_CLOEXEC);
   return input_open_fd(context, name, pwrite(fd, data, size, 0) == (ssize_t)size ? fd : -1);
}

#endif
