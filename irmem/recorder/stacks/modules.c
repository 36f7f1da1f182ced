#include "recorder/stacks/modules.h"

#include "recorder/stacks/tables.h"
#include "recorder/state/state.h"
#include "shared/base/system.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>

enum {
   MOST_SEGMENTS = 64
};

struct pool modules_all;
atomic_uint modules_unloads, modules_suspicions;

/* What the loader said of a module that is still taken to be loaded. */
struct module_in_use {
   uint32_t id;
   const struct link_map *link_map;
   const void *start, *unwind_index;
   const char *name, *name_copy;
};

static VECTOR(struct module_in_use) loaded;

/* A census asks of many words whether they point into a module, and most point to the heap. */
static uintptr_t page_without_module;

typedef size_t memory_reader(uintptr_t address, void *bytes, size_t size);

static size_t
read_directly(uintptr_t address, void *bytes, size_t size)
{
   memcpy(bytes, (const void *)address, size);
   return size;
}

static void
read_build_id(struct loaded_module *module, const ElfW(Phdr) * notes, memory_reader *read)
{
   uintptr_t at = module->base + notes->p_vaddr;
   const uintptr_t end = at + notes->p_memsz, mask = notes->p_align == 8 ? 7 : 3;
   struct {
      ElfW(Nhdr) header;
      char name[4];
   } note;

   while (at + sizeof(note) <= end && read(at, &note, sizeof(note)) == sizeof(note)) {
      const uintptr_t content = (at + sizeof(note.header) + note.header.n_namesz + mask) & ~mask;
      at = (content + note.header.n_descsz + mask) & ~mask;
      if (at <= end && note.header.n_type == NT_GNU_BUILD_ID && note.header.n_namesz == 4 &&
          !memcmp(note.name, "GNU", 4) && note.header.n_descsz <= LEDGER_BUILD_ID_LIMIT)
         module->build_id_size = read(content, module->build_id, note.header.n_descsz);
   }
}

/* Returns how many program headers there are. Those of a library follow its ELF header, unless a
 * tool such as patchelf has moved them. The library is then described as one readable segment. */
static size_t
read_segments(ElfW(Phdr) * segments, const struct dl_find_object *found, const struct link_map *map,
              memory_reader *read)
{
   const uintptr_t start = (uintptr_t)found->dlfo_map_start;
   const size_t size = (uintptr_t)found->dlfo_map_end - start;
   uintptr_t table = 0;
   size_t count = 0;
   ElfW(Ehdr) header;

   if (found->dlfo_link_map == _r_debug.r_map) {
      table = getauxval(AT_PHDR);
      count = getauxval(AT_PHNUM);
   } else if (read(start, &header, sizeof(header)) && !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
              header.e_phoff + header.e_phnum * sizeof(*segments) <= SMALLEST_PAGE) {
      table = start + header.e_phoff;
      count = header.e_phnum;
   }
   if (count && count <= MOST_SEGMENTS)
      return read(table, segments, count * sizeof(*segments)) / sizeof(*segments);

   segments[0] = (ElfW(Phdr)){.p_type = PT_LOAD,
                              .p_flags = PF_R | PF_X,
                              .p_vaddr = start - map->l_addr,
                              .p_filesz = size,
                              .p_memsz = size};
   segments[1] = (ElfW(Phdr)){.p_type = found->dlfo_eh_frame ? PT_GNU_EH_FRAME : PT_NULL,
                              .p_vaddr = (uintptr_t)found->dlfo_eh_frame - map->l_addr};
   return 2;
}

static const char *
absolute_path(const char *name)
{
   static char path[2 * PATH_MAX];

   path[0] = '\0';
   if (!*name)
      system_read_link("/proc/self/exe", path, PATH_MAX);
   else if (*name != '/' && strchr(name, '/'))
      system_working_folder(path, PATH_MAX);
   stpcpy(stpcpy(strchr(path, '\0'), *name && *path ? "/" : ""), name);
   return memory_strdup(path);
}

/* A module that is loaded again at the same place gets its old id. 0 when memory runs out. */
static uint32_t
intern_module(const char *name, uintptr_t base, const ElfW(Phdr) * segments, size_t count,
              memory_reader *read)
{
   struct loaded_module module = {.base = base,
                                  .range = {UINTPTR_MAX, 0},
                                  .segment_count = count,
                                  .is_libralloc = strstr(name, "libralloc.so"),
                                  .is_preload = strstr(name, "libirmem-preload.so")};

   for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
      const uintptr_t start = base + segment->p_vaddr;
      if (segment->p_type == PT_NOTE)
         read_build_id(&module, segment, read);
      if (segment->p_type == PT_LOAD && start < module.range.start)
         module.range.start = start;
      if (segment->p_type == PT_LOAD && start + segment->p_memsz > module.range.end)
         module.range.end = start + segment->p_memsz;
   }

   const size_t size = count * sizeof(*segments);
   uint64_t key = hash_bytes(hash_add(hash_text(name), base), segments, size);
   key = hash_bytes(key, module.build_id, module.build_id_size);
   const uint32_t id = map_get(&modules_all.ids, key);
   void *copy = id ? NULL : memory_alloc(size);
   if (!copy || !(module.path = absolute_path(name)))
      return id;
   module.segments = memcpy(copy, segments, size);
   return pool_intern(&modules_all, key, &module, sizeof(module));
}

static uint32_t
add_module(const struct dl_find_object *found, memory_reader *read)
{
   static ElfW(Phdr) segments[MOST_SEGMENTS];
   static char name[PATH_MAX];
   struct link_map map;
   size_t length = 0;

   if (read((uintptr_t)found->dlfo_link_map, &map, sizeof(map)) != sizeof(map))
      return 0;
   while (length < sizeof(name) - 1 && read((uintptr_t)map.l_name + length, name + length, 1) &&
          name[length])
      length++;
   name[length] = '\0';

   const size_t count = read_segments(segments, found, &map, read);
   const uint32_t id = count ? intern_module(name, map.l_addr, segments, count, read) : 0;
   char *name_copy = id && vector_reserve(&loaded, loaded.count + 1) ? memory_strdup(name) : NULL;
   if (!name_copy)
      return 0;
   loaded.items[loaded.count++] = (struct module_in_use){
      id, found->dlfo_link_map, found->dlfo_map_start, found->dlfo_eh_frame, map.l_name, name_copy};
   modules_get(id)->loaded = true;
   return id;
}

static uint32_t
find_module(uintptr_t address, memory_reader *read)
{
   struct dl_find_object found;

   ASSERT(lock_is_mine(&tables_lock));
   if (_dl_find_object((void *)address, &found))
      return 0;
   vector_foreach(&loaded, module) {
      if (module->link_map == found.dlfo_link_map)
         return module->id;
   }
   return add_module(&found, read);
}

uint32_t
modules_find(uintptr_t address)
{
   if (address / SMALLEST_PAGE == page_without_module)
      return 0;

   const uint32_t id = find_module(address, system_peek);
   struct dl_find_object found;
   /* A module need not end where a page does. */
   if (!id && _dl_find_object((void *)(address / SMALLEST_PAGE * SMALLEST_PAGE), &found))
      page_without_module = address / SMALLEST_PAGE;
   return id;
}

uint32_t
modules_find_running(uintptr_t address)
{
   /* The program is the first module, whether or not it has allocated yet. */
   if (!modules_all.count)
      find_module(getauxval(AT_PHDR), read_directly);
   return find_module(address, read_directly);
}

/* With the preloaded library, the loader allocates between unloading one library and loading the
 * next, and so the gap is seen. Without it, only the name may tell the two apart. */
static bool
is_still_loaded(const struct module_in_use *module)
{
   struct dl_find_object found;

   return !_dl_find_object((void *)module->start, &found) &&
          found.dlfo_link_map == module->link_map && found.dlfo_eh_frame == module->unwind_index &&
          (!state_only_ralloc ||
           (module->link_map->l_name == module->name && !strcmp(module->name, module->name_copy)));
}

/* The loader chains its namespaces for debuggers. An auditing library has one from the start. */
static void
look_for_other_namespaces(void)
{
   static unsigned fewest = UINT_MAX;
   const struct r_debug_extended *volatile space = (const void *)&_r_debug;
   unsigned count = 0;

   for (; space->base.r_version >= 2 && space->r_next; space = space->r_next)
      count++;
   if (count < fewest)
      fewest = count;
   if (count > fewest && !state_only_ralloc)
      state_hidden_calls =
         "The program used dlmopen. Such libraries have a malloc of their own, and "
         "what they allocated or freed was not seen.";
}

void
modules_refresh(void)
{
   size_t kept = 0;

   lock_take(&tables_lock);
   page_without_module = 0;
   vector_foreach(&loaded, module) {
      if (is_still_loaded(module)) {
         loaded.items[kept++] = *module;
      } else {
         modules_get(module->id)->loaded = false;
         memory_free((void *)module->name_copy, strlen(module->name_copy) + 1);
         modules_unloads++;
      }
   }
   loaded.count = kept;
   look_for_other_namespaces();
   lock_release(&tables_lock);
}

bool
modules_publish(void)
{
   ASSERT(lock_is_mine(&tables_lock));
   while (ledger.modules.count < modules_all.count) {
      const struct loaded_module *module = modules_get(ledger.modules.count + 1);
      struct ledger_module entry = {.base = module->base,
                                    .start = module->range.start,
                                    .end = module->range.end,
                                    .path = ledger_add_text(module->path),
                                    .build_id_size = module->build_id_size};
      memcpy(entry.build_id, module->build_id, sizeof(entry.build_id));
      if (!entry.path || !ledger_add(&ledger.modules, &entry))
         return false;
   }
   return true;
}
