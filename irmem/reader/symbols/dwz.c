/* A distribution names the file by its installed path. libdw opens whatever is at that path, of any
 * build, and looks for it in no other tree. */
#include "reader/symbols/dwz.h"

#include "reader/model/memory.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

struct shared_file {
   int fd;
   Dwarf *dwarf;
};

static int
close_shared_file(struct shared_file *file)
{
   dwarf_end(file->dwarf);
   if (file->fd >= 0)
      close(file->fd);
   return 0;
}

static bool
has_build_id(Dwarf *dwarf, const void *id, ssize_t size)
{
   const void *own;
   return dwarf && dwelf_elf_gnu_build_id(dwarf_getelf(dwarf), &own) == size &&
          memcmp(own, id, (size_t)size) == 0;
}

const char *
symbols_attach_dwz(void *ctx, Dwarf *dwarf, const char *debug_dir)
{
   const char *name;
   const void *id;
   const ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id);
   if (size <= 0 || has_build_id(dwarf_getalt(dwarf), id, size))
      return NULL;
   const char *in_tree = strstr(name, "/.dwz/");
   if (!debug_dir || !in_tree)
      return name;

   struct shared_file *file = NEW(ctx, struct shared_file);
   file->fd = open(FORMAT(file, "%s%s", debug_dir, in_tree), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
   file->dwarf = file->fd >= 0 ? dwarf_begin(file->fd, DWARF_C_READ) : NULL;
   talloc_set_destructor(file, close_shared_file);
   if (!has_build_id(file->dwarf, id, size))
      return name;
   dwarf_setalt(dwarf, file->dwarf);
   return NULL;
}
