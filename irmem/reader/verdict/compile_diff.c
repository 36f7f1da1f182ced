#include "reader/verdict/compile_diff.h"

#include <stdlib.h>

#include "reader/model/compiles.h"
#include "reader/model/index.h"

/* Sums within one part in this many are level. Those of one build differ by far less. */
#define LEVEL_PARTS 2000

enum {
   BEFORE,
   AFTER
};

struct ranked_compile {
   uint32_t identity; /* the same for the same call and sources, on either side */
   uint64_t value;
   const struct compile *compile;
};

struct side {
   struct ranked_compile *entries;
   uint32_t count;
};

struct identities {
   struct index *texts, *chains;
   uint32_t text_count;
};

static uint32_t
chain_text(struct identities *identities, uint32_t chain, const char *text)
{
   uint32_t *id = index_at_text(identities->texts, text, 0);
   if (!*id)
      *id = ++identities->text_count;
   return index_pair(identities->chains, chain, *id);
}

static struct side
list_side(struct identities *identities, const struct profile *profile)
{
   struct side side = {NEW_ARRAY(identities, struct ranked_compile, profile->compile_count), 0};
   for (uint32_t i = 0; i < profile->compile_count; i++) {
      const struct compile *compile = &profile->compiles[i];
      uint32_t identity = chain_text(identities, compile->is_job ? UINT32_MAX : 0, compile->call);
      for (uint32_t j = 0; j < compile->source_count; j++)
         identity = chain_text(identities, identity, compile->source_hashes[j]);
      if (compile->finished)
         side.entries[side.count++] = (struct ranked_compile){identity, 0, compile};
   }
   return side;
}

/* The application's next call from `at` on, or the end. */
static uint32_t
next_call(const struct side *side, uint32_t at)
{
   while (at < side->count && side->entries[at].compile->is_job)
      at++;
   return at;
}

static bool
are_in_same_order(const struct side *before, const struct side *after)
{
   const uint32_t first_before = next_call(before, 0), first_after = next_call(after, 0);
   uint32_t i = first_before, j = first_after;
   for (; i < before->count && j < after->count;
        i = next_call(before, i + 1), j = next_call(after, j + 1)) {
      if (before->entries[i].identity != after->entries[j].identity ||
          before->entries[i].compile->thread != before->entries[first_before].compile->thread ||
          after->entries[j].compile->thread != after->entries[first_after].compile->thread)
         return false;
   }
   return i == before->count && j == after->count;
}

static uint32_t
count_threads(const struct profile *profile)
{
   bool *compiles = NEW_ARRAY(NULL, bool, profile->thread_count);
   uint32_t count = 0;
   for (const struct compile *compile = profile->compiles;
        compile < profile->compiles + profile->compile_count; compile++) {
      count += !compiles[compile->thread];
      compiles[compile->thread] = true;
   }
   talloc_free(compiles);
   return count;
}

static int
order_entries(const void *left, const void *right)
{
   const struct ranked_compile *a = left, *b = right;
   int order = DESCENDING(b->identity, a->identity);
   if (!order)
      order = DESCENDING(b->value, a->value);
   return order ? order : DESCENDING(b->compile, a->compile);
}

static void
sort_by(struct side *side, enum compile_figure figure)
{
   for (uint32_t i = 0; i < side->count; i++)
      side->entries[i].value = compile_figure(side->entries[i].compile, figure);
   SORT(side->entries, side->count, order_entries);
}

static uint32_t
end_of_identity(const struct side *side, uint32_t at, uint32_t identity)
{
   while (at < side->count && side->entries[at].identity == identity)
      at++;
   return at;
}

static int64_t
distance(const struct ranked_compile *a, const struct ranked_compile *b)
{
   return llabs((int64_t)(a->value - b->value));
}

/* Leaves both sides with the same identities. Where one has a compile more often than the other,
 * those stay whose peaks are nearest to the other's. */
static void
drop_unshared(struct compile_diff *diff, struct side sides[2])
{
   struct compile_list *lists[] = {&diff->lost, &diff->gained};
   uint32_t at[2] = {0};
   while (at[BEFORE] < sides[BEFORE].count || at[AFTER] < sides[AFTER].count) {
      uint32_t identity = UINT32_MAX, ends[2];
      for (unsigned i = BEFORE; i <= AFTER; i++)
         identity =
            at[i] < sides[i].count ? MIN(identity, sides[i].entries[at[i]].identity) : identity;
      for (unsigned i = BEFORE; i <= AFTER; i++)
         ends[i] = end_of_identity(&sides[i], at[i], identity);

      while (at[BEFORE] < ends[BEFORE] || at[AFTER] < ends[AFTER]) {
         const bool more = ends[AFTER] - at[AFTER] > ends[BEFORE] - at[BEFORE], fewer = !more;
         const struct ranked_compile *own = &sides[more].entries[at[more]];
         const struct ranked_compile *other = &sides[fewer].entries[at[fewer]];
         const bool has_spare = ends[more] - at[more] > ends[fewer] - at[fewer];
         if (at[fewer] == ends[fewer] ||
             (has_spare && distance(own + 1, other) < distance(own, other))) {
            *APPEND(diff, lists[more]->items, lists[more]->count) = own->compile;
         } else {
            sides[more].entries[diff->count] = *own;
            sides[fewer].entries[diff->count++] = *other;
            at[fewer]++;
         }
         at[more]++;
      }
   }
   sides[BEFORE].count = sides[AFTER].count = diff->count;
}

static int
order_pairs(const void *left, const void *right)
{
   const struct compile_pair *a = left, *b = right;
   int order = DESCENDING(llabs(a->change), llabs(b->change));
   return order ? order : DESCENDING(b->after, a->after);
}

/* Work counts as moved only as far as the compiles do keep more, or less: a patch can shift bytes
 * to rare code and move nothing. */
static void
note_moved_work(struct compile_pair *pairs, uint32_t count)
{
   int64_t once = 0, kept = 0;
   for (const struct compile_pair *pair = pairs; pair < pairs + count; pair++) {
      once += (int64_t)(pair->after->once.kept_bytes - pair->before->once.kept_bytes);
      kept += (int64_t)(pair->after->kept_bytes - pair->before->kept_bytes);
   }
   for (uint32_t i = 0; i < count; i++)
      pairs[i].moved_work = once > 0 ? MIN(once, MAX(kept, 0)) : MAX(once, MIN(kept, 0));
}

static void
pair_by(struct compile_diff *diff, struct side sides[2], enum compile_figure id)
{
   struct figure_diff *figure = &diff->figures[id];
   sort_by(&sides[BEFORE], id);
   sort_by(&sides[AFTER], id);
   figure->pairs = NEW_ARRAY(diff, struct compile_pair, diff->count);
   for (uint32_t i = 0; i < diff->count; i++) {
      const struct ranked_compile *before = &sides[BEFORE].entries[i],
                                  *after = &sides[AFTER].entries[i];
      figure->pairs[i] = (struct compile_pair){
         before->compile, after->compile, (int64_t)(after->value - before->value), EFFECT_NONE, 0};
      figure->before += before->value;
      figure->after += after->value;
   }
   /* Such work can swap the ranks of a call's jobs, so those go together. */
   for (uint32_t i = 0, end; i < diff->count; i = end) {
      const struct ranked_compile *entry = &sides[AFTER].entries[i];
      end = entry->compile->is_job ? end_of_identity(&sides[AFTER], i, entry->identity) : i + 1;
      note_moved_work(figure->pairs + i, end - i);
   }
   SORT(figure->pairs, diff->count, order_pairs);
}

struct compile_diff *
compile_diff_create(const void *context, const struct profile *before, const struct profile *after,
                    double noise_percent)
{
   struct compile_diff *diff = NEW(context, struct compile_diff);
   struct identities *identities = NEW(diff, struct identities);
   *identities = (struct identities){index_create(identities), index_create(identities), 0};
   struct side sides[2];
   sides[BEFORE] = list_side(identities, before);
   sides[AFTER] = list_side(identities, after);
   diff->has_other_threads =
      count_threads(before) != count_threads(after) || before->file_count != after->file_count;
   diff->depends_on_order = compiles_depend_on_order(before) || compiles_depend_on_order(after);
   diff->is_in_same_order = are_in_same_order(&sides[BEFORE], &sides[AFTER]);

   sort_by(&sides[BEFORE], FIGURE_PEAK);
   sort_by(&sides[AFTER], FIGURE_PEAK);
   drop_unshared(diff, sides);
   for (enum compile_figure figure = 0; figure < FIGURE_COUNT; figure++) {
      pair_by(diff, sides, figure);
      compile_diff_judge(diff, figure, noise_percent);
   }
   talloc_free(identities);
   return diff;
}

bool
compile_sums_improved(const uint64_t before[BYTE_FIGURES], const uint64_t after[BYTE_FIGURES])
{
   bool gains = false;
   for (enum compile_figure i = 0; i < BYTE_FIGURES; i++) {
      const uint64_t level = before[i] / LEVEL_PARTS;
      if (after[i] > before[i] + level)
         return false;
      gains |= after[i] < before[i] - level;
   }
   return gains;
}

bool
compile_diff_improved(const struct compile_diff *diff)
{
   const struct figure_diff *peak = &diff->figures[FIGURE_PEAK],
                            *kept = &diff->figures[FIGURE_KEPT];
   return !diff->gained.count && compile_sums_improved((uint64_t[]){peak->before, kept->before},
                                                       (uint64_t[]){peak->after, kept->after});
}
