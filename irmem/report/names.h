/* What a report calls a frame, a shader or a region. A result may or may not be a new talloc child
 * of `context`. */
#ifndef IRMEM_REPORT_NAMES_H
#define IRMEM_REPORT_NAMES_H

#include "model/cxx_name.h"
#include "model/stack.h"

/* The function, or for want of one "libfoo.so+0x1234". */
const char *step_label(const void *context, const struct profile *profile, const struct step *step);

/* "file:line:column" as far as known, or "in libfoo.so", or NULL. */
const char *step_location(const void *context, const struct profile *profile,
                          const struct step *step);

bool step_is_inlined(const struct step *step);

/* Its name, marked if it is a guess. */
const char *type_label(const void *context, const struct type *type);

/* "shader 2 (vertex)" or "program 3 (fragment)" */
const char *shader_label(const void *context, const struct shader *shader);

/* The same in every run of one source: "vertex 9f2c41d07be35a18". */
const char *shader_identity(const void *context, const struct shader *shader);

/* Its name, or "file:line". */
const char *region_label(const void *context, const struct region *region);

/* "outer > inner", or "no region". */
const char *region_path(const void *context, const struct profile *profile, uint32_t region);

const char *path_base(const char *path);

#endif
