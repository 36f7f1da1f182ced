#include "reader/verdict/report.h"

#include <string.h>

#include "reader/model/choice.h"
#include "reader/model/focus.h"
#include "reader/model/memory.h"
#include "reader/model/words.h"
#include "reader/verdict/compile_diff.h"
#include "reader/verdict/verdict.h"

const char *const report_key_names[KEY_COUNT] = {"type",   "site",   "owner",   "shader", "pass",
                                                 "region", "thread", "compile", "holder"};

static int
order_types(const void *left, const void *right)
{
   const struct type_sum *a = left, *b = right;
   int order = DESCENDING(a->total_bytes, b->total_bytes);
   return order ? order : strcmp(a->type->name, b->type->name);
}

static void
add_to_sum(struct type_sum *sum, const struct row *row)
{
   sum->count += row->count;
   sum->bytes += row->bytes;
   sum->abandoned_bytes += row->abandoned_bytes;
   sum->name_bytes += row->name_bytes;
   sum->total_bytes += row->bytes + row->name_bytes;
}

static struct type_sum *
sum_types(struct report *report, const struct row *rows, uint32_t row_count, uint32_t *count)
{
   const struct profile *profile = report->profile;
   struct type_sum *sums = NEW_ARRAY(report, struct type_sum, profile->type_count);
   for (uint32_t i = 0; i < row_count; i++)
      add_to_sum(&sums[rows[i].type], &rows[i]);

   *count = 0;
   for (uint32_t type = 0; type < profile->type_count; type++) {
      sums[type].type = &profile->types[type];
      if (type == 0 || sums[type].total_bytes || sums[type].count)
         sums[(*count)++] = sums[type];
   }
   SORT(sums, *count, order_types);
   return sums;
}

static void
select_rows(struct report *report, const struct snapshot *snapshot)
{
   /* Of a Massif snapshot without a tree, only the size is known. */
   struct row whole = {.bytes = snapshot->heap_bytes};
   const struct row *rows = snapshot->has_rows ? snapshot->rows : &whole;
   uint32_t count = snapshot->has_rows ? snapshot->row_count : 1;

   report->snapshot = snapshot;
   report->rows = NEW_ARRAY(report, struct row, count);
   report->row_count = 0;
   report->bytes = 0;
   for (uint32_t i = 0; i < count; i++) {
      if (!focus_includes(report->focus, rows[i].stack, rows[i].type))
         continue;
      report->rows[report->row_count++] = rows[i];
      report->bytes += rows[i].bytes + rows[i].name_bytes;
   }
   report->types = sum_types(report, report->rows, report->row_count, &report->type_count);
   report->all_types = sum_types(report, rows, count, &report->all_type_count);
}

static void
sum_variables(struct report *report)
{
   const struct profile *profile = report->profile;
   for (size_t ir = 0; report->census->has_rows && !report->census->from_ledger && ir < IR_COUNT;
        ir++)
      report->variables[ir].type = profile_find_type(profile, ir_kinds[ir].variable_type);

   for (uint32_t i = 0; i < report->census->row_count; i++) {
      const struct row *row = &report->census->rows[i];
      bool in_library = !strcmp(profile->owners[row->owner], BUILTIN_LIBRARY_OWNER);
      report->library_bytes += in_library ? row->bytes + row->name_bytes : 0;
      for (size_t ir = 0; ir < IR_COUNT; ir++) {
         if (report->variables[ir].type == &profile->types[row->type])
            add_to_sum(in_library ? &report->library_variables : &report->variables[ir], row);
      }
   }
}

struct report *
report_create(const void *context, const struct profile *profile, const struct snapshot *snapshot,
              const struct report_options *options, char **error)
{
   struct report *report = NEW(context, struct report);
   report->profile = profile;
   report->options = options;
   if (options->focus || options->ignore) {
      report->focus = focus_create(context, profile, options->focus, options->ignore, error);
      if (!report->focus)
         return NULL;
   }
   report->has_totals = profile->total_count && !focus_has_type(report->focus) &&
                        snapshot->metric == METRIC_LIVE && !snapshot->of_compiles;
   select_rows(report, snapshot);
   report->census = choose_census(profile, snapshot);
   sum_variables(report);
   report->blame = blame_create(report, profile);
   verdicts_decide(report);
   return report;
}

struct report *
report_at(const void *context, const struct report *report, const struct snapshot *snapshot)
{
   struct report *other = NEW(context, struct report);
   *other = *report;
   other->base = NULL;
   other->compiles = NULL;
   select_rows(other, snapshot);
   return other;
}

bool
report_is_since(const struct report *report)
{
   return report->base && report->base->profile == report->profile;
}

bool
report_has_abandoned(const struct report *report)
{
   return report->snapshot->compile && report->snapshot->compile->looked_at_bytes && !report->base;
}

bool
report_folds(const struct report *report, uint64_t bytes)
{
   return report->options->threshold_given &&
          (double)bytes * 100 < report->options->threshold * (double)report->bytes;
}

const char *
report_amount(const void *context, const struct report *report, uint64_t amount)
{
   return (report->snapshot->counts_blocks ? words_number : words_size)(context, amount);
}

char *
report_compare(struct report *report, const struct report *base)
{
   const struct profile *after = report->profile, *before = base->profile;
   report->base = base;
   if (strcmp(after->scope, before->scope) != 0)
      return FORMAT(report,
                    "cannot compare %s, of scope '%s', with %s, of scope '%s': they count "
                    "different memory",
                    before->path, before->scope, after->path, after->scope);
   if (report->snapshot->counts_blocks != base->snapshot->counts_blocks)
      return FORMAT(report, "cannot compare a number of blocks with a number of bytes");
   if (before != after && before->compile_count && after->compile_count)
      report->compiles = compile_diff_create(report, before, after, report->options->threshold);
   return NULL;
}
