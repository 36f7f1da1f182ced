#include "reader/model/compiles.h"

#include <string.h>

#include "reader/model/blame.h"
#include "reader/model/index.h"

const struct snapshot *
compiles_snapshot(const void *context, const struct profile *profile, const struct compile *only)
{
   struct snapshot *snapshot = NEW(context, struct snapshot);
   *snapshot = (struct snapshot){.reason = "compile",
                                 .from_ledger = true,
                                 .of_compiles = true,
                                 .compile = only,
                                 .has_rows = true};
   for (uint32_t i = 0; i < profile->compile_count; i++) {
      const struct compile *compile = &profile->compiles[i];
      for (uint32_t j = 0; (!only || compile == only) && j < compile->row_count; j++) {
         struct row *row = APPEND(snapshot, snapshot->rows, snapshot->row_count);
         *row = compile->rows[j];
         row->compile = i + 1;
         snapshot->heap_bytes += row->bytes;
         snapshot->blocks += row->count;
      }
   }
   return snapshot;
}

const struct snapshot *
compiles_sum(const void *context, const struct row_list *rows)
{
   struct snapshot *snapshot = NEW(context, struct snapshot);
   *snapshot = (struct snapshot){.reason = "compiles",
                                 .from_ledger = true,
                                 .of_compiles = true,
                                 .has_rows = true,
                                 .rows = rows->items,
                                 .row_count = rows->count};
   for (uint32_t i = 0; i < rows->count; i++)
      snapshot->heap_bytes += rows->items[i].bytes;
   return snapshot;
}

uint64_t
compile_figure(const struct compile *compile, enum compile_figure figure)
{
   return figure == FIGURE_PEAK   ? compile->peak_bytes
          : figure == FIGURE_KEPT ? compile->kept_bytes
                                  : compile->allocations;
}

bool
compiles_are_alike(const struct compile *a, const struct compile *b)
{
   return a->call == b->call && a->is_job == b->is_job;
}

uint32_t
compiles_looked_at(const struct profile *profile)
{
   uint32_t count = 0;
   for (uint32_t i = 0; i < profile->compile_count; i++)
      count += profile->compiles[i].looked_at_bytes != 0;
   return count;
}

/* What is abandoned at the peak was needed before, and that moment may then be the highest. */
uint64_t
compile_avoidable_bytes(const struct compile *compile)
{
   return MIN(compile->abandoned_bytes,
              compile->peak_bytes - MIN(compile->needed_bytes, compile->peak_bytes));
}

static int
order_ascending(const void *left, const void *right)
{
   return DESCENDING(*(const uint64_t *)right, *(const uint64_t *)left);
}

struct spread
spread_of(uint64_t *values, uint32_t count)
{
   SORT(values, count, order_ascending);
   return count ? (struct spread){values[0], values[count / 2], values[count - 1]}
                : (struct spread){0};
}

static int
order_by_peak(const void *left, const void *right)
{
   const struct compile *a = *(const struct compile *const *)left;
   const struct compile *b = *(const struct compile *const *)right;
   return a->peak_bytes != b->peak_bytes ? DESCENDING(a->peak_bytes, b->peak_bytes)
                                         : DESCENDING(b, a);
}

const struct compile **
compiles_by_peak(const void *context, const struct profile *profile)
{
   const struct compile **sorted =
      NEW_ARRAY(context, const struct compile *, profile->compile_count + 1);
   for (uint32_t i = 0; i < profile->compile_count; i++)
      sorted[i] = &profile->compiles[i];
   SORT(sorted, profile->compile_count, order_by_peak);
   return sorted;
}

/* Equal calls then queue different numbers of jobs. */
static bool
shares_shaders(const struct profile *profile)
{
   struct index *ordinals = index_create(NULL), *first_of_kind = index_create(ordinals);
   struct compile_subject {
      const struct compile *compile;
      uint64_t calls, jobs;
   } *subjects = NULL;
   uint32_t count = 0;
   for (const struct compile *compile = profile->compiles;
        compile < profile->compiles + profile->compile_count; compile++) {
      const uint64_t sources =
         index_hash_bytes((const char *)compile->source_hashes,
                          compile->source_count * sizeof(*compile->source_hashes));
      uint32_t *ordinal = index_at(ordinals, (uintptr_t)compile->call, sources);
      struct compile_subject *subject = FIND_OR_APPEND(ordinals, subjects, count, ordinal);
      subject->compile = compile;
      ++*(compile->is_job ? &subject->jobs : &subject->calls);
   }

   bool differs = false;
   for (uint32_t i = 0; i < count; i++) {
      const struct compile *compile = subjects[i].compile;
      uint32_t *first = index_at(first_of_kind, (uintptr_t)compile->call, compile->source_count);
      *first = *first ? *first : i + 1;
      differs |= subjects[i].jobs * subjects[*first - 1].calls !=
                 subjects[*first - 1].jobs * subjects[i].calls;
   }
   talloc_free(ordinals);
   return differs;
}

/* Whether a hundredth of what compiles keep is a third library's. */
static bool
keeps_library_state(const struct profile *profile)
{
   const struct row_list *rows = &profile->compile_sums.sites[FIGURE_KEPT];
   struct blame *blame = blame_create(NULL, profile);
   struct call_trace *trace = trace_create(blame);
   uint64_t bytes = 0, of_libraries = 0;
   for (const struct row *row = rows->items; row < rows->items + rows->count; row++) {
      trace_read(trace, profile, row->stack);
      const struct step *step = blame_step(blame, trace);
      bytes += row->bytes;
      of_libraries += step && blame->parties[step->frame->module] == PARTY_LIBRARY ? row->bytes : 0;
   }
   talloc_free(blame);
   return of_libraries > bytes / 100;
}

bool
compiles_depend_on_order(const struct profile *profile)
{
   return shares_shaders(profile) || keeps_library_state(profile);
}

void
compiles_borrow_labels(struct profile *profile)
{
   struct index *units = index_create(profile);
   for (uint32_t i = 1; i < profile->unit_count; i++) {
      const struct unit *unit = &profile->units[i];
      if (unit->parent.label)
         *index_at(units, (uintptr_t)unit->source_hash, (uint64_t)unit->parent.name) = i;
   }
   for (uint32_t i = 0; i < profile->compile_count; i++) {
      struct compile *compile = &profile->compiles[i];
      for (uint32_t j = 0; !compile->label && compile->noun && j < compile->source_count; j++) {
         uint32_t id = *index_at(units, (uintptr_t)compile->source_hashes[j], compile->name);
         if (id && !strcmp(profile->units[id].parent.kind, compile->noun))
            compile->label = profile->units[id].parent.label;
      }
   }
   talloc_free(units);
}

void
compiles_find_job_phases(struct profile *profile)
{
   const char *several = profile_text(profile, "several calls");
   const char **calls = profile->job_phases =
      NEW_ARRAY(profile, const char *, profile->thread_count);
   bool *makes_calls = NEW_ARRAY(profile, bool, profile->thread_count);
   for (uint32_t i = 0; i < profile->compile_count; i++) {
      const struct compile *compile = &profile->compiles[i];
      const char **call = &calls[compile->thread];
      *call = !*call || *call == compile->call ? compile->call : several;
      makes_calls[compile->thread] |= !compile->is_job;
   }
   for (uint32_t i = 0; i < profile->thread_count; i++)
      calls[i] = i && calls[i] && !makes_calls[i]
                    ? profile_text(profile, FORMAT(makes_calls, "jobs of %s", calls[i]))
                    : NULL;
   talloc_free(makes_calls);
}
