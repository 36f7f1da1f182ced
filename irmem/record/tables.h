/* What all threads share: frames, stacks, tags and sites, each stored once and known by an id.
 *
 * A frame is a return address in a module. A stack is a shorter stack and one more frame. A site is
 * everything that is known of a block when it is allocated or tagged, so that a block needs to
 * carry one id only. Entries are added under tables_lock, and can be read without it. Every
 * function that adds one returns 0 when memory runs out.
 */
#ifndef IRMEM_RECORD_TABLES_H
#define IRMEM_RECORD_TABLES_H

#include "base/containers.h"
#include "record/unwind/rule.h"

#include <irmem/irmem.h>

struct frame {
   uintptr_t address;
   uint32_t module;
   struct unwind_rule rule;
   _Atomic uint64_t peak; /* the most that one call from here added to the heap */
};

struct stack {
   uint32_t caller; /* a stack */
   uint32_t frame;  /* 0 stands for frames that are not known */
};

/* A type that the program named, with a macro or with irmem_tag(). */
struct tag {
   const char *name;
   void (*trace)(const void *object, irmem_walk *walk);
   uint32_t trace_module; /* `trace` can be called only while this is loaded */
   unsigned roles;
   bool described; /* by an irmem_type, which outranks RTTI; a macro's name does not */
};

/* The first three after SITE_MALLOC are enum irmem_hook_kind. */
enum site_kind {
   SITE_MALLOC,
   SITE_RALLOC,
   SITE_LINEAR_BUFFER,
   SITE_GC_SLAB,
   SITE_CARVED
};

struct site {
   uint32_t stack;
   uint32_t region;
   uint32_t tag;
   uint16_t payload; /* the allocator's bytes in front of the object */
   uint8_t kind;
   uint8_t roles;                /* from irmem_add_roles() */
   uint64_t allocations, bytes;  /* as far as threads have handed them in */
   atomic_bool makes_no_shaders; /* so the runtime need not look at its blocks */
};

/* Whether any site is more than a call to malloc. */
extern bool tables_have_tagged_sites;

/* Also guards modules and regions. It is taken after a thread's lock and the loader's lock. */
extern struct lock tables_lock;
extern struct pool tables_frames, tables_stacks, tables_tags, tables_sites;

static inline struct frame *
tables_frame(uint32_t id)
{
   return pool_item(&tables_frames, id, sizeof(struct frame));
}

static inline const struct stack *
tables_stack(uint32_t id)
{
   return pool_item(&tables_stacks, id, sizeof(struct stack));
}

static inline bool
tables_is_stack(uint32_t id, struct stack stack)
{
   return id - 1 < tables_stacks.count && tables_stack(id)->caller == stack.caller &&
          tables_stack(id)->frame == stack.frame;
}

static inline const struct tag *
tables_tag(uint32_t id)
{
   return pool_item(&tables_tags, id, sizeof(struct tag));
}

static inline struct site *
tables_site(uint32_t id)
{
   return pool_item(&tables_sites, id, sizeof(struct site));
}

/* What makes the site the one that it is, without what has been learned of it. */
static inline struct site
tables_site_like(uint32_t id)
{
   const struct site *site = tables_site(id);
   return (struct site){.stack = site->stack,
                        .region = site->region,
                        .tag = site->tag,
                        .payload = site->payload,
                        .kind = site->kind,
                        .roles = site->roles};
}

/* These need tables_lock. The tag's name is copied. */
uint32_t tables_intern_stack(struct stack stack);
uint32_t tables_intern_tag(struct tag tag);
uint32_t tables_intern_site(struct site site);

/* Saves memory at exit, after which a stack or site would get a second id. Needs tables_lock. */
void tables_drop_indexes(void);

#endif
