#include "reader/views/usage.h"

#include <string.h>

#include "reader/model/focus.h"
#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "reader/model/names.h"

struct usage_tally {
   const void *context;
   const struct profile *profile;
   struct usages usages;
   struct index *by_name;
   struct index *by_step;
   struct call_trace *trace;
   bool needs_only_passes;
   enum pass_level level;
   uint32_t thread; /* of the stack in `trace` */
   struct charged_stack {
      uint32_t ordinal; /* of its usage, NOT_CHARGED, or 0 until it is met */
      uint32_t thread;
   } * by_stack;
};

#define NOT_CHARGED UINT32_MAX

static struct usage_tally *
tally_create(const void *context, const struct report *report)
{
   struct usage_tally *tally = NEW(context, struct usage_tally);
   tally->context = context;
   tally->profile = report->profile;
   tally->by_name = index_create(tally);
   tally->by_step = index_create(tally);
   tally->trace = trace_create(tally);
   return tally;
}

static int
order_usages(const void *left, const void *right)
{
   const struct usage *a = left, *b = right;
   int order = DESCENDING(a->bytes, b->bytes);
   if (!order)
      order = DESCENDING(a->allocations, b->allocations);
   if (!order)
      order = DESCENDING(a->total_bytes, b->total_bytes);
   return order ? order : strcmp(a->name, b->name);
}

static struct usages
tally_finish(struct usage_tally *tally)
{
   struct usages usages = tally->usages;
   talloc_free(tally);
   SORT(usages.items, usages.count, order_usages);
   return usages;
}

static struct usage *
usage_named(struct usage_tally *tally, const char *name, const char *phase)
{
   uint32_t *ordinal = index_at_text(tally->by_name, name, (uintptr_t)phase);
   struct usage *usage =
      FIND_OR_APPEND(tally->context, tally->usages.items, tally->usages.count, ordinal);
   usage->name = name;
   usage->phase = phase;
   return usage;
}

static struct usage *
usage_of_stack(struct usage_tally *tally, uint32_t stack, uint32_t thread,
               struct usage *(*find)(struct usage_tally *))
{
   if (tally->needs_only_passes)
      stack = stack_up_to_pass(tally->profile, stack);
   struct charged_stack *known = &tally->by_stack[stack];
   if (!known->ordinal || known->thread != thread) {
      trace_read(tally->trace, tally->profile, stack);
      tally->thread = known->thread = thread;
      const struct usage *usage = find(tally);
      known->ordinal = usage ? (uint32_t)(usage - tally->usages.items) + 1 : NOT_CHARGED;
   }
   return known->ordinal == NOT_CHARGED ? NULL : &tally->usages.items[known->ordinal - 1];
}

/* Charges the live rows and the run's totals to whatever `find` makes of their stacks. */
static void
charge(struct usage_tally *tally, const struct report *report,
       struct usage *(*find)(struct usage_tally *))
{
   const struct profile *profile = report->profile;
   tally->by_stack = NEW_ARRAY(tally, struct charged_stack, profile->stack_count);
   for (uint32_t i = 0; i < report->row_count; i++) {
      const struct row *row = &report->rows[i];
      struct usage *usage = usage_of_stack(tally, row->stack, row->thread, find);
      if (usage) {
         usage->bytes += row->bytes + row->name_bytes;
         usage->abandoned_bytes += row->abandoned_bytes;
         usage->count += row->count;
      }
   }

   for (uint32_t i = 0; report->has_totals && i < profile->total_count; i++) {
      const struct site_total *total = &profile->totals[i];
      if (!focus_includes(report->focus, total->stack, 0))
         continue;
      struct usage *usage = usage_of_stack(tally, total->stack, total->thread, find);
      if (usage) {
         usage->allocations += total->allocations;
         *(total->carved ? &usage->carved_bytes : &usage->allocated_bytes) += total->bytes;
      }
   }
}

static struct usage *
function_of(struct usage_tally *tally, const struct step *step)
{
   uint32_t *ordinal = index_at(tally->by_step, (uintptr_t)step->frame, (uintptr_t)step->place);
   if (!*ordinal) {
      struct usage *usage =
         usage_named(tally, step_label(tally->context, tally->profile, step), NULL);
      if (!usage->location)
         usage->location = step_location(tally->context, tally->profile, step);
      usage->module = step->frame->module;
      usage->nameless = !*step_function(step);
      *ordinal = (uint32_t)(usage - tally->usages.items) + 1;
   }
   return &tally->usages.items[*ordinal - 1];
}

static struct usage *
find_function(struct usage_tally *tally)
{
   const struct call_trace *trace = tally->trace;
   return trace->count ? function_of(tally, &trace->steps[trace->first]) : NULL;
}

struct usages
usage_by_function(const void *context, const struct report *report)
{
   struct usage_tally *tally = tally_create(context, report);
   charge(tally, report, find_function);

   for (uint32_t i = 0; i < report->row_count; i++) {
      trace_read(tally->trace, report->profile, report->rows[i].stack);
      for (uint32_t step = tally->trace->first; step < tally->trace->count; step++) {
         if (step > tally->trace->first && tally->trace->steps[step].frame->kind != FRAME_CODE)
            continue;
         struct usage *usage = function_of(tally, &tally->trace->steps[step]);
         if (usage->last_row != &report->rows[i])
            usage->total_bytes += report->rows[i].bytes + report->rows[i].name_bytes;
         usage->last_row = &report->rows[i];
         usage->depth = MAX(usage->depth, step - tally->trace->first);
      }
   }
   return tally_finish(tally);
}

static struct usage *
find_named_function(struct usage_tally *tally)
{
   const struct call_trace *trace = tally->trace;
   if (!trace->count)
      return NULL;
   const struct step *step = &trace->steps[trace->first],
                     *caller = trace_named(trace, trace->first);
   if (caller == step || !step->frame->module)
      return function_of(tally, step);

   uint32_t *ordinal = index_at(tally->by_step, step->frame->module,
                                caller ? (uintptr_t)caller->place->function : 0);
   if (!*ordinal) {
      struct usage *usage =
         usage_named(tally, nameless_label(tally->context, tally->profile, step, caller), NULL);
      usage->nameless = true;
      *ordinal = (uint32_t)(usage - tally->usages.items) + 1;
   }
   return &tally->usages.items[*ordinal - 1];
}

struct usages
usage_by_named_function(const void *context, const struct report *report)
{
   struct usage_tally *tally = tally_create(context, report);
   charge(tally, report, find_named_function);
   return tally_finish(tally);
}

/* The recorder measures calls, so a function's peak is that of the frame that called it. One that
 * was inlined or whose caller is missing has no such frame, so the calls that it made stand in. */
static struct usage *
find_pass(struct usage_tally *tally)
{
   const struct call_trace *trace = tally->trace;
   const char *phase = trace_phase(trace, tally->profile, tally->thread);
   const char *name = tally->level == LEVEL_PASS ? trace_pass(trace, LEVEL_PASS) : phase;
   phase = tally->level == LEVEL_PASS ? phase : NULL;
   if (!name)
      return tally->level == LEVEL_PASS ? usage_named(tally, NO_PASS, phase) : NULL;

   struct usage *usage = usage_named(tally, name, phase);
   for (uint32_t i = 0; i < trace->count; i++) {
      const struct step *step = &trace->steps[i];
      if (!step->place || step->place->passes[tally->level] != name)
         continue;
      bool has_caller = i + 1 < trace->count && step[1].frame->kind == FRAME_CODE;
      const struct step *caller = has_caller && !step_is_inlined(step) ? step + 1 : step;
      /* A pass manager calls many passes from one frame. */
      const uint64_t most = caller == step ? UINT64_MAX : step->frame->function_peak;
      usage->peak_bytes = MAX(usage->peak_bytes, MIN(caller->frame->call_peak, most));
   }
   return usage;
}

struct usages
usage_by_pass(const void *context, const struct report *report, enum pass_level level)
{
   struct usage_tally *tally = tally_create(context, report);
   tally->needs_only_passes = true;
   tally->level = level;
   charge(tally, report, find_pass);
   return tally_finish(tally);
}

struct usages
usage_by_owner(const void *context, const struct report *report)
{
   struct usage_tally *tally = tally_create(context, report);
   for (uint32_t i = 0; i < report->row_count; i++) {
      const struct row *row = &report->rows[i];
      struct usage *usage = usage_named(tally, report->profile->owners[row->owner], NULL);
      usage->bytes += row->bytes + row->name_bytes;
      usage->count += row->count;
   }
   return tally_finish(tally);
}

struct usages
usage_by_thread(const void *context, const struct report *report)
{
   const struct profile *profile = report->profile;
   struct usage *threads = NEW_ARRAY(context, struct usage, profile->thread_count);
   for (uint32_t i = 0; i < report->row_count; i++) {
      threads[report->rows[i].thread].bytes += report->rows[i].bytes + report->rows[i].name_bytes;
      threads[report->rows[i].thread].abandoned_bytes += report->rows[i].abandoned_bytes;
      threads[report->rows[i].thread].count += report->rows[i].count;
   }
   for (uint32_t i = 0; report->has_totals && i < profile->total_count; i++) {
      const struct site_total *total = &profile->totals[i];
      if (!total->carved && focus_includes(report->focus, total->stack, 0)) {
         threads[total->thread].allocations += total->allocations;
         threads[total->thread].allocated_bytes += total->bytes;
      }
   }

   struct usages usages = {threads, 0};
   for (uint32_t id = 0; id < profile->thread_count; id++) {
      threads[id].name = thread_label(context, profile, id, false);
      if (threads[id].bytes || threads[id].allocations)
         threads[usages.count++] = threads[id];
   }
   SORT(usages.items, usages.count, order_usages);
   return usages;
}

struct usages
usage_by_region(const void *context, const struct report *report)
{
   const struct profile *profile = report->profile;
   uint32_t count = profile->region_count;
   struct subtree {
      uint64_t bytes, count, abandoned_bytes;
      uint32_t size;      /* the region and those inside it */
      uint32_t next_slot; /* in the result, for its next child */
   } *subtrees = NEW_ARRAY(context, struct subtree, count);

   for (uint32_t i = 0; i < report->row_count; i++) {
      subtrees[report->rows[i].region].bytes += report->rows[i].bytes + report->rows[i].name_bytes;
      subtrees[report->rows[i].region].abandoned_bytes += report->rows[i].abandoned_bytes;
      subtrees[report->rows[i].region].count += report->rows[i].count;
   }
   for (uint32_t id = count - 1; id > 0; id--) {
      struct subtree *parent = &subtrees[profile->regions[id].parent];
      parent->bytes += subtrees[id].bytes;
      parent->abandoned_bytes += subtrees[id].abandoned_bytes;
      parent->count += subtrees[id].count;
      parent->size += ++subtrees[id].size;
   }

   struct usages usages = {NEW_ARRAY(context, struct usage, count - 1), count - 1};
   for (uint32_t id = 1; id < count; id++) {
      const struct region *region = &profile->regions[id];
      uint32_t slot = subtrees[region->parent].next_slot;
      subtrees[region->parent].next_slot += subtrees[id].size;
      subtrees[id].next_slot = slot + 1;
      usages.items[slot] = (struct usage){
         .name = region_label(context, region),
         .location = FORMAT(context, "%s:%u", region->file, region->line),
         .region = region,
         .bytes = subtrees[id].bytes,
         .abandoned_bytes = subtrees[id].abandoned_bytes,
         .count = subtrees[id].count,
         .allocations = region->allocations,
         .allocated_bytes = region->bytes,
         .peak_bytes = region->peak_bytes,
      };
   }
   talloc_free(subtrees);
   return usages;
}
