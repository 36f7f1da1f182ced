#include "reader/model/choice.h"

#include <inttypes.h>
#include <string.h>

#include "reader/model/words.h"

static const struct snapshot no_snapshot;

static const char *
list_snapshots(const void *context, const struct profile *profile)
{
   uint64_t first = UINT64_MAX, last = 0;
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      first = MIN(first, profile->snapshots[i].index);
      last = MAX(last, profile->snapshots[i].index);
   }
   const char *list = FORMAT(context, "%" PRIu64 " to %" PRIu64, first, last);
   static const char *const names[] = {"largest", "exit", "peak", "last"};
   for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
      if (profile_find_snapshot(profile, names[i]))
         list = words_join(context, list, ", ", names[i]);
   }
   for (uint32_t i = 0, listed = 0; i < profile->snapshot_count && listed < 10; i++) {
      const struct snapshot *snapshot = &profile->snapshots[i];
      if (snapshot->label && profile_find_snapshot(profile, snapshot->label) == snapshot) {
         list = FORMAT(context, "%s, '%s'", list, snapshot->label);
         listed++;
      }
   }
   return list;
}

const struct snapshot *
choose_largest(const struct profile *profile)
{
   if (!profile->snapshot_count)
      return &no_snapshot;
   if (profile->file_count > 1)
      return profile->snapshots;
   const struct snapshot *largest = profile_find_snapshot(profile, "largest");
   if (!largest)
      largest = profile_ledger(profile, "peak");
   return largest ? largest : profile->snapshots;
}

const struct snapshot *
choose_default(const struct profile *profile)
{
   const struct snapshot *largest = choose_largest(profile);
   const struct snapshot *peak = profile_ledger(profile, "peak");
   return peak && largest->heap_bytes < peak->heap_bytes / 2 ? peak : largest;
}

const struct snapshot *
choose_after(const struct profile *profile, const struct snapshot *since)
{
   const struct snapshot *largest = NULL;
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      const struct snapshot *snapshot = &profile->snapshots[i];
      if (snapshot > since && snapshot->has_rows &&
          (!largest || snapshot->heap_bytes > largest->heap_bytes))
         largest = snapshot;
   }
   return largest ? largest : since;
}

const struct snapshot *
choose_named(const void *context, const struct profile *profile, const char *name, char **error)
{
   if (!profile->snapshot_count || !strcmp(name, "largest"))
      return choose_largest(profile);
   const struct snapshot *snapshot = profile_find_snapshot(profile, name);
   if (snapshot)
      return snapshot;

   bool needs_ledger =
      profile->format == PROFILE_IRMEM && (!strcmp(name, "peak") || !strcmp(name, "last"));
   *error = FORMAT(context, "%s: no snapshot '%s'%s; there are %s%s", profile->path, name,
                   needs_ledger ? ", since the profile lacks the ledger: record it again with this "
                                  "release of irmem"
                                : "",
                   list_snapshots(context, profile),
                   profile->incomplete ? " (the profile is incomplete)" : "");
   return NULL;
}

const struct snapshot *
choose_census(const struct profile *profile, const struct snapshot *snapshot)
{
   if (!snapshot->from_ledger && snapshot->metric == METRIC_LIVE)
      return snapshot;
   /* A sum's first snapshot has the findings of its parts' censuses, whatever its rows are from. */
   const struct snapshot *largest = choose_largest(profile);
   return largest->from_ledger && profile->file_count == 1 ? &no_snapshot : largest;
}
