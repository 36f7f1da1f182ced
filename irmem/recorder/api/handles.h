/* The objects that the application has made through a graphics API: contexts, shaders, programs and
 * pipelines. A handle keeps its address and its id for the whole run, also once its object is gone.
 *
 * Handles are changed under the runtime's state_lock. `kind`, `id`, `name`, `label` and `sources`
 * can be read without it.
 */
#ifndef IRMEM_RECORDER_API_HANDLES_H
#define IRMEM_RECORDER_API_HANDLES_H

#include "shared/base/containers.h"

enum handle_kind {
   HANDLE_CONTEXT,
   HANDLE_DEVICE,
   HANDLE_PROGRAM_PIPELINE, /* GL's, whose parts are separable programs */
   HANDLE_SHADER,           /* also a Vulkan shader module */
   HANDLE_PROGRAM,
   HANDLE_PIPELINE,
   HANDLE_SHADER_OBJECT, /* Vulkan's, which is made as a pipeline is */
   HANDLE_KINDS
};

/* Mesa's numbers, which are also those of Vulkan's stage bits. */
enum stage {
   STAGE_VERTEX,
   STAGE_TESS_CONTROL,
   STAGE_TESS_EVALUATION,
   STAGE_GEOMETRY,
   STAGE_FRAGMENT,
   STAGE_COMPUTE,
   STAGE_TASK,
   STAGE_MESH,
   STAGE_RAY_GENERATION,
   STAGE_ANY_HIT,
   STAGE_CLOSEST_HIT,
   STAGE_MISS,
   STAGE_INTERSECTION,
   STAGE_CALLABLE,
   STAGE_UNKNOWN
};

/* What went into one compile or link. It never changes, and is never freed. */
struct sources {
   size_t count;
   struct source {
      uint64_t hash; /* 64-bit FNV-1a of the GLSL or SPIR-V; 0 if it is not known */
      uint32_t unit; /* its id in the profile */
      enum stage stage;
      bool is_from_library;
      struct handle *shader; /* NULL for a program binary */
   } items[];
};

/* A shader in a program or pipeline, or a library in a pipeline. */
struct part {
   struct handle *handle;
   enum stage stage;
};

/* A block that one of the handle's spans left alive. */
struct kept_block {
   uint64_t entry; /* see spans.h */
   uint64_t time;  /* of two claims on an address, the later one holds */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields go by their use. */
struct handle {
   uint32_t id;
   enum handle_kind kind;
   uint32_t name; /* its GL name once it has one, or else its number within its kind, from 1 */
   const char *_Atomic label;             /* or NULL. An earlier one stays readable */
   const struct sources *_Atomic sources; /* of its latest compile or link, or NULL */

   /* The device that it belongs to, or the first of the contexts that share it. */
   struct handle *group;
   uint64_t key;     /* the application's value for it */
   uint32_t compile; /* the id in the ledger of its latest, or 0 */
   const char *call; /* that made it */
   uint32_t site;    /* of some block that this call allocated, or 0 */
   VECTOR(struct part) parts;
   VECTOR(struct kept_block) blocks;

   /* Programs that have it attached, contexts that use it, or threads on which it is current. */
   unsigned users;
   bool is_deleted; /* by the application. It goes once it has no users */
   bool is_gone;
   bool is_ending;            /* a group whose last context or device is about to be destroyed */
   bool is_counted_forgotten; /* in the run's findings */
   atomic_bool is_stuck;      /* waiting for its jobs came to nothing */
   bool has_failed;           /* its latest compile or link */
   bool has_outlived_group;   /* the application destroyed its device first */
   atomic_uint open_spans;    /* with those whose jobs are not done */

   /* See uses.h. `last_use` is `handles_all.count` at the time, or 0, and the pause is by that
    * clock too: the longest for which it has gone unused over whole frames and then come back. */
   atomic_uint last_use, first_frame, last_frame, longest_pause;
   atomic_bool was_drawn_with;
   unsigned deleted_at;

   /* The driver frees it only later in this turn of this thread. See struct thread_spans. */
   struct thread *gone_on;
   unsigned gone_in_turn;

   /* Of a shader. The hash and text are what the next compile will get. */
   enum stage stage;
   uint64_t source_hash;
   const char *text;
   struct handle *consumer; /* the latest program to have linked it since its compile */
   bool is_retained;        /* the application has gone on to other things, and still has it */

   /* Of a program or pipeline. */
   uint64_t settings; /* a hash of what else than its sources it is made from; 0 if not known */
   bool is_library;
   uint64_t counted_link; /* the shaders whose link is in the run's findings, as a hash */
   atomic_uint draws;     /* since it was linked, as far as anyone cares */

   /* Of objects that the driver makes in one call. The first has that call's span, and so the
    * sources of all. Each of the others is one of its users. */
   struct handle *first_in_call, *next_in_call;

   /* Of a context. */
   uint64_t display;
   atomic_bool has_shaders;                 /* in the group of which this is the first */
   unsigned live_contexts;                  /* in the group of which this is the first */
   struct handle *_Atomic program;          /* in use */
   struct handle *_Atomic program_pipeline; /* bound. It draws when no program is in use */
};

extern struct pool handles_all;

/* By kind: how many have been made, and how many are not gone. */
extern unsigned handles_made[HANDLE_KINDS], handles_alive[HANDLE_KINDS];

static inline struct handle *
handles_get(uint32_t id)
{
   return pool_item(&handles_all, id, sizeof(struct handle));
}

/* False for one that a forked child has inherited, since its run starts with none. */
static inline bool
handles_is_ours(const struct handle *handle)
{
   return handle->id <= handles_all.count && handles_get(handle->id) == handle;
}

static inline bool
handles_is_group(enum handle_kind kind)
{
   return kind == HANDLE_CONTEXT || kind == HANDLE_DEVICE;
}

/* Whether it is made from shaders. */
static inline bool
handles_is_parent(enum handle_kind kind)
{
   return kind >= HANDLE_PROGRAM;
}

/* The program or program pipeline that a draw would use, or NULL. */
static inline struct handle *
handles_drawing(const struct handle *context)
{
   struct handle *program = context ? context->program : NULL;

   return program || !context ? program : context->program_pipeline;
}

/* Contexts do not share program pipelines, so each has names of its own for them. */
static inline uint64_t
handles_program_pipeline_key(const struct handle *context, uint32_t name)
{
   return (uint64_t)context->id << 32 | name;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared. */
#define handles_foreach(item)                                                                      \
   for (struct handle *item = handles_all.count ? handles_get(1) : NULL; item;                     \
        item = item->id < handles_all.count ? handles_get(item->id + 1) : NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

const char *handles_noun(enum handle_kind kind);
const char *handles_stage_name(enum stage stage);

/* These return NULL or false when memory runs out. A context with no group starts one. */
struct handle *handles_add(enum handle_kind kind, struct handle *group);
bool handles_set_key(struct handle *handle, uint64_t key);
bool handles_attach(struct handle *parent, struct part part);

/* Gives the first of a call's objects the sources of the others too. */
bool handles_join_sources(struct handle *first);

/* NULL unless it is alive. Contexts and devices are found with no group. */
struct handle *handles_find(enum handle_kind kind, const struct handle *group, uint64_t key);

/* Each of these can make handles go, as GL's rules have it. `part` may be NULL for all. */
void handles_detach(struct handle *parent, const struct handle *part);
void handles_detach_stages(struct handle *parent, uint32_t stage_bits);
void handles_release(struct handle *used);
void handles_delete(struct handle *handle);

#endif
