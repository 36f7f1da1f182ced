/* The types that explain a change in the compiles. */
#include <stdlib.h>

#include "reader/model/index.h"
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/views/causes.h"
#include "reader/views/views.h"

#define NAMED_TYPES 3
#define NAMED_PERCENT 10 /* of the largest change, for a type to get a sentence */

/* A talloc context. */
struct pooled_mixes {
   struct index *line_ids, *share_ids;
   uint64_t (*lines)[2]; /* the bytes from each line that allocates, on each side */
   struct share {
      uint32_t line;
      const char *type;
      uint64_t bytes; /* of both sides */
   } * shares;
   uint32_t line_count, share_count;
};

static uint32_t
line_of(struct pooled_mixes *mixes, struct index *steps, const struct profile *profile,
        const struct call_trace *trace)
{
   const struct step *step = trace->count ? &trace->steps[trace->first] : &(struct step){0};
   uint32_t *known = index_at(steps, (uintptr_t)step->frame, (uintptr_t)step->place);
   if (!*known) {
      const char *name = step->frame ? step_label(mixes, profile, step) : "";
      uint32_t *ordinal = index_at_text(mixes->line_ids, name, step->place ? step->place->line : 0);
      (void)FIND_OR_APPEND(mixes, mixes->lines, mixes->line_count, ordinal);
      *known = *ordinal;
   }
   return *known - 1;
}

static void
pool_side(struct pooled_mixes *mixes, const struct report *sums, unsigned side)
{
   const struct profile *profile = sums->profile;
   struct call_trace *trace = trace_create(mixes);
   struct index *steps = index_create(trace);
   const char **names = NEW_ARRAY(trace, const char *, profile->type_count);
   for (const struct row *row = sums->rows; row < sums->rows + sums->row_count; row++) {
      const struct type *type = &profile->types[row->type];
      if (!names[row->type])
         names[row->type] = type_label(talloc_parent(mixes), type->name, type->inferred);
      trace_read(trace, profile, row->stack);
      const uint32_t line = line_of(mixes, steps, profile, trace);
      uint32_t *ordinal = index_at_text(mixes->share_ids, names[row->type], line);
      struct share *share = FIND_OR_APPEND(mixes, mixes->shares, mixes->share_count, ordinal);
      *share = (struct share){line, names[row->type], share->bytes + row->bytes};
      mixes->lines[line][side] += row->bytes;
   }
   talloc_free(trace);
}

/* Each run learns from its own samples which types a line's blocks hold, and two runs differ by
 * more than a small patch does. So both sides divide a line's bytes as the two runs do together,
 * and a type changes only where the bytes of its lines do. */
void
causes_add_learned_types(struct causes *types, enum compile_figure figure,
                         const struct report *const sums[2])
{
   struct pooled_mixes *mixes = NEW(types, struct pooled_mixes);
   mixes->line_ids = index_create(mixes);
   mixes->share_ids = index_create(mixes);
   for (unsigned side = BEFORE; side <= AFTER; side++)
      pool_side(mixes, sums[side], side);

   for (const struct share *share = mixes->shares; share < mixes->shares + mixes->share_count;
        share++) {
      const uint64_t *line = mixes->lines[share->line];
      const double part = (double)share->bytes / (double)MAX(line[BEFORE] + line[AFTER], 1);
      struct cause *type = cause_named(types, share->type);
      for (unsigned side = BEFORE; side <= AFTER; side++)
         type->figures[figure][side] += (uint64_t)(part * (double)line[side] + 0.5);
   }
   talloc_free(mixes);
}

void
causes_add_counted_types(struct causes *types, const struct report *report)
{
   for (unsigned side = BEFORE; side <= AFTER; side++) {
      const struct profile *profile = side == AFTER ? report->profile : report->base->profile;
      const struct row_list *rows = &profile->compile_sums.kept_types;
      for (const struct row *row = rows->items; row < rows->items + rows->count; row++) {
         struct cause *type = cause_named(types, profile->types[row->type].name);
         type->figures[FIGURE_KEPT][side] += row->bytes;
         type->is_overhead = profile->types[row->type].kind == TYPE_OVERHEAD;
         type->objects[side] += profile->types[row->type].kind == TYPE_OBJECT ? row->count : 0;
      }
   }
}

static double
size_of_each(const struct cause *type, unsigned side)
{
   return (double)type->figures[FIGURE_KEPT][side] / (double)type->objects[side];
}

void
causes_put_split(json_t *pair, const struct cause *type)
{
   if (!type->objects[BEFORE] && !type->objects[AFTER])
      return;
   const int64_t change = change_of(type->figures[FIGURE_KEPT]);
   const int64_t by_count =
      type->objects[BEFORE] && type->objects[AFTER]
         ? (int64_t)((double)change_of(type->objects) * size_of_each(type, BEFORE))
         : change;
   put_pair(pair, "count", type->objects[BEFORE], type->objects[AFTER]);
   put_number(pair, "by_count", by_count);
   put_number(pair, "by_size", change - by_count);
}

/* "the same 93,425, each 16 bytes larger" or "120 more than 4,000, of the same size" */
static const char *
split_phrase(const void *context, const struct cause *type)
{
   const uint64_t *objects = type->objects;
   if (!objects[BEFORE] || !objects[AFTER])
      return FORMAT(context, "%s, where there were %s", words_number(context, objects[AFTER]),
                    words_number(context, objects[BEFORE]));
   const int64_t more = change_of(objects);
   const char *count =
      more ? FORMAT(context, "%s %s than %s", words_number(context, llabs(more)),
                    more > 0 ? "more" : "fewer", words_number(context, objects[BEFORE]))
           : FORMAT(context, "the same %s", words_number(context, objects[AFTER]));
   const double larger = size_of_each(type, AFTER) - size_of_each(type, BEFORE);
   const uint64_t size = (uint64_t)((larger < 0 ? -larger : larger) + 0.5);
   if (!size)
      return FORMAT(context, "%s, of %sthe same size", count, larger != 0 ? "nearly " : "");
   const bool is_even =
      !more && change_of(type->figures[FIGURE_KEPT]) % (int64_t)objects[AFTER] == 0;
   return FORMAT(context, "%s, %s %s %s", count, is_even ? "each" : "on average",
                 words_count(context, size, "byte"), larger > 0 ? "larger" : "smaller");
}

static int64_t
kept_change(const struct cause *type)
{
   return type->is_overhead ? 0 : llabs(change_of(type->figures[FIGURE_KEPT]));
}

static int
order_by_kept(const void *left, const void *right)
{
   return DESCENDING(kept_change(left), kept_change(right));
}

void
causes_say_counted_types(struct document *document, const struct causes *types)
{
   struct cause *sorted = NEW_ARRAY(document, struct cause, types->count);
   for (uint32_t i = 0; i < types->count; i++)
      sorted[i] = types->items[i];
   SORT(sorted, types->count, order_by_kept);
   for (const struct cause *type = sorted; type < sorted + MIN(types->count, NAMED_TYPES); type++) {
      if (kept_change(type) * 100 > kept_change(sorted) * NAMED_PERCENT &&
          (type->objects[BEFORE] || type->objects[AFTER]))
         document_say(document, STYLE_BOLD, "Kept %s: %s.", type->name,
                      split_phrase(document, type));
   }
   talloc_free(sorted);
}

bool
causes_are_resized(const struct causes *types)
{
   int64_t balance = 0;
   for (const struct cause *type = types->items; type < types->items + types->count; type++)
      balance +=
         type->objects[AFTER] && !change_of(type->objects) ? kept_change(type) : -kept_change(type);
   return balance > 0;
}
