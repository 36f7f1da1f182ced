/* Guesses from the names and addresses of functions, applied to a profile. Reports mark all of it
 * as inferred. */
#ifndef IRMEM_READER_MODEL_INFER_H
#define IRMEM_READER_MODEL_INFER_H

#include "reader/model/infer_rules.h"
#include "reader/model/profile.h"

/* Marks the places that are allocators, passes and phases, and gives untyped rows an inferred type
 * where their stack suggests one. A Massif file also gets inferred findings; an irmem profile does
 * not, since its rules ran on facts. Call it once, after symbolising. */
void infer_apply(struct infer_rules *rules, struct profile *profile);

/* The recorder knows only the frames of ralloc that call malloc. Their wrappers, such as
 * rzalloc_size, come from the same source file and so lie next to them. This marks the nameless
 * frames there as the allocator's too. It changes only where stacks are folded. */
void infer_allocator_range(struct profile *profile);

#endif
