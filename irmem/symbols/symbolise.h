/* Gives names to the frames of a profile that came without them, or with too few. */
#ifndef IRMEM_SYMBOLS_SYMBOLISE_H
#define IRMEM_SYMBOLS_SYMBOLISE_H

#include "model/profile.h"
#include "symbols/symbols.h"

/* A frame keeps the names that it has unless better ones are found. A module that is missing or
 * was rebuilt gets a note in the profile. */
void symbolise(struct profile *profile, const struct symbols_options *options);

#endif
