/* --focus: which stacks and types a regular expression selects. */
#ifndef IRMEM_REPORT_FOCUS_H
#define IRMEM_REPORT_FOCUS_H

#include "model/profile.h"

struct focus;

/* NULL, with a message, if the pattern is no extended regular expression. */
struct focus *focus_create(const void *context, const struct profile *profile, const char *pattern,
                           char **error);

/* Whether the pattern matches the type's name, unless that is a guess, or any frame's: its function
 * or, for want of one, "module+0xoffset". A NULL focus includes everything. */
bool focus_includes(const struct focus *focus, uint32_t stack, uint32_t type);

/* Whether it selects any type by name. */
bool focus_has_type(const struct focus *focus);

#endif
