/* Finds the right file for a module, and joins what its symbol table and its DWARF say. */
#include "reader/symbols/symbols.h"

#include "reader/model/memory.h"
#include "reader/symbols/dwarf.h"
#include "reader/symbols/elf.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SERVERS_VARIABLE "DEBUGINFOD_URLS"

enum {
   MAX_BUILD_ID = 64,
   MAX_PLACES = 256
};

struct symbols_module {
   unsigned char build_id[MAX_BUILD_ID];
   size_t build_id_size;
   time_t recorded;
   bool debuginfod;
   const char *path;
   const char *sysroot; /* absolute, or "" */
   const char *problem;
   const char *warning;

   char *debug_path;
   Dwfl_Callbacks callbacks;
   Dwfl *dwfl;
   Dwarf_Addr bias;
   struct symbols_elf *elf;
   struct symbols_dwarf *dwarf;
   struct symbols_place places[MAX_PLACES];
};

static void
parse_build_id(struct symbols_module *module, const char *hex)
{
   while (module->build_id_size < MAX_BUILD_ID && strspn(hex, "0123456789abcdefABCDEF") >= 2) {
      const char digits[] = {hex[0], hex[1], '\0'};
      module->build_id[module->build_id_size++] = (unsigned char)strtoul(digits, NULL, 16);
      hex += 2;
   }
}

/* Why this is not the file that was loaded in the run, or NULL if it is. */
static const char *
find_mismatch(const struct symbols_module *module, int fd)
{
   struct stat status;
   if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
      return "is not a regular file";

   Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
   const void *id = NULL;
   const ssize_t size = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &id) : -1;
   const char *mismatch = NULL;
   if (size < 0)
      mismatch = "is not an ELF file";
   else if ((size_t)size != module->build_id_size ||
            (size > 0 && memcmp(id, module->build_id, size) != 0))
      mismatch = "was rebuilt after the run (its build ID differs)";
   else if (size == 0 && module->recorded && status.st_mtime > module->recorded)
      mismatch = "was rebuilt after the run (it is newer than the profile)";
   elf_end(elf);
   return mismatch;
}

/* Searches by build ID and then by .gnu_debuglink, and checks what it finds. libdw goes on to
 * debuginfod whenever the variable names a server, and has no other switch for that. */
static int
find_debug_file(Dwfl_Module *dwfl_module, void **user, const char *name, Dwarf_Addr base,
                const char *path, const char *link, GElf_Word checksum, char **found)
{
   const struct symbols_module *module = *user;
   const char *servers = module->debuginfod ? NULL : getenv(SERVERS_VARIABLE);
   char *hidden = servers ? FORMAT(module, "%s", servers) : NULL;
   if (hidden)
      unsetenv(SERVERS_VARIABLE);
   const int fd =
      dwfl_standard_find_debuginfo(dwfl_module, user, name, base, path, link, checksum, found);
   if (hidden)
      setenv(SERVERS_VARIABLE, hidden, 1);
   talloc_free(hidden);
   return fd;
}

/* An absolute link inside `root` leads to a file there, and not to this machine's. */
static int
open_in_root(const char *root, const char *path)
{
   const struct open_how how = {.flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK,
                                .resolve = RESOLVE_IN_ROOT};
   if (!*root)
      return open(path, (int)how.flags);

   const int folder = open(root, O_PATH | O_CLOEXEC);
   const int fd = (int)syscall(SYS_openat2, folder, path, &how, sizeof(how));
   close(folder);
   return fd;
}

/* The file that was loaded in the run, or -1. The first reason for that is kept. */
static int
open_matching(struct symbols_module *module, const char *root, char **found)
{
   const int fd = open_in_root(root, module->path);
   const char *problem =
      fd < 0 ? FORMAT(module, "cannot be read (%s)", strerror(errno)) : find_mismatch(module, fd);
   if (!problem) {
      *found = strdup(FORMAT(module, "%s%s", root, module->path));
      return fd;
   }
   if (fd >= 0)
      close(fd);
   if (!module->problem)
      module->problem = *root ? FORMAT(module, "under %s %s", root, problem) : problem;
   return -1;
}

/* libdw's own search would ask debuginfod without being told to, and knows nothing of files with no
 * build ID. */
static int
find_elf(Dwfl_Module *dwfl_module, void **user, const char *path, Dwarf_Addr base, char **found,
         Elf **elf)
{
   (void)elf;
   struct symbols_module *module = *user;
   int fd = open_matching(module, module->sysroot, found);
   if (fd < 0 && *module->sysroot)
      fd = open_matching(module, "", found);
   if (fd >= 0)
      return fd;

   /* A separate debug file with the right build ID has all that is needed. */
   if (module->build_id_size == 0)
      return -1;
   return find_debug_file(dwfl_module, user, path, base, NULL, NULL, 0, found);
}

static Dwfl_Module *
report_module(struct symbols_module *module, const char *path)
{
   module->dwfl = dwfl_begin(&module->callbacks);
   Dwfl_Module *reported = module->dwfl ? dwfl_report_module(module->dwfl, path, 0, -1) : NULL;
   if (!reported)
      return NULL;

   void **user;
   dwfl_module_info(reported, &user, NULL, NULL, NULL, NULL, NULL, NULL);
   *user = module;
   dwfl_module_report_build_id(reported, module->build_id, module->build_id_size, 0);
   dwfl_report_end(module->dwfl, NULL, NULL);
   return dwfl_module_getelf(reported, &module->bias) ? reported : NULL;
}

static int
close_module(struct symbols_module *module)
{
   dwfl_end(module->dwfl);
   return 0;
}

/* libdw passes over a relative folder when it searches by build ID. "" if there is none. */
static const char *
absolute_folder(void *ctx, const char *folder)
{
   char resolved[PATH_MAX];
   return folder && realpath(folder, resolved) ? FORMAT(ctx, "%s", resolved) : "";
}

struct symbols_module *
symbols_open(void *ctx, const char *path, const char *build_id,
             const struct symbols_options *options)
{
   struct symbols_module *module = NEW(ctx, struct symbols_module);
   talloc_set_destructor(module, close_module);
   parse_build_id(module, build_id);
   module->recorded = options->recorded;
   module->debuginfod = options->debuginfod;
   module->path = FORMAT(module, "%s", path);

   /* An empty entry is the module's own folder. */
   module->sysroot = absolute_folder(module, options->sysroot);
   const char *debug_dir = absolute_folder(module, options->debug_dir);
   const char *installed = FORMAT(module, "%s/usr/lib/debug", module->sysroot);
   module->debug_path = FORMAT(module, "%s::.debug:%s", debug_dir, installed);
   module->callbacks = (Dwfl_Callbacks){
      .find_elf = find_elf,
      .find_debuginfo = find_debug_file,
      .debuginfo_path = &module->debug_path,
   };

   Dwfl_Module *reported = report_module(module, path);
   if (reported) {
      module->elf = symbols_elf_index(module, reported);
      module->dwarf = symbols_dwarf_index(module, reported, *debug_dir ? debug_dir : installed);
   } else {
      module->warning = FORMAT(module, "%s %s, so its frames have no names", path,
                               module->problem ? module->problem : "is damaged");
   }
   return module;
}

const char *
symbols_debuginfod_refusal(void)
{
   const char *servers = getenv(SERVERS_VARIABLE);
   if (!servers || !*servers)
      return "--debuginfod needs the address of a server in " SERVERS_VARIABLE;
   /* libdw loads it in the same way, and is silent if it cannot. */
   if (!dlopen("libdebuginfod.so.1", RTLD_LAZY))
      return "--debuginfod needs libdebuginfod.so.1, which cannot be loaded; on Debian, install "
             "libdebuginfod1";
   return NULL;
}

const char *
symbols_warning(struct symbols_module *module)
{
   const char *missing = module->dwarf ? symbols_dwarf_missing_file(module->dwarf) : NULL;
   if (missing && !module->warning)
      module->warning = FORMAT(module,
                               "%s needs %s, which is missing or of another build, so some of its "
                               "frames have no lines and no inlined calls",
                               module->path, missing);
   return module->warning;
}

size_t
symbols_lookup(struct symbols_module *module, uint64_t offset, const struct symbols_place **places)
{
   *places = module->places;
   if (!module->elf)
      return 0;

   /* A return address can be the first of the next line, or even of the next function. */
   const Dwarf_Addr call = offset + module->bias - 1;
   const char *symbol = symbols_elf_find(module->elf, call);
   size_t count = symbols_dwarf_find(module->dwarf, call, module->places, MAX_PLACES);
   if (count == 0 && symbol)
      module->places[count++] = (struct symbols_place){.function = "", .file = ""};

   /* DWARF gives a C++ function with internal linkage neither its scope nor its parameters. */
   struct symbols_place *outermost = &module->places[count ? count - 1 : 0];
   if (symbol &&
       (!*outermost->function || (strchr(symbol, '(') && !strchr(outermost->function, '('))))
      outermost->function = symbol;
   return count;
}
