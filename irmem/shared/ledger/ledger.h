/* The ledger: the live bytes of each site, now and at the peak, and all that it takes to name them.
 *
 * Another process can read it at any moment, also after the one that keeps it has been killed. So
 * it has no pointers, its layout is the same for 32-bit and 64-bit code, and each change leaves it
 * valid after every store. It is a header and tables that only grow, with ids from 1.
 *
 * store.c keeps it in the profiled process, fold.h turns its events into its figures, copy.c reads
 * it from outside, and records.c turns either into the records of a profile.
 */
#ifndef IRMEM_SHARED_LEDGER_LEDGER_H
#define IRMEM_SHARED_LEDGER_LEDGER_H

#include "shared/base/containers.h"
#include "shared/ledger/process.h"

#include <limits.h>

enum {
   LEDGER_MAGIC = 0x1ed6e206, /* changes with the layout */
   LEDGER_BUILD_ID_LIMIT = 32,
   LEDGER_SITE_GROUP_FRAMES = 5, /* enough to get out of an allocator and of a node's constructor */
   LEDGER_MIX_TYPES = 16,
   LEDGER_POINT_SITE_GROUPS = 249,
   LEDGER_MOST_POINTS = 512,
   LEDGER_SENTENCE_LIMIT = 256,
   LEDGER_WORST_COMPILES = 16,
   LEDGER_COMPILE_ROWS = 4000, /* so that those of all the worst end before a chunk does */
   LEDGER_RING_EVENTS = 1024,
};

/* A process has a mapping named like this, with the file and the position of its header. */
#define LEDGER_SIGN "irmem-ledger"

/* A string takes as many of these as it needs, and is known by the id of the first. */
struct ledger_text {
   char bytes[16];
};

struct ledger_module {
   uint64_t base, start, end;
   uint32_t path; /* a text */
   uint32_t build_id_size;
   uint8_t build_id[LEDGER_BUILD_ID_LIMIT];
};

/* A return address in a module. */
struct ledger_frame {
   uint64_t address;
   uint32_t module;
   uint32_t unwind_rule; /* the bits of a struct unwind_rule */
};

struct ledger_stack {
   uint32_t caller; /* a stack */
   uint32_t frame;  /* 0 stands for frames that are not known */
};

struct ledger_region {
   uint32_t name, file; /* texts */
   uint32_t line, parent;
};

struct ledger_thread {
   char name[16];
};

enum ledger_type_kind {
   TYPE_OBJECT,
   TYPE_OVERHEAD,
   TYPE_UNTYPED
};

struct ledger_type {
   uint32_t name; /* a text */
   uint32_t kind; /* enum ledger_type_kind */
};

/* The first three after SITE_MALLOC are enum irmem_hook_kind. */
enum site_kind {
   SITE_MALLOC,
   SITE_RALLOC,
   SITE_LINEAR_BUFFER,
   SITE_GC_SLAB,
   SITE_CARVED
};

/* Everything that is known of a block when it is allocated or tagged, so that a block needs to
 * carry one id only. */
struct site {
   uint32_t stack;
   uint32_t region;
   uint32_t tag;
   uint32_t thread;
   uint16_t module;  /* the innermost on its stack, libralloc aside */
   uint16_t payload; /* the allocator's bytes in front of the object */
   uint8_t kind;
   uint8_t roles;                /* from irmem_add_roles() */
   atomic_bool makes_no_shaders; /* so the runtime need not look at its blocks */
   uint8_t lookups;              /* how often it has been looked up by its stack, up to 255 */
};

/* The figures of the site with the same id.
 *
 * Nothing is copied when the heap reaches a new peak. Peaks are numbered, and an account that is
 * about to change, and has not since the last peak, first saves what it had then.
 */
struct account {
   uint64_t bytes, saved_bytes;
   uint32_t blocks, saved_blocks;
   uint32_t saved_peak; /* a number */
   uint32_t site_group;
   uint64_t allocations, allocated_bytes, temporary;
   uint32_t small_steps; /* resizes that grew a block by under an eighth; it stops at its limit */
   uint32_t part;        /* the site's compile_part, if that still names this site */
};

enum event_kind {
   EVENT_ALLOCATE,
   EVENT_FREE,
   EVENT_RESTORE, /* undoes the thread's last free, and counts as no allocation */
   EVENT_CARVE,   /* an object inside a block, which adds nothing to the heap */

   EVENT_KIND_MASK = 3,
   EVENT_IN_SPAN = 4,
   EVENT_SMALL_STEP = 8, /* see `small_steps` */
   EVENT_BITS = 15,
};

/* One call to the allocator. */
struct event {
   uint64_t word; /* the block's address, plus EVENT_BITS */
   uint64_t size;
   uint32_t site; /* 0 for a free of a block that has no valid tail */
   uint32_t turn; /* orders the events of different threads */
};

/* Counts of the events in one thread's ring. The thread writes the first cache line, and the fold
 * the second. */
struct event_stream {
   _Atomic uint32_t written;
   uint32_t unused[15];

   _Atomic uint32_t folded;
   uint32_t begun;      /* one more than `folded` while an event is being applied */
   uint64_t last_block; /* that the thread allocated */
   /* What that event leaves in its account. */
   uint64_t new_bytes;
   uint32_t new_blocks;
   uint32_t more_unused[9];
};

/* The types that a site group's blocks hold. It never changes. */
struct mix {
   uint64_t since;   /* the allocations that the run had made when it was seen */
   uint32_t earlier; /* the mix that the site group had until then, or 0 */
   uint32_t unused;
   struct mix_share {
      float part;              /* of the bytes */
      float objects;           /* in each block */
      uint32_t type;           /* 0 ends the list */
   } shares[LEDGER_MIX_TYPES]; /* largest first */
};

/* One piece of code that allocates: see recorder/stacks/site_groups.h. Only `mix` means anything
 * outside. */
struct site_group {
   uint64_t bytes; /* live */
   uint32_t mix;   /* the latest, or 0 */
   uint32_t offers,
      surveys; /* chances that there were to look at a block: see recorder/looks/sampling.h */
   uint32_t is_settled; /* one more block would show nothing new */
};

enum compile_state {
   COMPILE_UNDER_WAY,
   COMPILE_FINISHED,
   COMPILE_ABANDONED, /* its thread ended inside it */
};

/* A call that compiles, or a worker's job. Its bytes are in the blocks that its thread allocates.
 */
struct ledger_compile {
   uint64_t bytes, peak_bytes, allocations;
   uint64_t peak_moment; /* how many allocations the run had made */
   uint64_t abandoned_bytes, abandoned_at_peak;
   uint64_t looked_at_bytes;   /* `bytes` at the last look for what is abandoned, or 0 */
   uint64_t needed_bytes;      /* the most that any such look found not to be abandoned */
   uint64_t bytes_at_run_peak; /* saved as an account's are */
   uint32_t saved_run_peak, unused;
   uint32_t peak_number, peak_site;
   uint32_t call, noun, label, source_hashes; /* texts; the last has 16 digits for each */
   uint32_t name;
   uint32_t thread;
   uint32_t first_part; /* of a list, while it is under way */
   uint16_t is_job;
   uint16_t state; /* enum compile_state */
};

/* For an abandoned block, the sites of the highest abandoned block above it, and of that one's
 * parent. */
struct abandonment {
   uint32_t head, parent;
};

/* What a compile that is under way has from one site. Its peak is saved as an account's is. If some
 * of those blocks are abandoned, the next part in the list counts them again, and has a `why`. */
struct compile_part {
   uint64_t bytes, saved_bytes;
   uint32_t blocks, saved_blocks;
   uint32_t saved_peak;
   uint32_t site;   /* 0 while the part is not in use */
   uint32_t stream; /* of the compile's thread */
   uint32_t next;
   struct abandonment why;
};

/* What a part had at a compile's peak. */
struct compile_row {
   uint64_t bytes;
   uint32_t site, blocks;
   struct abandonment why;
};

struct compile_amount {
   uint64_t bytes, blocks;
};

/* What one site had in all finished compiles together. */
struct compile_sum {
   struct compile_amount at_peaks, kept;
   uint32_t site;
   uint32_t keeps;     /* how many compiles kept something from it */
   uint32_t last_keep; /* of a list, which has the first COMPILE_KEEPS_LISTED of them */
   uint32_t unused;
};

/* What one compile kept from a site, and how much of that it had at its peak. */
struct ledger_keep {
   uint64_t peak_bytes, kept_bytes;
   uint32_t compile, earlier;
};

struct ledger_moment {
   uint64_t allocations, allocated_bytes, milliseconds, heap_bytes;
};

/* A point of the timeline. It lists site groups and not types, which may be learned only later. */
struct point {
   struct ledger_moment moment;
   uint64_t low, high; /* of the heap since the point before */
   uint32_t earlier;   /* that point, or 0 */
   uint32_t unused;
   struct point_share {
      uint32_t site_group; /* 0 ends the list */
      float bytes;
   } shares[LEDGER_POINT_SITE_GROUPS];
};

/* TABLE(name, item). An item refers only to tables that come before its own. */
#define LEDGER_TABLES(TABLE)                                                                       \
   TABLE(texts, struct ledger_text)                                                                \
   TABLE(modules, struct ledger_module)                                                            \
   TABLE(frames, struct ledger_frame)                                                              \
   TABLE(allocator_frames, uint32_t)                                                               \
   TABLE(stacks, struct ledger_stack)                                                              \
   TABLE(regions, struct ledger_region)                                                            \
   TABLE(threads, struct ledger_thread)                                                            \
   TABLE(types, struct ledger_type)                                                                \
   TABLE(mixes, struct mix)                                                                        \
   TABLE(site_groups, struct site_group)                                                           \
   TABLE(sites, struct site)                                                                       \
   TABLE(accounts, struct account)                                                                 \
   TABLE(compiles, struct ledger_compile)                                                          \
   TABLE(compile_parts, struct compile_part)                                                       \
   TABLE(compile_rows, struct compile_row)                                                         \
   TABLE(compile_keeps, struct ledger_keep)                                                        \
   TABLE(compile_sums, struct compile_sum)                                                         \
   TABLE(points, struct point)                                                                     \
   TABLE(mapped, struct mapped_account)                                                            \
   TABLE(samples, struct process_sample)                                                           \
   TABLE(events, struct event)                                                                     \
   TABLE(streams, struct event_stream)

enum ledger_table {
#define LEDGER_NUMBER(name, item) LEDGER_TABLE_##name,
   LEDGER_TABLES(LEDGER_NUMBER) LEDGER_TABLE_COUNT
};

/* How much of each table a profile has definitions for. */
struct ledger_written {
   uint32_t modules, frames, regions, threads, types;
   uint32_t compiles; /* that were finished */
};

struct ledger_header {
   uint32_t magic;
   uint32_t peak_number;
   struct ledger_moment peak;
   uint64_t milliseconds; /* since the run began, as of the last look at the clock */

   int64_t run;          /* as in the profile's header */
   int64_t pid, started; /* as /proc has them */
   int64_t peak_resident_bytes, peak_virtual_bytes, peak_irmem_bytes;
   int64_t skipped_snapshots; /* for want of address space */
   /* The largest heap whose census would have held up an API call, unless one as large followed. */
   int64_t unseen_heap_bytes;
   struct ledger_process process;
   uint64_t positions[LEDGER_TABLE_COUNT][POOL_CHUNKS]; /* of the chunks, in the file of the sign */
   _Atomic uint32_t counts[LEDGER_TABLE_COUNT];

   /* The compiles with the largest peaks. Each place has LEDGER_COMPILE_ROWS of that table. */
   struct worst_compile {
      uint32_t compile, row_count;
   } worst[LEDGER_WORST_COMPILES];

   struct ledger_written written;
   uint32_t last_point; /* of the timeline */
   uint32_t untyped;    /* the type for what has not been learned */
   bool is_finished;    /* the profile needs nothing more from this ledger */
   char compiler[48];
   char hidden[LEDGER_SENTENCE_LIMIT];  /* how calls to the allocator went past irmem */
   char failure[LEDGER_SENTENCE_LIMIT]; /* why irmem stepped aside: only the peak still holds */
   char profile[PATH_MAX];
};

struct ledger {
   struct ledger_header *header;
   union {
      struct pool tables[LEDGER_TABLE_COUNT];
      struct {
#define LEDGER_POOL(name, item) struct pool name;
         LEDGER_TABLES(LEDGER_POOL)
      };
   };
};

static inline size_t
ledger_item_size(enum ledger_table table)
{
#define LEDGER_SIZE(name, item) sizeof(item),
   static const uint16_t sizes[] = {LEDGER_TABLES(LEDGER_SIZE)};
   return sizes[table];
}

/* The id of the first event in a stream's ring. A ring lies in one chunk of the table. */
static inline uint32_t
ledger_ring_start(uint32_t stream)
{
   return stream * LEDGER_RING_EVENTS - (1 << POOL_FIRST_SHIFT);
}

static inline struct compile_row
ledger_row_at_peak(const struct ledger_compile *compile, const struct compile_part *part)
{
   return part->saved_peak == compile->peak_number
             ? (struct compile_row){part->saved_bytes, part->site, part->saved_blocks, part->why}
             : (struct compile_row){part->bytes, part->site, part->blocks, part->why};
}

/* An item, or one that is all zero if there is no such id. */
const void *ledger_item(const struct ledger *ledger, enum ledger_table table, uint32_t id);
#define ledger_get(ledger, name, id) ledger_item(ledger, LEDGER_TABLE_##name, id)

#endif
