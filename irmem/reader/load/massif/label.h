/* The label of a node in a Massif tree, taken apart. */
#ifndef IRMEM_READER_LOAD_MASSIF_LABEL_H
#define IRMEM_READER_LOAD_MASSIF_LABEL_H

#include "reader/model/profile.h"

/* Whether it stands for several callers that were below Massif's or ms_print's threshold. */
bool massif_label_is_threshold(const char *label);

/* Whether it ends as Massif's labels do. One that does not was cut or wrapped, or is free text. */
bool massif_label_is_whole(const char *label);

/* Adds the frame that `label` describes. Text in no known form becomes the function's name. */
uint32_t massif_label_add_frame(struct profile *profile, const char *label);

#endif
