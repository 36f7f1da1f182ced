/* The program and those of its libraries that irmem has met an address of. A module keeps its id
 * after it is unloaded, so that old stacks keep their names when another takes its addresses.
 *
 * Nothing here takes a lock of the loader. Another thread can hold such a lock while it waits for
 * the one that is in malloc, and in a forked child it can be held for ever. So modules are never
 * listed: each is looked up by an address, with _dl_find_object.
 */
#ifndef IRMEM_RECORDER_STACKS_MODULES_H
#define IRMEM_RECORDER_STACKS_MODULES_H

#include "shared/ledger/ledger.h"

#include <link.h>

struct loaded_module {
   const char *path;
   uintptr_t base; /* the load bias */
   struct range range;
   const ElfW(Phdr) * segments; /* a copy of its program headers */
   uint16_t segment_count;
   uint8_t build_id[LEDGER_BUILD_ID_LIMIT];
   uint8_t build_id_size;
   bool loaded, is_libralloc, is_preload;
   atomic_bool is_compiler; /* a census has found that it allocates with ralloc */
};

extern struct pool modules_all;

/* Rises whenever a module is found to be gone. What was cached by address is then stale. */
extern atomic_uint modules_unloads;

/* Rises whenever the loader may have unloaded something: time for modules_refresh(). */
extern atomic_uint modules_suspicions;

static inline struct loaded_module *
modules_get(uint32_t id)
{
   return pool_item(&modules_all, id, sizeof(struct loaded_module));
}

/* Notices which modules have been unloaded. It takes tables_lock, and makes no system call. */
void modules_refresh(void);

/* The loaded module that covers an address, or 0. Needs tables_lock. A new module is read through
 * the kernel, since another thread may be unloading it. */
uint32_t modules_find(uintptr_t address);

/* The same for code that is on the calling thread's stack, and so can be read directly. */
uint32_t modules_find_running(uintptr_t address);

/* Gives the ledger the modules that it lacks. Needs tables_lock. False when memory runs out. */
bool modules_publish(void);

#endif
