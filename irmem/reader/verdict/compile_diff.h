/* The compiles of two runs, matched by call and sources, and which of them a change helped or hurt.
 */
#ifndef IRMEM_READER_VERDICT_COMPILE_DIFF_H
#define IRMEM_READER_VERDICT_COMPILE_DIFF_H

#include "reader/model/profile.h"

enum effect {
   EFFECT_NONE,
   EFFECT_NOISE, /* the figure differs, as it could between two runs of one build */
   EFFECT_HELPED,
   EFFECT_HURT,
   EFFECT_COUNT,
};

struct compile_pair {
   const struct compile *before, *after;
   int64_t change;
   enum effect effect;
   int64_t moved_work; /* the bytes of work done once that it took on or, if negative, gave up */
};

/* One figure of the shared compiles. Those with equal call and sources are paired by its rank. */
struct figure_diff {
   struct compile_pair *pairs; /* the largest change first */
   uint64_t before, after;     /* the sums */
   uint32_t effects[EFFECT_COUNT];
   uint64_t noise; /* the size up to which a small change is taken for noise */
};

struct compile_list {
   const struct compile **items;
   uint32_t count;
};

/* A talloc context. A compile that did not finish is in neither run. */
struct compile_diff {
   uint32_t count; /* of the pairs of each figure */
   struct figure_diff figures[FIGURE_COUNT];
   struct compile_list lost, gained;
   bool has_other_threads; /* more or fewer compiled, and each has a start of its own to pay for */
   bool depends_on_order;  /* see compiles_depend_on_order() */
   bool is_in_same_order;  /* one thread made the same calls, so no work moved between them */
};

/* No change above `noise_percent` of a compile is put down to chance. */
struct compile_diff *compile_diff_create(const void *context, const struct profile *before,
                                         const struct profile *after, double noise_percent);

/* Sets the effects of one figure. It is in noise.c. */
void compile_diff_judge(struct compile_diff *diff, enum compile_figure figure,
                        double noise_percent);

/* Whether sums of the compiles' peaks and kept bytes, in the order of enum compile_figure, show a
 * clear gain and no loss. */
bool compile_sums_improved(const uint64_t before[BYTE_FIGURES], const uint64_t after[BYTE_FIGURES]);

/* The same for two runs of the same compiles. */
bool compile_diff_improved(const struct compile_diff *diff);

#endif
