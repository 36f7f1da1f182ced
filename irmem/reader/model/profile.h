/* The one data model, which every reader fills and every view reads.
 *
 * A profile is a set of tables and a list of snapshots. An id indexes a table, and element 0 of
 * each table is a placeholder for "none", which its count includes. A snapshot's rows divide its
 * heap among (type, stack, region, thread, owner, unit, holder). A snapshot is a census, or a
 * moment of the ledger, which has no owners, holders, units or findings and whose types are
 * learned.
 *
 * The profile is a talloc context that owns all of its parts. Every string in it comes from
 * profile_text(), so it is safe to print, and equal strings of one profile are equal pointers.
 */
#ifndef IRMEM_READER_MODEL_PROFILE_H
#define IRMEM_READER_MODEL_PROFILE_H

#include "reader/model/compile.h"
#include "reader/model/finding.h"
#include "reader/model/ir.h"
#include "reader/model/memory.h"
#include "reader/model/process.h"
#include "reader/model/timeline.h"

/* The deepest stack that a reader may add. */
#define PROFILE_MAX_DEPTH 4096

struct module {
   const char *path, *build_id; /* "" when not known */
};

enum pass_level {
   LEVEL_PHASE, /* such as "compile" or "link" */
   LEVEL_PASS,
   LEVEL_COUNT,
};

/* A place in the source: a frame has one for its function, and one for each call inlined there. */
struct place {
   const char *function, *file; /* "" when not known */
   uint32_t line, column;

   /* Inferred from the function's name. */
   bool allocator;                  /* reports skip it while it is at the inner end of a stack */
   const char *passes[LEVEL_COUNT]; /* NULL where it is none */
};

/* Every kind but FRAME_CODE marks frames that a stack lacks. A profile has one frame of each such
 * kind, whose id is the kind, so the frames of code have the ids from FRAME_CODE on. */
enum frame_kind {
   FRAME_PAST_LIMIT,      /* outermost: the callers were past the frame limit */
   FRAME_GAP,             /* in the middle of a stack that was past the frame limit */
   FRAME_NOT_UNWOUND,     /* outermost: the recorder could not find the caller */
   FRAME_BELOW_THRESHOLD, /* outermost: the callers were below Massif's threshold */
   FRAME_CODE,
};

struct frame {
   enum frame_kind kind;
   uint32_t module;
   uint64_t offset;      /* in the module; a plain address in a Massif file or with module 0 */
   struct place *places; /* innermost first; none if the frame has no symbol */
   uint32_t place_count;
   bool allocator;         /* the recorder knows that it lies inside ralloc */
   uint64_t call_peak;     /* the most that one call made from here added to the heap */
   uint64_t function_peak; /* the same for a call of its own function; UINT64_MAX if not known */
};

/* The stack `base` with one more frame. irmem profiles share callers and Massif files share
 * callees, so a stack grows at either end, and neither reader has to turn its tree inside out. Read
 * stacks through reader/model/stack.h. */
struct stack {
   uint32_t base, frame;
   uint16_t depth;
   uint8_t kinds; /* a bit for each frame_kind in it */
   bool frame_is_caller;
};

enum type_kind {
   TYPE_UNTYPED,
   TYPE_OBJECT,
   TYPE_OVERHEAD,
};

/* Type 0 is "untyped". */
struct type {
   const char *name;
   enum type_kind kind;
   bool inferred; /* from function names: a lower bound */
   bool seen;     /* in some snapshot; a recorder may define types that it never meets */
};

/* Holder 0 stands for one that is not known. */
struct holder {
   const char *name;
   enum holder_class class;
   uint32_t module; /* of globals */
};

struct region {
   uint32_t parent, depth;  /* a parent comes before its children */
   const char *name, *file; /* the name is "" if it has none */
   uint32_t line;
   uint64_t calls, allocations, bytes, peak_bytes;
   int64_t kept_bytes;
};

struct counter {
   const char *name, *file;
   uint32_t region, line;
   uint64_t calls;
   int64_t sum;
};

/* What the application calls a unit, or the object that holds one. */
struct unit_name {
   const char *kind;  /* a constant, such as "shader" or "program" */
   int64_t name;      /* the API's number for it, or -1 */
   const char *label; /* its name for debugging, or NULL */
};

/* Something that is compiled, such as a shader, in its worst state. */
struct unit {
   struct unit_name self, parent;
   const char *stage;
   const char *source_hash; /* or NULL */
   const char *source;      /* or NULL; it keeps its tabs and line ends */
   uint64_t bytes;          /* all that it keeps */
   struct {
      uint64_t bytes, copies;
   } irs[IR_COUNT]; /* the part in each of ir_kinds */
   bool judged;
   bool failed, cached;      /* its compile failed, or a cache skipped it */
   const char *file;         /* after a merge, the profile that it came from; else NULL */
   struct findings findings; /* counts and bytes only */
};

/* In a row: units that were too small for rows of their own. */
#define UNIT_OTHERS UINT32_MAX

struct row {
   uint32_t type, stack, region, thread, owner, unit, holder;
   uint32_t compile; /* its place among the profile's plus 1, in a snapshot of compiles; else 0 */
   uint64_t count, bytes, name_bytes; /* count is 0 in a Massif file */
   uint64_t abandoned_bytes;          /* a part of `bytes`, at a compile's peak */
};

/* What one stack allocated in one region and thread over the whole run. */
struct site_total {
   uint32_t stack, region, thread;
   bool carved; /* out of a linear buffer or gc slab, whose own allocation counts too */
   uint64_t allocations, bytes;
   uint64_t temporary;   /* blocks that their thread freed before it allocated another */
   uint64_t small_steps; /* resizes that grew a block by under an eighth */
};

enum metric {
   METRIC_LIVE,
   METRIC_ALLOCATED,
   METRIC_ALLOCATIONS,
   METRIC_TEMPORARY,
   METRIC_MAPPED,
   METRIC_COUNT,
};

struct snapshot {
   uint64_t index;     /* its number in the file; the ledger's moments follow the last census's */
   bool from_ledger;   /* then its reason is "peak", "last" or "request" */
   const char *reason; /* NULL in a Massif file */
   const char *label;  /* or NULL; an xtree file's metric goes here */
   double time;        /* in the profile's time_unit */
   bool marked_peak;   /* by Massif */
   bool counts_blocks; /* a metric whose "bytes" are numbers of blocks */
   bool in_flight;     /* taken in the middle of a compile */
   bool of_compiles;   /* it is from compiles_snapshot(), and no moment of the heap */
   const struct compile *compile; /* if it is of just one */
   enum metric metric;            /* METRIC_LIVE unless it is from metric_snapshot() */
   bool shared_stacks;            /* some objects carry the stack of their buffer or slab */

   uint64_t heap_bytes;
   uint64_t overhead_bytes; /* malloc's overhead: Massif's mem_heap_extra_B */
   uint64_t stack_bytes;    /* Massif's mem_stacks_B */

   /* irmem profiles only. */
   uint64_t allocated_bytes; /* by the run so far */
   uint64_t milliseconds;    /* since its start; the ledger's moments only */
   uint64_t blocks, resident_bytes, live_shaders, live_programs;
   bool has_resident; /* false if the recorder could not tell, for findings too */
   uint64_t ralloc_bytes, ralloc_untyped_bytes, ralloc_overhead_bytes;
   const char **notes;
   uint32_t note_count;

   bool has_rows; /* false for a Massif snapshot without a tree; else they add up to heap_bytes */
   struct row *rows;
   uint32_t row_count;
   struct findings findings;
   struct finding holdings; /* only its groups: the lines of the table of holders */
};

enum profile_format {
   PROFILE_IRMEM,
   PROFILE_MASSIF, /* also ms_print's text, and xtree and heaptrack exports */
};

struct profile {
   const char *path; /* as the user named it */
   enum profile_format format;
   const char *scope;           /* "heap", "ralloc", or "pages" for Massif's --pages-as-heap */
   const char *command;         /* or NULL */
   const char *compiler;        /* or NULL */
   const char *compiler_commit; /* hexadecimal, or NULL */
   const char *time_unit;       /* Massif's, or "allocations" */
   bool is_xtree;               /* its snapshots are metrics, not moments */
   const char *incomplete;      /* why the profile is partial; NULL if it is complete */
   const char *not_understood;  /* what the decoders could not make out, or NULL */
   const char *bypassed;        /* a sentence, if some calls to the allocator went past irmem */
   bool ended_in_exec;   /* complete, but with no exit snapshot and no figures after the last one */
   bool ledger_is_final; /* it was read after the process had ended, however that was */
   bool has_temporaries; /* the totals count them */
   uint32_t file_count;  /* more than 1 after a merge */

   uint64_t peak_heap_bytes;              /* at least the heap of every snapshot */
   uint64_t allocations, allocated_bytes; /* irmem profiles only */

   uint64_t rare_allocations; /* those whose totals lack their middle frames */

   /* Of a forked child, whose profile has only what it allocated itself. */
   uint64_t parent_pid, inherited_bytes;

   struct module *modules;
   struct frame *frames;
   struct stack *stacks;
   struct type *types;
   const char **owners;
   struct holder *holders;
   struct region *regions;
   struct unit *units;
   const char **threads; /* their names, or "" */
   uint32_t module_count, frame_count, stack_count, type_count, owner_count, holder_count,
      region_count, unit_count, thread_count;

   /* Plain lists, with no placeholder. */
   struct snapshot *snapshots; /* in the order of time */
   struct site_total *totals;
   struct counter *counters;
   struct compile *compiles; /* in the order in which they began */
   const char **notes;       /* sentences for the reader, on the file as a whole */
   uint32_t snapshot_count, total_count, counter_count, compile_count, note_count;

   struct compile_sums compile_sums;
   struct timeline timeline;
   struct process process;

   struct findings run_findings; /* over every unit judged, alive or not */
   uint64_t judged_units;
   bool units_uncounted; /* there may have been more than the profile has */
   bool used_api;        /* GL or Vulkan, so that `made` and the compiles are known */
   uint64_t made[MADE_COUNT];
   const char **job_phases; /* by thread, for one that only runs a driver's jobs; may be NULL */
   json_t *source_files;    /* from source hashes to the names of files, or NULL */
   bool has_symbols;        /* the file came with names, or an attempt was made to find them */

   struct text_pool *texts;
   struct index *module_index, *type_index, *owner_index, *holder_index;
};

/* An empty, complete irmem profile of scope "heap". Free it with talloc_free(). */
struct profile *profile_create(const void *context, const char *path);

/* The profile's own cleaned copy of a text. profile_text() gives NULL for NULL. */
const char *profile_text(struct profile *profile, const char *text);
const char *profile_text_n(struct profile *profile, const char *text, size_t length);

/* Adds a sentence to `notes`, unless it is there. */
void profile_add_note(struct profile *profile, const char *sentence);
#define profile_note(profile, ...) profile_add_note(profile, FORMAT(profile, __VA_ARGS__))

/* These give the id of an equal entry if there is one. Strings are copied. */
uint32_t profile_add_module(struct profile *profile, const char *path, const char *build_id);
uint32_t profile_add_type(struct profile *profile, const char *name, enum type_kind kind,
                          bool inferred);
uint32_t profile_add_owner(struct profile *profile, const char *name);
uint32_t profile_add_holder(struct profile *profile, struct holder holder);

/* These always add an entry. Views compare frames by name, so equal ones only cost memory. */
uint32_t profile_add_frame(struct profile *profile, uint32_t module, uint64_t offset);
void profile_add_place(struct profile *profile, uint32_t frame, const char *function,
                       const char *file, uint32_t line, uint32_t column);

/* Forgets the frame's places, so that better symbols can be added. */
void profile_clear_places(struct profile *profile, uint32_t frame);

/* `stack` (0 is the empty one) with a frame on the inside, or on the outside. They give 0 past
 * PROFILE_MAX_DEPTH. */
uint32_t profile_add_callee(struct profile *profile, uint32_t stack, uint32_t frame);
uint32_t profile_add_caller(struct profile *profile, uint32_t stack, uint32_t frame);

/* Raises peak_heap_bytes, unless is_xtree is set. The pointer lasts until the next one is added.
 */
struct snapshot *profile_add_snapshot(struct profile *profile, uint64_t index, uint64_t heap_bytes);

/* Also sets has_rows. */
void profile_add_row(struct profile *profile, struct snapshot *snapshot, const struct row *row);

/* The snapshot named by "largest", "exit", "peak", "last", an index or a label, or NULL. The
 * largest is never the ledger's. It is the largest with rows if any has them, and of an xtree file
 * its first metric. In a Massif file, "exit" and "last" are its last snapshot, and "peak" is the
 * marked one. A label comes before "peak" and "last". */
const struct snapshot *profile_find_snapshot(const struct profile *profile, const char *name);

/* The ledger's moment with that reason, "peak" or "last", or NULL. */
const struct snapshot *profile_ledger(const struct profile *profile, const char *reason);

/* The file that has this source, if --shaders found it, or NULL. The hash may be NULL. */
const char *profile_source_file(const struct profile *profile, const char *hash);

/* The snapshot that Massif marked as the peak, or NULL. */
const struct snapshot *profile_marked_peak(const struct profile *profile);

/* The bytes of the rows whose stacks have a frame of that kind. */
uint64_t snapshot_bytes_with(const struct profile *profile, const struct snapshot *snapshot,
                             enum frame_kind kind);

/* The share of ralloc's bytes that has a type, counting overhead rows or leaving them out. */
double snapshot_named_percent(const struct snapshot *snapshot, bool with_overhead);

/* Whether the recorder saw every allocation up to the end of the process. */
bool profile_peak_is_exact(const struct profile *profile);

/* Whether the compiler is Mesa, as opposed to another one or none. */
bool profile_is_of_mesa(const struct profile *profile);

/* The type of that name if the recorder met it in any snapshot, or else NULL. */
const struct type *profile_find_type(const struct profile *profile, const char *name);

/* Whether any ralloc block, unit or tagged object was seen, or in a Massif file inferred. */
bool profile_saw_ir(const struct profile *profile);

#endif
