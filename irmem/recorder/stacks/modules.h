/* The program and the libraries that it has or had loaded. A module keeps its id after it is
 * unloaded, so that old stacks keep their names when another takes its addresses. */
#ifndef IRMEM_RECORDER_STACKS_MODULES_H
#define IRMEM_RECORDER_STACKS_MODULES_H

#include "shared/ledger/ledger.h"

struct module {
   const char *path;
   uintptr_t base; /* the load bias */
   struct range range;
   uint8_t build_id[LEDGER_BUILD_ID_LIMIT];
   uint8_t build_id_size;
   bool loaded, is_libralloc;
   atomic_bool is_compiler;        /* a census has found that it allocates with ralloc */
   unsigned long long last_listed; /* the loader's count of changes when it last listed this */
};

extern struct pool modules_all;

/* Rises whenever a module is found to be gone. What was cached by address is then stale. */
extern atomic_uint modules_unloads;

/* Rises whenever the loader may have unloaded something: time for modules_refresh(). */
extern atomic_uint modules_suspicions;

static inline struct module *
modules_get(uint32_t id)
{
   return pool_item(&modules_all, id, sizeof(struct module));
}

/* Catches up with the loader. This takes the loader's lock, under which dlclose calls free, so the
 * caller must hold none of the recorder's locks. */
void modules_refresh(void);

/* The loaded module that covers an address, or 0. Needs tables_lock. */
uint32_t modules_find(uintptr_t address);

/* Gives the ledger the modules that it lacks. Needs tables_lock. False when memory runs out. */
bool modules_publish(void);

/* A child that is forked while irmem has the loader's lock could never take it. These bracket
 * whatever may take it, and fork waits until nothing is between them. */
void modules_enter_loader(void);
void modules_leave_loader(void);
void modules_before_fork(void);
void modules_after_fork(bool in_child);

#endif
