#include "recorder/heap/costs.h"

#include "recorder/heap/threads.h"

#include <stdio.h>

enum {
   HASH_DIGITS = 16
};

static uint32_t
add_hashes(const struct sources *sources)
{
   static char digits[PATH_MAX];
   char *end = digits;

   *end = '\0';
   for (size_t i = 0; sources && i < sources->count && end + HASH_DIGITS < digits + sizeof(digits);
        i++) {
      if (sources->items[i].hash)
         end += sprintf(end, "%016llx", (unsigned long long)sources->items[i].hash);
   }
   return ledger_add_text(digits);
}

static bool
list(struct thread *thread)
{
   const struct span *span = thread->spans.current;
   struct handle *subject = span->subject;
   const char *label = subject ? subject->label : NULL;
   struct compile compile = *thread->costs.compile;

   lock_take(&tables_lock);
   compile.call = ledger_add_text(span->call);
   compile.noun = ledger_add_text(subject ? handles_noun(subject->kind) : "");
   compile.label = ledger_add_text(label ? label : "");
   compile.source_hashes = add_hashes(span->sources);
   compile.name = subject ? subject->name : 0;
   compile.thread = thread->ledger_id;
   compile.owner = thread->number;
   compile.is_job = span->is_job;
   const bool has_texts = compile.call && compile.noun && compile.label && compile.source_hashes;
   const uint32_t id = has_texts ? ledger_add(&ledger.compiles, &compile) : 0;
   if (subject && !span->is_job && span->kind != SPAN_DRAW)
      subject->compile = id;
   lock_release(&tables_lock);

   if (id)
      thread->costs.compile = pool_item(&ledger.compiles, id, sizeof(struct compile));
   return (thread->costs.id = id);
}

bool
costs_catch_up(struct thread *thread)
{
   struct thread_costs *costs = &thread->costs;
   if (!costs->compile)
      return true;

   costs->compile->allocations = thread->allocations - thread->spans.current->allocations_before;
   return costs->id || !spans_is_compile(thread) || list(thread);
}

uint32_t
costs_note_names(const struct handle *handle)
{
   if (!handle->compile)
      return 0;

   struct compile *compile = pool_item(&ledger.compiles, handle->compile, sizeof(*compile));
   lock_take(&tables_lock);
   const uint32_t label = handle->label ? ledger_add_text(handle->label) : 0;
   compile->label = label ? label : compile->label;
   compile->name = handle->name;
   lock_release(&tables_lock);
   return handle->compile;
}

void
costs_abandon(struct thread *thread)
{
   struct thread_costs *costs = &thread->costs;

   if (costs->compile)
      costs->unlisted.peak_number = costs->compile->peak_number;
   costs->compile = NULL;
}

bool
costs_begin(struct thread *thread)
{
   struct thread_costs *costs = &thread->costs;
   const uint64_t first = costs->unlisted.peak_number + 1;

   costs->unlisted = (struct compile){.first_peak = first, .peak_number = first};
   costs->compile = &costs->unlisted;
   costs->id = costs->sites.count = 0;
   return costs_catch_up(thread);
}

static uint64_t
peak_of(const struct worst_compile *worst)
{
   return ((const struct compile *)ledger_get(&ledger, compiles, worst->compile))->peak_bytes;
}

static struct compile_row *
row_at(uint32_t place, uint32_t index)
{
   return pool_item(&ledger.compile_rows, place * LEDGER_COMPILE_ROWS + index + 1,
                    sizeof(struct compile_row));
}

/* The first row sums those below `smallest`. Returns how many there are, or 0 if too many. */
static uint32_t
fill_rows(const struct thread_costs *costs, uint32_t place, uint64_t smallest)
{
   struct compile_row rest = {0};
   uint32_t count = 1;

   vector_foreach(&costs->sites, site) {
      const struct compile_row row =
         ledger_row_at_peak(costs->compile, *site, tables_account(*site));
      if (!row.blocks || row.bytes < smallest) {
         rest.bytes += row.bytes;
         rest.blocks += row.blocks;
      } else if (count == LEDGER_COMPILE_ROWS) {
         return 0;
      } else {
         *row_at(place, count++) = row;
      }
   }
   *row_at(place, 0) = rest;
   return count;
}

static bool
keep_if_among_worst(const struct thread_costs *costs)
{
   struct worst_compile *const all = ledger.header->worst, *least = all;

   for (struct worst_compile *worst = all; worst < all + LEDGER_WORST_COMPILES; worst++)
      least = peak_of(worst) < peak_of(least) ? worst : least;
   if (costs->compile->peak_bytes <= peak_of(least))
      return true;

   const uint32_t place = least - all;
   while (ledger.compile_rows.count < (place + 1) * LEDGER_COMPILE_ROWS) {
      if (!ledger_add(&ledger.compile_rows, &(struct compile_row){0}))
         return false;
   }
   least->compile = 0;
   atomic_signal_fence(memory_order_seq_cst);
   for (uint64_t smallest = 0; !(least->row_count = fill_rows(costs, place, smallest));)
      smallest = 2 * smallest + 64;
   atomic_signal_fence(memory_order_seq_cst);
   least->compile = costs->id;
   return true;
}

bool
costs_end(struct thread *thread)
{
   struct thread_costs *costs = &thread->costs;
   bool had_memory = costs_catch_up(thread);

   if (costs->compile && costs->id) {
      lock_take(&tables_lock);
      had_memory = keep_if_among_worst(costs);
      costs->compile->is_finished = true;
      lock_release(&tables_lock);
   }
   costs_abandon(thread);
   return had_memory;
}
