/* What a report calls a frame, a unit or a region. A result may or may not be a new talloc child
 * of `context`. */
#ifndef IRMEM_READER_MODEL_NAMES_H
#define IRMEM_READER_MODEL_NAMES_H

#include "reader/model/cxx_name.h"
#include "reader/model/stack.h"

/* The function, or for want of one "libfoo.so+0x1234". */
const char *step_label(const void *context, const struct profile *profile, const struct step *step);

/* For a step without a name: "libfoo.so, under main", or with no caller "libfoo.so". */
const char *nameless_label(const void *context, const struct profile *profile,
                           const struct step *step, const struct step *caller);

/* "file:line:column" as far as known, or "in libfoo.so", or NULL. */
const char *step_location(const void *context, const struct profile *profile,
                          const struct step *step);

/* Of a step with a name, in a sentence, so that a very long one is cut. */
const char *step_word(const void *context, const struct step *step);

/* The same with its line: "main (game.c:30)", or "main" if it has no line. */
const char *step_phrase(const void *context, const struct step *step);

bool step_is_inlined(const struct step *step);

/* Its name, marked if it is a guess. */
const char *type_label(const void *context, const char *name, bool inferred);

/* "shader 2 (vertex)" or "program 3 (fragment)" */
const char *unit_label(const void *context, const struct unit *unit);

/* The same in every run of one source: "vertex 9f2c41d07be35a18". */
const char *unit_identity(const void *context, const struct unit *unit);

/* "glLinkProgram, program 61 'water'" or "job of glLinkProgram, program 61" */
const char *compile_label(const void *context, const struct compile *compile);

/* The files of its sources, or else their hashes; NULL if it has none. */
const char *compile_sources(const void *context, const struct profile *profile,
                            const struct compile *compile);

/* "compile 183 (glLinkProgram, program 61, from water.shader_test)" */
const char *compile_phrase(const void *context, const struct profile *profile,
                           const struct compile *compile);

/* The same in every run of the same sources: its call and those. */
const char *compile_identity(const void *context, const struct profile *profile,
                             const struct compile *compile);

/* "thread 2 (gdrv0)". Numbers differ from run to run, so `across_runs` gives the name alone. */
const char *thread_label(const void *context, const struct profile *profile, uint32_t thread,
                         bool across_runs);

/* Its name, or "file:line". */
const char *region_label(const void *context, const struct region *region);

/* "outer > inner", or "no region". */
const char *region_path(const void *context, const struct profile *profile, uint32_t region);

/* "snapshot 2 (exit)", "snapshot 5 ('menu')", "the peak" */
const char *snapshot_label(const void *context, const struct snapshot *snapshot);

const char *path_base(const char *path);

/* Drops leading folders from "path:line" until it fits, or none is left. */
const char *path_fit(const char *path, unsigned width);

#endif
