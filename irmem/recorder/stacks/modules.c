#include "recorder/stacks/modules.h"

#include "recorder/heap/blocks.h"
#include "recorder/stacks/tables.h"
#include "shared/base/system.h"

#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <string.h>

struct pool modules_all;
atomic_uint modules_unloads, modules_suspicions;

static VECTOR(uint32_t) loaded; /* by rising address */
static struct range gap;        /* between two of them, where a search ended last */
static unsigned long long changes_seen, listed_count;

/* Readers go ahead of a waiting writer, which matters: a reader may be holding the loader's lock.
 */
static pthread_rwlock_t loader_gate = PTHREAD_RWLOCK_INITIALIZER;

static void
read_build_id(struct module *module, uintptr_t at, size_t size, size_t alignment)
{
   const uintptr_t end = at + size, mask = alignment == 8 ? 7 : 3;

   while (at + sizeof(ElfW(Nhdr)) <= end) {
      const ElfW(Nhdr) *note = (const void *)at;
      uintptr_t name = at + sizeof(*note), content = (name + note->n_namesz + mask) & ~mask;
      at = (content + note->n_descsz + mask) & ~mask;
      if (at <= end && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
          !memcmp((const void *)name, "GNU", 4) && note->n_descsz <= LEDGER_BUILD_ID_LIMIT) {
         module->build_id_size = note->n_descsz;
         memcpy(module->build_id, (const void *)content, note->n_descsz);
      }
   }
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
   char *end = stpcpy(strchr(path, '\0'), *name && *path ? "/" : "");
   *stpncpy(end, name, strnlen(name, PATH_MAX - 1)) = '\0';
   return memory_strdup(path);
}

static int
list_module(struct dl_phdr_info *info, size_t size, void *data)
{
   (void)size, (void)data;
   struct module module = {.base = info->dlpi_addr, .range = {UINTPTR_MAX, 0}};

   listed_count++;
   for (int i = 0; i < info->dlpi_phnum; i++) {
      const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
      uintptr_t start = module.base + segment->p_vaddr;
      if (segment->p_type == PT_NOTE)
         read_build_id(&module, start, segment->p_memsz, segment->p_align);
      if (segment->p_type == PT_LOAD && start < module.range.start)
         module.range.start = start;
      if (segment->p_type == PT_LOAD && start + segment->p_memsz > module.range.end)
         module.range.end = start + segment->p_memsz;
   }

   module.is_libralloc = strstr(info->dlpi_name, "libralloc.so");
   uint64_t key = hash_add(hash_text(info->dlpi_name), module.base);
   key = hash_bytes(key, module.build_id, module.build_id_size);
   uint32_t id = map_get(&modules_all.ids, key);
   if (!id && (module.path = absolute_path(info->dlpi_name)))
      id = pool_intern(&modules_all, key, &module, sizeof(module));
   if (!id)
      return 0;

   struct module *known = modules_get(id);
   known->last_listed = changes_seen;
   if (!known->loaded && vector_reserve(&loaded, loaded.count + 1)) {
      size_t i = loaded.count++;
      for (; i && modules_get(loaded.items[i - 1])->range.start > known->range.start; i--)
         loaded.items[i] = loaded.items[i - 1];
      loaded.items[i] = id;
      known->loaded = true;
   }
   return 0;
}

static void
drop_unlisted(void)
{
   size_t kept = 0;

   for (size_t i = 0; i < loaded.count; i++) {
      struct module *module = modules_get(loaded.items[i]);
      module->loaded = module->last_listed == changes_seen;
      if (module->loaded)
         loaded.items[kept++] = loaded.items[i];
      else
         modules_unloads++;
   }
   loaded.count = kept;
}

/* The loader counts the modules of all namespaces, and lists those of ours. An auditing library has
 * one from the start. */
static void
look_for_other_namespaces(const struct dl_phdr_info *info)
{
   static unsigned long long fewest_unlisted = ULLONG_MAX;
   const unsigned long long unlisted = info->dlpi_adds - info->dlpi_subs - listed_count;

   if (unlisted < fewest_unlisted)
      fewest_unlisted = unlisted;
   if (unlisted > fewest_unlisted && !blocks_only_ralloc)
      blocks_hidden = "The program used dlmopen. Such libraries have a malloc of their own, and "
                      "what they allocated or freed was not seen.";
}

/* Runs under the loader's lock, which is recursive, and which also guards changes_seen. */
static int
refresh_if_changed(struct dl_phdr_info *info, size_t size, void *data)
{
   (void)size, (void)data;

   if (info->dlpi_adds + info->dlpi_subs != changes_seen) {
      lock_take(&tables_lock);
      changes_seen = info->dlpi_adds + info->dlpi_subs;
      listed_count = 0;
      gap = (struct range){0};
      dl_iterate_phdr(list_module, NULL);
      drop_unlisted();
      look_for_other_namespaces(info);
      lock_release(&tables_lock);
   }
   return 1;
}

void
modules_refresh(void)
{
   int saved_errno = errno;
   modules_enter_loader();
   dl_iterate_phdr(refresh_if_changed, NULL);
   modules_leave_loader();
   errno = saved_errno;
}

uint32_t
modules_find(uintptr_t address)
{
   size_t low = 0, high = loaded.count;
   struct range around = {0, UINTPTR_MAX};

   ASSERT(lock_is_mine(&tables_lock));
   if (address >= gap.start && address < gap.end)
      return 0;
   while (low < high) {
      size_t middle = (low + high) / 2;
      const struct range *range = &modules_get(loaded.items[middle])->range;
      if (address < range->start) {
         high = middle;
         around.end = range->start;
      } else if (address >= range->end) {
         low = middle + 1;
         around.start = range->end;
      } else {
         return loaded.items[middle];
      }
   }
   gap = around;
   return 0;
}

bool
modules_publish(void)
{
   ASSERT(lock_is_mine(&tables_lock));
   while (ledger.modules.count < modules_all.count) {
      const struct module *module = modules_get(ledger.modules.count + 1);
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

void
modules_enter_loader(void)
{
   pthread_rwlock_rdlock(&loader_gate);
}

void
modules_leave_loader(void)
{
   pthread_rwlock_unlock(&loader_gate);
}

void
modules_before_fork(void)
{
   pthread_rwlock_wrlock(&loader_gate);
}

void
modules_after_fork(bool in_child)
{
   if (in_child)
      pthread_rwlock_init(&loader_gate, NULL);
   else
      pthread_rwlock_unlock(&loader_gate);
}
