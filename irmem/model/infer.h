/* Guesses from function names, applied to a profile. Reports mark all of it as inferred. */
#ifndef IRMEM_MODEL_INFER_H
#define IRMEM_MODEL_INFER_H

#include "model/infer_rules.h"
#include "model/profile.h"

/* Marks the places that are allocators, passes and phases, and gives untyped rows an inferred type
 * where their stack suggests one. A Massif file also gets inferred findings; an irmem profile does
 * not, since its rules ran on facts. Call it once, after symbolising. */
void infer_apply(struct infer_rules *rules, struct profile *profile);

#endif
