/* A call into GL or Vulkan that compiled, or a job that it gave to a driver's thread. */
#ifndef IRMEM_READER_MODEL_COMPILE_H
#define IRMEM_READER_MODEL_COMPILE_H

#include <stdbool.h>
#include <stdint.h>

/* What a diff compares of each compile. */
enum compile_figure {
   FIGURE_PEAK,
   FIGURE_KEPT,
   FIGURE_ALLOCATIONS,
   FIGURE_COUNT,
};

/* The figures before this one are bytes. */
#define BYTE_FIGURES FIGURE_ALLOCATIONS

static const struct {
   const char *key, *noun;
} compile_figures[FIGURE_COUNT] = {
   {"peak_bytes", "peak bytes"}, {"kept_bytes", "kept bytes"}, {"allocations", "allocations"}};

/* What one site had abandoned at a compile's peak. The stack and type are those of the highest
 * abandoned block above its blocks, which is the one to free. */
struct abandoned_site {
   uint64_t count, bytes;
   uint32_t stack, type, parent_stack, parent_type;
};

struct compile {
   uint64_t index;    /* its number in its file, from 1 */
   const char *call;  /* such as "glLinkProgram"; a job has that of the call that queued it */
   const char *noun;  /* what it compiles, such as "program"; NULL if that is not known */
   uint64_t name;     /* the API's number for that, or 0 */
   const char *label; /* its name for debugging, or NULL */
   const char *file;  /* after a merge, the profile that it came from; else NULL */
   const char **source_hashes;
   uint32_t source_count;
   uint32_t thread;
   bool is_job, finished;

   uint64_t peak_bytes, kept_bytes, allocations; /* of the blocks that it allocated */
   uint32_t stack;                               /* of the one that took it to its peak */

   uint64_t bytes_at_run_peak; /* 0 unless it was under way then */

   /* Its bytes at the last look for what is abandoned, or 0 if there was none. */
   uint64_t looked_at_bytes;
   uint64_t abandoned_bytes;         /* at its peak */
   uint64_t needed_bytes;            /* the most that any look found not to be abandoned */
   struct abandoned_site *abandoned; /* only with rows */
   uint32_t abandoned_count;

   /* The part of its bytes that it spent on behalf of all compiles: see once.h. */
   struct compile_once {
      uint64_t peak_bytes, kept_bytes;
   } once;

   /* They add up to peak_bytes. Only the largest compiles, and unfinished ones, have any. */
   struct row *rows;
   uint32_t row_count;
};

struct row_list {
   struct row *items;
   uint32_t count;
};

/* Sums over all finished compiles. */
struct compile_sums {
   bool has_sites, has_types;
   struct row_list sites[BYTE_FIGURES]; /* with learned types */
   struct row_list kept_types;          /* from the census after each compile; without stacks */
};

/* What the application made through its API. */
enum made_count {
   MADE_SHADERS,
   MADE_PROGRAMS,
   MADE_PIPELINES,
   MADE_SHADER_OBJECTS,
   MADE_CONTEXTS,
   MADE_FRAMES,
   MADE_CACHED_SHADERS,
   MADE_CACHED_LINKS,
   MADE_COUNT,
};

/* The key of a count, in a profile and in JSON, and the noun for one of them. */
static const struct {
   const char *key, *noun;
} made_counts[MADE_COUNT] = {
   {"shaders", "shader"},        {"programs", "program"},
   {"pipelines", "pipeline"},    {"shader_objects", "shader object"},
   {"contexts", "context"},      {"frames", "frame"},
   {"cached_shaders", "shader"}, {"cached_links", "link"},
};

#endif
