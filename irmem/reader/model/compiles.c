#include "reader/model/compiles.h"

#include <string.h>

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
