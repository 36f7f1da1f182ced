/* Reads an irmem profile, as docs/profile-format.md describes it. */
#ifndef IRMEM_LOAD_IRMEM_IRMEM_H
#define IRMEM_LOAD_IRMEM_IRMEM_H

struct input;
struct profile;

/* NULL on failure, with the error in the input. */
struct profile *irmem_profile_read(const void *context, struct input *input);

#endif
