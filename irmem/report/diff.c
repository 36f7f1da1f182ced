#include "report/diff.h"

#include <string.h>

#include "model/index.h"
#include "model/memory.h"
#include "report/names.h"
#include "report/usage.h"
#include "report/verdict.h"

struct differ {
   const void *context;
   struct changes changes;
   struct index *by_name;
   unsigned side;
};

static struct change *
add(struct differ *differ, const char *name, uint64_t bytes, uint64_t count)
{
   uint32_t *end = index_at_text(differ->by_name, name, 0);
   if (!*end) {
      APPEND(differ->context, differ->changes.items, differ->changes.count)->name = name;
      *end = differ->changes.count;
   }
   struct change *change = &differ->changes.items[*end - 1];
   change->bytes[differ->side] += bytes;
   change->count[differ->side] += count;
   return change;
}

static void
add_types(struct differ *differ, const struct report *report)
{
   for (uint32_t i = 0; i < report->type_count; i++) {
      const struct type_sum *sum = &report->types[i];
      add(differ, type_label(differ->context, sum->type), sum->total_bytes, sum->count);
   }
}

static void
add_sites(struct differ *differ, const struct report *report)
{
   struct usages functions = usage_by_function(differ->context, report);
   for (uint32_t i = 0; i < functions.count; i++) {
      const struct usage *usage = &functions.items[i];
      add(differ, name_shorten(differ->context, usage->name), usage->bytes, usage->count);
   }
}

static void
add_shaders(struct differ *differ, const struct report *report)
{
   for (uint32_t i = 1; i < report->profile->shader_count; i++) {
      const struct shader *shader = &report->profile->shaders[i];
      add(differ, shader_identity(differ->context, shader), shader->bytes, 1);
   }
}

static void
add_pass(struct differ *differ, const struct usage *usage)
{
   /* A region may have the name of a function that it covers. */
   const char *name =
      usage->region ? FORMAT(differ->context, "region %s", usage->name) : usage->name;
   uint64_t *peak = &add(differ, name, usage->bytes, usage->allocations)->peak_bytes[differ->side];
   *peak = MAX(*peak, usage->peak_bytes);
}

static void
add_passes(struct differ *differ, const struct report *report)
{
   struct usages lists[] = {usage_by_phase(differ->context, report),
                            usage_by_pass(differ->context, report),
                            usage_by_region(differ->context, report)};
   for (size_t list = 0; list < ARRAY_SIZE(lists); list++) {
      for (uint32_t i = 0; i < lists[list].count; i++)
         add_pass(differ, &lists[list].items[i]);
   }
}

static void
add_findings(struct differ *differ, const struct report *report)
{
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      struct change *change =
         add(differ, verdict->rule.name, verdict_bytes(verdict), verdict_count(verdict));
      change->unchecked[differ->side] = verdict->status == FINDING_UNCHECKED;
   }
}

static uint64_t
size_of_change(const uint64_t pair[2])
{
   return MAX(pair[BEFORE], pair[AFTER]) - MIN(pair[BEFORE], pair[AFTER]);
}

static int
order_changes(const void *left, const void *right)
{
   const struct change *a = left, *b = right;
   int order = DESCENDING(size_of_change(a->bytes) + size_of_change(a->peak_bytes),
                          size_of_change(b->bytes) + size_of_change(b->peak_bytes));
   if (!order)
      order = DESCENDING(size_of_change(a->count), size_of_change(b->count));
   if (!order)
      order = DESCENDING(a->bytes[AFTER], b->bytes[AFTER]);
   return order ? order : strcmp(a->name, b->name);
}

struct changes
diff_changes(const void *context, const struct report *report, enum diff_kind kind)
{
   static void (*const adders[])(struct differ *, const struct report *) = {
      add_types, add_sites, add_shaders, add_passes, add_findings};
   struct differ differ = {.context = context, .by_name = index_create(context), .side = BEFORE};
   adders[kind](&differ, report->base);
   differ.side = AFTER;
   adders[kind](&differ, report);
   talloc_free(differ.by_name);

   struct changes changes = {differ.changes.items, 0};
   for (uint32_t i = 0; i < differ.changes.count; i++) {
      const struct change *change = &differ.changes.items[i];
      if (kind == DIFF_FINDING || size_of_change(change->bytes) || size_of_change(change->count) ||
          size_of_change(change->peak_bytes))
         changes.items[changes.count++] = *change;
   }
   SORT(changes.items, changes.count, order_changes);
   return changes;
}

bool
diff_has_counts(const struct report *report)
{
   return report->profile->format == PROFILE_IRMEM &&
          report->base->profile->format == PROFILE_IRMEM;
}

char *
diff_refusal(const void *context, const struct report *report, const struct report *base)
{
   const struct profile *after = report->profile, *before = base->profile;
   if (strcmp(after->scope, before->scope) != 0)
      return FORMAT(context,
                    "cannot compare %s, of scope '%s', with %s, of scope '%s': they count "
                    "different memory",
                    before->path, before->scope, after->path, after->scope);
   if (report->snapshot->counts_blocks != base->snapshot->counts_blocks)
      return FORMAT(context, "cannot compare a number of blocks with a number of bytes");
   return NULL;
}
