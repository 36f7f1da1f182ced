/* --focus and --ignore: which stacks and types their regular expressions select. */
#ifndef IRMEM_READER_MODEL_FOCUS_H
#define IRMEM_READER_MODEL_FOCUS_H

#include "reader/model/profile.h"

struct focus;

/* NULL, with a message, if a pattern is no extended regular expression. Either may be NULL. */
struct focus *focus_create(const void *context, const struct profile *profile, const char *pattern,
                           const char *ignored, char **error);

/* Whether `pattern` matches and `ignored` does not. Each is tried on the type's name, unless that
 * is a guess, and on every frame's: its function or, for want of one, "module+0xoffset". A NULL
 * focus includes everything. */
bool focus_includes(const struct focus *focus, uint32_t stack, uint32_t type);

/* Whether it selects or ignores any type by name. */
bool focus_has_type(const struct focus *focus);

#endif
