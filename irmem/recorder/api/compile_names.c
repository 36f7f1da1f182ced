/* Puts spans that compile into the ledger's table, with the names by which the user knows them. */
#include "recorder/api/spans.h"

#include "recorder/heap/threads.h"

enum {
   HASH_DIGITS = 16
};

static uint32_t
add_hashes(const struct sources *sources)
{
   static char digits[PATH_MAX];
   char *end = digits;

   for (size_t i = 0; sources && i < sources->count && end + HASH_DIGITS < digits + sizeof(digits);
        i++) {
      /* sprintf() needs more stack than an allocation may take. */
      for (int digit = sources->items[i].hash ? HASH_DIGITS : 0; digit--;)
         *end++ = "0123456789abcdef"[sources->items[i].hash >> 4 * digit & 15];
   }
   *end = '\0';
   return ledger_add_text(digits);
}

static bool
list(struct thread *thread)
{
   const struct span *span = thread->spans.current;
   struct handle *subject = span->subject;
   const char *label = subject ? subject->label : NULL;

   lock_take(&tables_lock);
   const struct ledger_compile description = {
      .call = ledger_add_text(span->call),
      .noun = ledger_add_text(subject ? handles_noun(subject->kind) : ""),
      .label = ledger_add_text(label ? label : ""),
      .source_hashes = add_hashes(span->sources),
      .name = subject ? subject->name : 0,
      .is_job = span->is_job};
   lock_release(&tables_lock);
   if (!description.call || !description.noun || !description.label || !description.source_hashes ||
       !costs_list(thread, &description))
      return false;

   if (subject && !span->is_job && span->kind != SPAN_DRAW)
      subject->compile = thread->costs.id;
   return true;
}

bool
costs_catch_up(struct thread *thread)
{
   struct thread_costs *costs = &thread->costs;
   if (!costs->compile)
      return true;

   costs->compile->allocations = thread->allocations - costs->allocations_before;
   return costs->id || !spans_is_compile(thread) || list(thread);
}

bool
costs_begin(struct thread *thread)
{
   costs_open(thread);
   return costs_catch_up(thread);
}

bool
costs_end(struct thread *thread)
{
   const bool had_memory = costs_catch_up(thread);
   return costs_close(thread, COMPILE_FINISHED) && had_memory;
}

uint32_t
costs_note_names(const struct handle *handle)
{
   if (!handle->compile)
      return 0;

   struct ledger_compile *compile = pool_item(&ledger.compiles, handle->compile, sizeof(*compile));
   lock_take(&tables_lock);
   const uint32_t label = handle->label ? ledger_add_text(handle->label) : 0;
   compile->label = label ? label : compile->label;
   compile->name = handle->name;
   lock_release(&tables_lock);
   return handle->compile;
}
