/* Gives the ids of one profile their equals in another, adding entries there as they are needed. */
#ifndef IRMEM_READER_MODEL_TRANSLATE_H
#define IRMEM_READER_MODEL_TRANSLATE_H

#include "reader/model/profile.h"

struct translation {
   struct profile *into;
   const struct profile *from;
   uint32_t *types, *owners, *holders, *regions, *threads; /* by the id in `from` */
   uint32_t unit_offset;

   uint32_t *frames, *stacks; /* 0 until they are asked for */
   struct index *known_frames, *known_places, *known_stacks, *known_regions, *known_threads;
   struct index *known_sums;
};

struct translation *translation_create(const void *context, struct profile *into);

/* Starts on another profile. Its units are copied, and its regions' totals added. */
void translation_begin(struct translation *translation, const struct profile *from);

uint32_t translate_stack(struct translation *translation, uint32_t stack);
struct row translate_row(struct translation *translation, const struct row *row);

/* Adds copies of them all, and their sums to those that there are. */
void translate_compiles(struct translation *translation);

#endif
