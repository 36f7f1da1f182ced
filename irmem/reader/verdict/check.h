/* --check, and the outcome that it shares with --budget. */
#ifndef IRMEM_READER_VERDICT_CHECK_H
#define IRMEM_READER_VERDICT_CHECK_H

#include "reader/verdict/verdict.h"

/* A later one overrides an earlier one: a failure stands even if the profile is incomplete. */
enum outcome {
   OUTCOME_PASS,
   OUTCOME_CANNOT_TELL,
   OUTCOME_FAIL,
};

/* A talloc context. */
struct check_result {
   enum outcome outcome;
   const char **reasons; /* one for each thing that did not pass */
   uint32_t reason_count;
};

void judgement_add(struct check_result *judgement, enum outcome outcome, const char *format, ...)
   __attribute__((format(printf, 3, 4)));

/* An incomplete profile cannot pass. */
void judgement_need_complete(struct check_result *judgement, const struct profile *profile);

/* False, with the reason added, unless the recorder judged the rule. */
bool judgement_need_checked(struct check_result *judgement, const struct report *report,
                            const struct verdict *verdict);

/* False, with the reason added, if the rule's figures are only a part of what there was. */
bool judgement_need_whole(struct check_result *judgement, const struct report *report,
                          const struct verdict *verdict);

/* Whether the rule's bytes are a part of what compiles use, and no error. A change that makes the
 * compiles smaller can add to those, as when it frees nodes and so leaves their slabs sparse. */
bool check_yields_to_compiles(const struct verdict *verdict);

/* Fails on the named rules, or with none named on those of severity error. With a base, it fails
 * only on those that grew. */
void check_rules(struct check_result *judgement, const struct report *report,
                 const char *const *rules, uint32_t rule_count);

#endif
