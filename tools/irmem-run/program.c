#include "program.h"

#include "environment.h"
#include "reader/model/memory.h"
#include "status.h"
#include "unprofiled.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* 0, or the errno that running the file would give. */
static int
check_runnable(const char *path)
{
   struct stat status;
   if (stat(path, &status) != 0 || access(path, X_OK) != 0)
      return errno;
   return S_ISREG(status.st_mode) ? 0 : S_ISDIR(status.st_mode) ? EISDIR : EACCES;
}

/* The first match that can be run, else the first file of that name, else NULL. */
static const char *
search_path(void *ctx, const char *name)
{
   const char *variable = getenv("PATH");
   char *folders = FORMAT(ctx, "%s", variable ? variable : "/bin:/usr/bin");
   const char *first = NULL;
   for (const char *folder; (folder = strsep(&folders, ":"));) {
      const char *path = FORMAT(ctx, "%s/%s", *folder ? folder : ".", name);
      const int error = check_runnable(path);
      if (error == 0)
         return path;
      if (!first && error != EISDIR && access(path, F_OK) == 0)
         first = path;
   }
   return first;
}

static bool
has_interpreter(Elf *elf)
{
   GElf_Phdr header;
   for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
      if (header.p_type == PT_INTERP)
         return true;
   }
   return false;
}

/* These sanitizers replace malloc, and their runtime has to be the first library. A program that
 * uses one names its initialiser among its dynamic symbols, whether that is linked in or not. */
static const char *
find_sanitizer(Elf *elf)
{
   static const char *const sanitizers[][2] = {{"__asan_init", "AddressSanitizer"},
                                               {"__hwasan_init", "HWAddressSanitizer"},
                                               {"__msan_init", "MemorySanitizer"},
                                               {"__tsan_init", "ThreadSanitizer"}};
   GElf_Shdr header;
   GElf_Sym symbol;

   for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
      if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
         continue;
      for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
         const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
         for (size_t j = 0; name && j < ARRAY_SIZE(sanitizers); j++) {
            if (!strcmp(name, sanitizers[j][0]))
               return sanitizers[j][1];
         }
      }
   }
   return NULL;
}

static void
check_elf(void *ctx, const char *name, Elf *elf, const struct stat *status)
{
   const int bits = gelf_getclass(elf) == ELFCLASS32 ? 32 : 64;
   const int own_bits = 8 * sizeof(void *);
   if (bits < own_bits && !environment_serves_i386(ctx))
      errx(STATUS_FAILED, "%s " UNPROFILED_REASON "; " UNPROFILED_REMEDY, name);
   if (bits > own_bits)
      errx(STATUS_FAILED, "%s is a 64-bit program, and this irmem is built for 32-bit ones", name);
   if (!has_interpreter(elf))
      errx(STATUS_FAILED, "%s is statically linked, so irmem cannot be preloaded into it", name);
   const char *sanitizer = find_sanitizer(elf);
   if (sanitizer)
      errx(STATUS_FAILED, "%s is built with %s, which replaces malloc; build it without -fsanitize",
           name, sanitizer);
   if (((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
       ((status->st_mode & S_ISGID) && status->st_gid != getgid()))
      errx(STATUS_FAILED, "%s is setuid or setgid, so irmem cannot be preloaded into it", name);
}

/* A script, or a file that cannot be read, gets the benefit of the doubt. */
static void
check_preloadable(void *ctx, const char *name, const char *path)
{
   const int fd = open(path, O_RDONLY | O_CLOEXEC);
   if (fd < 0)
      return;
   elf_version(EV_CURRENT);
   Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
   struct stat status;
   if (elf_kind(elf) == ELF_K_ELF && fstat(fd, &status) == 0)
      check_elf(ctx, name, elf, &status);
   elf_end(elf);
   close(fd);
}

const char *
program_find(void *ctx, const char *name)
{
   const char *path = strchr(name, '/') ? name : search_path(ctx, name);
   if (!path)
      errx(STATUS_NOT_FOUND, "%s: command not found", name);
   errno = check_runnable(path);
   if (errno != 0)
      err(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s", name);
   check_preloadable(ctx, name, path);
   return path;
}
