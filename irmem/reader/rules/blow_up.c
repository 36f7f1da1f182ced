/* blow-up: compiles whose peak is far above the usual compile's. */
#include "reader/model/compiles.h"
#include "reader/model/index.h"
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/rules/run_rules.h"

/* A peak matters from a tenth of the heap's, within these bounds. */
#define NEVER_UNDER_BYTES 6000000
#define ALWAYS_FROM_BYTES 16000000

#define TIMES_USUAL 10
#define FEWEST_PEERS 3     /* of the same call, for those alone to say what is usual */
#define CULPRIT_PERCENT 50 /* of the excess, which the function to blame holds with its callees */
#define NAMED_TYPES 2

struct usual {
   uint64_t peak_bytes;
   bool is_known;
};

/* The lower median of the other compiles, of the same call if `same_call` is set. */
static struct usual
median_beside(const struct compile **sorted, const struct compile *compile, bool same_call)
{
   uint32_t count = 0, passed = 0;
   for (unsigned round = 0; round < 2; round++) {
      for (const struct compile **at = sorted; *at; at++) {
         if (*at == compile || (same_call && !compiles_are_alike(*at, compile)))
            continue;
         if (round == 0)
            count++;
         else if (passed++ == count / 2)
            return (struct usual){(*at)->peak_bytes, !same_call || count >= FEWEST_PEERS};
      }
   }
   return (struct usual){0};
}

/* The function, as a key for an index. */
static uintptr_t
function_of(const struct step *step)
{
   return *step_function(step) ? (uintptr_t)step_function(step) : (uintptr_t)step->frame;
}

/* What a function holds with its callees. */
struct holding {
   uint64_t bytes;
   const struct row *last_row; /* in `bytes`, which counts a row once however it recurses */
};

/* By the ordinals in `functions`. */
static struct holding *
sum_by_function(struct index *functions, struct call_trace *trace, const struct profile *profile,
                const struct compile *compile)
{
   struct holding *holdings = NULL;
   uint32_t count = 0;
   for (uint32_t i = 0; i < compile->row_count; i++) {
      const struct row *row = &compile->rows[i];
      trace_read(trace, profile, row->stack);
      for (uint32_t step = trace->first; step < trace->count; step++) {
         uint32_t *ordinal = index_at(functions, function_of(&trace->steps[step]), 0);
         struct holding *holding = FIND_OR_APPEND(functions, holdings, count, ordinal);
         *holding =
            (struct holding){holding->bytes + (holding->last_row == row ? 0 : row->bytes), row};
      }
   }
   return holdings;
}

/* The stack, cut back to its innermost function that holds most of `excess`, or 0. */
static uint32_t
cut_to_holder(struct call_trace *trace, const struct profile *profile, uint32_t stack,
              struct index *functions, const struct holding *holdings, uint64_t excess)
{
   trace_read(trace, profile, stack);
   for (uint32_t i = 0; i < trace->count; i++) {
      const struct step *step = &trace->steps[i];
      if (i && step->place == step->frame->places)
         stack = profile->stacks[stack].base;
      if (i >= trace->first &&
          holdings[*index_at(functions, function_of(step), 0) - 1].bytes * 100 >
             excess * CULPRIT_PERCENT)
         return stack;
   }
   return 0;
}

/* The stack to blame. A pass that builds with many helpers is the cause, and not the busiest of
 * those, so each row is cut back to what holds most of the peak, and the function that most bytes
 * are cut back to is taken. Sets the group's stack and `blamed_bytes`, if any holds that much. */
static void
find_culprit(struct finding_group *group, const struct profile *profile, uint64_t excess)
{
   const struct compile *compile = group->compile;
   struct call_trace *trace = trace_create(NULL);
   struct index *functions = index_create(trace);
   const struct holding *holdings = sum_by_function(functions, trace, profile, compile);
   struct index *holders = index_create(trace);
   struct excess_holder {
      uint64_t bytes, largest_row;
      uint32_t stack;
   } *all = NULL, best = {0};
   uint32_t count = 0;
   for (const struct row *row = compile->rows; holdings && row < compile->rows + compile->row_count;
        row++) {
      uint32_t stack = cut_to_holder(trace, profile, row->stack, functions, holdings, excess);
      if (!stack)
         continue;
      trace_read(trace, profile, stack);
      uint32_t *ordinal = index_at(holders, function_of(&trace->steps[trace->first]), 0);
      struct excess_holder *holder = FIND_OR_APPEND(trace, all, count, ordinal);
      holder->bytes += row->bytes;
      holder->stack = row->bytes > holder->largest_row ? stack : holder->stack;
      holder->largest_row = MAX(holder->largest_row, row->bytes);
      best = holder->bytes > best.bytes ? *holder : best;
   }
   if (best.stack) {
      trace_read(trace, profile, best.stack);
      group->stack = best.stack;
      group->blamed_bytes =
         holdings[*index_at(functions, function_of(&trace->steps[trace->first]), 0) - 1].bytes;
   }
   talloc_free(trace);
}

/* "nir_alu_instr 61%, nir_deref_instr 20%", or NULL. Sets `*largest`. */
static const char *
list_types(const void *context, const struct profile *profile, const struct compile *compile,
           uint32_t *largest)
{
   uint64_t *bytes = NEW_ARRAY(context, uint64_t, profile->type_count);
   for (uint32_t i = 0; i < compile->row_count; i++)
      bytes[compile->rows[i].type] += compile->rows[i].bytes;

   const char *list = NULL;
   for (unsigned named = 0; named < NAMED_TYPES; named++) {
      uint32_t most = 0;
      for (uint32_t type = 0; type < profile->type_count; type++)
         most = bytes[type] > bytes[most] ? type : most;
      if (!bytes[most])
         break;
      *largest = named ? *largest : most;
      list =
         words_join(context, list, ", ",
                    FORMAT(context, "%s %s", words_share(context, bytes[most], compile->peak_bytes),
                           profile->types[most].name));
      bytes[most] = 0;
   }
   talloc_free(bytes);
   return list;
}

static struct finding_group
describe(const void *context, const struct profile *profile, const struct compile *compile,
         struct usual usual)
{
   struct finding_group group = {
      .stack = compile->stack,
      .name = compile_identity(context, profile, compile),
      .count = 1,
      .bytes = compile->peak_bytes,
      .path = NEW_ARRAY(context, const char *, 2),
      .path_length = 2,
      .compile = compile,
   };
   find_culprit(&group, profile, compile->peak_bytes - MIN(usual.peak_bytes, compile->peak_bytes));
   const char *types = list_types(context, profile, compile, &group.type);
   group.path[0] = compile_phrase(context, profile, compile);
   group.path[1] =
      FORMAT(context, "%s%s, where the usual peak is %s%s%s",
             compile->finished ? "it keeps " : "it never finished",
             compile->finished ? words_size(context, compile->kept_bytes) : "",
             words_size(context, usual.peak_bytes), types ? "; " : "", types ? types : "");
   return group;
}

static uint64_t
least_that_matters(const struct profile *profile)
{
   return MIN(MAX(profile->peak_heap_bytes / 10, NEVER_UNDER_BYTES), ALWAYS_FROM_BYTES);
}

/* Without what it did once for all compiles. Until a profile shows how much that is, it could be
 * all that the compile keeps. */
static uint64_t
own_peak(const struct profile *profile, const struct compile *compile)
{
   const uint64_t once = profile->compile_sums.has_sites ? compile->once.peak_bytes : 0;
   const uint64_t doubtful =
      compile->finished && !profile->compile_sums.has_sites ? compile->kept_bytes : 0;
   return compile->peak_bytes - MIN(once + doubtful, compile->peak_bytes);
}

struct finding_group
blow_up_find_usual(const struct profile *profile)
{
   const struct compile **sorted = compiles_by_peak(NULL, profile);
   const uint64_t least = least_that_matters(profile);
   struct finding_group group = {0};

   /* The smallest that has rows, of the kind with the largest median, is nearest to the usual. */
   for (const struct compile **at = sorted; *at && (*at)->peak_bytes >= least; at++) {
      const struct usual usual =
         (*at)->row_count ? median_beside(sorted, *at, true) : (struct usual){0};
      if (usual.is_known && usual.peak_bytes >= least && (*at)->peak_bytes >= usual.peak_bytes &&
          (usual.peak_bytes > group.bytes || compiles_are_alike(*at, group.compile)))
         group = (struct finding_group){.bytes = usual.peak_bytes, .compile = *at};
   }
   if (group.compile)
      find_culprit(&group, profile, group.compile->peak_bytes);
   talloc_free(sorted);
   return group.blamed_bytes ? group : (struct finding_group){0};
}

struct finding
blow_up_judge(const void *context, const struct profile *profile)
{
   struct finding finding = {.rule = rule_traits(RULE_BLOW_UP)->name};
   if (profile->compile_count < 2) {
      if (profile_ledger(profile, "peak") && profile_saw_ir(profile))
         finding.reason =
            "it needs at least two compiles, which it knows from calls into GL or Vulkan";
      return finding;
   }

   const uint64_t least = least_that_matters(profile);
   const struct compile **sorted = compiles_by_peak(context, profile);
   for (const struct compile **at = sorted; *at && (*at)->peak_bytes >= least; at++) {
      const struct compile *compile = *at;
      if (own_peak(profile, compile) < least)
         continue;
      struct usual usual = median_beside(sorted, compile, true);
      if (!usual.is_known)
         usual = median_beside(sorted, compile, false);
      if (own_peak(profile, compile) / TIMES_USUAL < usual.peak_bytes)
         continue;
      *APPEND(context, finding.groups, finding.group_count) =
         describe(context, profile, compile, usual);
      finding.count++;
      finding.bytes = MAX(finding.bytes, compile->peak_bytes);
   }
   talloc_free(sorted);

   if (finding.count)
      finding.status = FINDING_FOUND;
   else if (profile->incomplete && !profile->ledger_is_final)
      finding.reason = "the profile does not have every compile of the run";
   else
      finding.status = FINDING_CLEAN;
   return finding;
}
