#include "reader/model/merge.h"

#include <string.h>

#include "reader/model/compiles.h"
#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "reader/model/translate.h"

/* The lists that are summed. All but the last are also indexes of the sum's snapshots. */
enum merged_list {
   LIST_CHOSEN,
   LIST_PEAK,
   LIST_EXIT,
   LIST_RUN,
};

struct merge {
   struct profile *sum;
   struct translation *ids;
   struct index *pairs, *rows, *groups, *totals;
   uint32_t part_count;
   bool lacks_peak, lacks_exit, exit_differs, saw_ir;
   struct findings unchecked_without_ir; /* at the exit of a process without IR */
};

struct merge *
merge_create(const void *context)
{
   struct merge *merge = NEW(context, struct merge);
   merge->sum = profile_create(context, "");
   merge->ids = translation_create(merge, merge->sum);
   merge->pairs = index_create(merge);
   merge->rows = index_create_by_id(merge);
   merge->groups = index_create(merge);
   merge->totals = index_create_by_id(merge);
   for (enum merged_list list = 0; list < LIST_RUN; list++)
      profile_add_snapshot(merge->sum, list, 0)->has_rows = true;
   merge->sum->has_temporaries = true;
   return merge;
}

static uint64_t
pack_ids(uint32_t high, uint32_t low)
{
   return (uint64_t)high << 32 | low;
}

static void
add_group(struct merge *merge, enum merged_list list, struct finding *finding,
          const struct finding_group *group)
{
   struct profile *sum = merge->sum;
   struct finding_group key = {
      .type = merge->ids->types[group->type],
      .stack = translate_stack(merge->ids, group->stack),
      .name = profile_text(sum, group->name),
      .path_length = group->path_length,
      .holder = merge->ids->holders[group->holder],
      .made_by = translate_stack(merge->ids, group->made_by),
   };
   for (size_t i = 0; i < HOLDING_PATH_LIMIT; i++)
      key.through[i] = translate_stack(merge->ids, group->through[i]);
   uint32_t names = index_pair(merge->pairs, (uintptr_t)finding->rule, (uintptr_t)key.name);
   names = index_pair(merge->pairs, pack_ids(key.holder, key.made_by), names);
   /* A line of the holdings has its subject in its path. */
   for (uint32_t i = 0; !finding->rule && i < key.path_length; i++)
      names = index_pair(merge->pairs, (uintptr_t)profile_text(sum, group->path[i]), names);
   uint32_t *ordinal =
      index_at(merge->groups, pack_ids(key.type, key.stack), pack_ids(names, list));
   if (!*ordinal) {
      key.path = NEW_ARRAY(sum, const char *, key.path_length);
      for (uint32_t i = 0; i < key.path_length; i++)
         key.path[i] = profile_text(sum, group->path[i]);
      *FIND_OR_APPEND(sum, finding->groups, finding->group_count, ordinal) = key;
   }
   struct finding_group *total = &finding->groups[*ordinal - 1];
   total->count += group->count;
   total->bytes += group->bytes;
   total->resident_bytes += group->resident_bytes;
}

/* A sum is clean only if every part is. A process without IR, such as a launcher, has nothing for
 * the rules on IR to judge. For the other rules, see settle_unchecked_without_ir(). */
static void
add_findings(struct merge *merge, enum merged_list list, struct findings *into,
             const struct findings *findings)
{
   struct profile *sum = merge->sum;
   const struct profile *part = merge->ids->from;
   bool saw_ir = profile_saw_ir(part);

   for (uint32_t i = 0; i < findings->count; i++) {
      const struct finding *finding = &findings->items[i];
      bool set_aside = !saw_ir && finding->status == FINDING_UNCHECKED;
      if ((!saw_ir && rule_name_is_about_ir(finding->rule)) || (set_aside && list != LIST_EXIT))
         continue;
      struct findings *totals = set_aside ? &merge->unchecked_without_ir : into;
      bool is_first = !findings_find(totals, finding->rule);
      struct finding *total = findings_add(sum, totals, profile_text(sum, finding->rule));
      if (is_first || finding->status == FINDING_FOUND || total->status == FINDING_CLEAN)
         total->status = finding->status;
      if (finding->status == FINDING_UNCHECKED)
         total->reason = profile_text(sum, FORMAT(merge, "not judged in %s%s%s", part->path,
                                                  finding->reason ? ": " : "",
                                                  finding->reason ? finding->reason : ""));
      else if (!total->reason)
         total->reason = profile_text(sum, finding->reason);

      total->partial |= finding->partial;
      total->inferred |= finding->inferred;
      total->count += finding->count;
      total->bytes += finding->bytes;
      total->resident_bytes += finding->resident_bytes;
      total->used_bytes += finding->used_bytes;
      total->units += finding->units;
      if (!total->cycle)
         total->cycle = profile_text(sum, finding->cycle);
      total->cycles += total->cycle == profile_text(sum, finding->cycle) ? finding->cycles : 0;
      for (uint32_t group = 0; group < finding->group_count; group++)
         add_group(merge, list, total, &finding->groups[group]);
   }
}

/* A part from an older recorder has no word on some rules of a whole run, so the sum is not clean.
 */
static void
add_missing_rules(struct merge *merge, const struct profile *part)
{
   for (enum rule_id id = 0; id < RULE_COUNT && profile_saw_ir(part); id++) {
      const struct rule_traits *rule = rule_traits(id);
      if (rule->scope != SCOPE_RUN || findings_find(&part->run_findings, rule->name))
         continue;
      struct finding missing = {.rule = rule->name};
      add_findings(merge, LIST_RUN, &merge->sum->run_findings, &(struct findings){&missing, 1});
   }
}

static void
add_row(struct merge *merge, enum merged_list list, const struct row *row)
{
   struct snapshot *snapshot = &merge->sum->snapshots[list];
   struct row key = translate_row(merge->ids, row);
   key.count = key.bytes = key.name_bytes = 0;
   uint32_t place = index_pair(merge->pairs, pack_ids(key.region, key.owner),
                               pack_ids(key.thread, key.holder * LIST_RUN + list));
   uint32_t *ordinal =
      index_at(merge->rows, pack_ids(key.type, key.stack), pack_ids(place, key.unit));
   if (!*ordinal) {
      profile_add_row(merge->sum, snapshot, &key);
      *ordinal = snapshot->row_count;
   }
   snapshot->rows[*ordinal - 1].count += row->count;
   snapshot->rows[*ordinal - 1].bytes += row->bytes;
   snapshot->rows[*ordinal - 1].name_bytes += row->name_bytes;
}

static void
add_snapshot(struct merge *merge, enum merged_list list, const struct snapshot *snapshot)
{
   struct snapshot *total = &merge->sum->snapshots[list];
   total->has_resident = snapshot->has_resident && (total->has_resident || !total->heap_bytes);
   total->from_ledger |= snapshot->from_ledger;
   total->counts_blocks |= snapshot->counts_blocks;
   total->in_flight |= snapshot->in_flight;
   total->shared_stacks |= snapshot->shared_stacks;
   total->heap_bytes += snapshot->heap_bytes;
   total->overhead_bytes += snapshot->overhead_bytes;
   total->stack_bytes += snapshot->stack_bytes;
   total->allocated_bytes += snapshot->allocated_bytes;
   total->blocks += snapshot->blocks;
   total->resident_bytes += snapshot->resident_bytes;
   total->live_shaders += snapshot->live_shaders;
   total->live_programs += snapshot->live_programs;
   total->ralloc_bytes += snapshot->ralloc_bytes;
   total->ralloc_untyped_bytes += snapshot->ralloc_untyped_bytes;
   total->ralloc_overhead_bytes += snapshot->ralloc_overhead_bytes;

   if (!snapshot->has_rows)
      add_row(merge, list, &(struct row){.bytes = snapshot->heap_bytes});
   for (uint32_t i = 0; i < snapshot->row_count; i++)
      add_row(merge, list, &snapshot->rows[i]);

   for (uint32_t i = 0; i < snapshot->holdings.group_count; i++)
      add_group(merge, list, &total->holdings, &snapshot->holdings.groups[i]);

   /* The ledger judges nothing, so the largest census does that for it. */
   if (snapshot->from_ledger)
      snapshot = list == LIST_CHOSEN ? profile_find_snapshot(merge->ids->from, "largest") : NULL;
   if (snapshot)
      add_findings(merge, list, &total->findings, &snapshot->findings);
}

static void
add_totals(struct merge *merge, const struct profile *part)
{
   struct profile *sum = merge->sum;
   for (uint32_t i = 0; i < part->total_count; i++) {
      const struct site_total *total = &part->totals[i];
      struct site_total key = {.stack = translate_stack(merge->ids, total->stack),
                               .region = merge->ids->regions[total->region],
                               .thread = merge->ids->threads[total->thread],
                               .carved = total->carved};
      uint32_t *ordinal =
         index_at(merge->totals, pack_ids(key.region, key.stack), pack_ids(key.thread, key.carved));
      if (!*ordinal)
         *FIND_OR_APPEND(sum, sum->totals, sum->total_count, ordinal) = key;
      sum->totals[*ordinal - 1].allocations += total->allocations;
      sum->totals[*ordinal - 1].bytes += total->bytes;
      sum->totals[*ordinal - 1].temporary += total->temporary;
      sum->totals[*ordinal - 1].small_steps += total->small_steps;
   }
   sum->has_temporaries &= part->has_temporaries || !part->total_count;

   for (uint32_t i = 0; i < part->counter_count; i++) {
      struct counter *counter = APPEND(sum, sum->counters, sum->counter_count);
      *counter = part->counters[i];
      counter->name = profile_text(sum, counter->name);
      counter->file = profile_text(sum, counter->file);
      counter->region = merge->ids->regions[counter->region];
   }
}

static void
add_run(struct merge *merge, const struct profile *part, const struct snapshot *chosen)
{
   struct profile *sum = merge->sum;
   if (merge->part_count++ == 0) {
      sum->path = profile_text(sum, part->path);
      sum->format = part->format;
      sum->scope = profile_text(sum, part->scope);
      sum->time_unit = profile_text(sum, part->time_unit);
      sum->command = profile_text(sum, part->command);
   }
   if (!sum->compiler) {
      sum->compiler = profile_text(sum, part->compiler);
      sum->compiler_commit = profile_text(sum, part->compiler_commit);
   } else if (part->compiler && strcmp(part->compiler, sum->compiler) != 0) {
      profile_note(sum, "Some of the profiles are of another compiler: %s.", part->compiler);
   }
   if (part->bypassed && !sum->bypassed)
      sum->bypassed = profile_text(sum, FORMAT(merge, "in %s: %s", part->path, part->bypassed));
   if (part->not_understood && !sum->not_understood)
      sum->not_understood = profile_text(sum, part->not_understood);
   if (part->incomplete && !sum->incomplete)
      sum->incomplete = profile_text(sum, FORMAT(merge, "%s: %s", part->path, part->incomplete));

   sum->peak_heap_bytes += MAX(part->peak_heap_bytes, chosen ? chosen->heap_bytes : 0);
   sum->process.peak_resident_bytes += part->process.peak_resident_bytes;
   sum->process.peak_virtual_bytes += part->process.peak_virtual_bytes;
   sum->allocations += part->allocations;
   sum->allocated_bytes += part->allocated_bytes;
   sum->judged_units += part->judged_units;
   sum->units_uncounted |= part->units_uncounted;
   sum->used_api |= part->used_api;
   for (enum made_count i = 0; i < MADE_COUNT; i++)
      sum->made[i] += part->made[i];
   for (uint32_t i = 0; i < part->note_count; i++)
      profile_add_note(sum, part->notes[i]);
   for (uint32_t i = 0; chosen && i < chosen->note_count; i++)
      profile_add_note(sum, chosen->notes[i]);
}

/* What any part does not know, the sum does not. */
static void
add_moment(struct process_moment *sum, const struct process_moment *part, bool is_first)
{
   sum->has_parts = (is_first || sum->has_parts) && part->has_parts;
   sum->knows_free = (is_first || sum->knows_free) && part->knows_free;
   sum->knows_trim |= part->knows_trim;
   sum->trimmable_bytes += part->trimmable_bytes;
   sum->arena_top_bytes += part->arena_top_bytes;
   sum->figures[PROCESS_RESIDENT] += part->figures[PROCESS_RESIDENT];
   for (enum memory_part i = 0; i < MEMORY_PARTS; i++) {
      sum->parts[i].bytes += part->parts[i].bytes;
      sum->parts[i].resident_bytes += part->parts[i].resident_bytes;
   }
}

static void
add_process(struct merge *merge, const struct profile *part)
{
   struct process *sum = &merge->sum->process;
   const struct process *process = &part->process;

   sum->skipped_snapshots += process->skipped_snapshots;
   sum->unseen_heap_bytes += process->unseen_heap_bytes;
   sum->has_mapped |= process->has_mapped;
   /* A launcher can exec before its first sample, and a forked child knows only its own blocks. */
   if (process->peak_resident_bytes)
      add_moment(&sum->fullest, &process->fullest, !sum->fullest.figures[PROCESS_RESIDENT]);
   if (process->peak_resident_bytes && (!part->parent_pid || profile_saw_ir(part)))
      add_moment(&sum->loosest, &process->loosest, !sum->loosest.figures[PROCESS_RESIDENT]);
   for (uint32_t i = 0; i < process->mapped_count; i++) {
      struct mapped_site site = process->mapped[i];
      site.stack = translate_stack(merge->ids, site.stack);
      site.region = merge->ids->regions[site.region];
      site.thread = merge->ids->threads[site.thread];
      *APPEND(merge->sum, sum->mapped, sum->mapped_count) = site;
   }
   for (uint32_t i = 0; i < process->pin_count; i++) {
      struct pinning_site pin = process->pins[i];
      pin.stack = translate_stack(merge->ids, pin.stack);
      *APPEND(merge->sum, sum->pins, sum->pin_count) = pin;
   }
   for (uint32_t i = 0; i < part->process.failure_count; i++) {
      struct failed_allocation failure = part->process.failures[i];
      failure.stack = translate_stack(merge->ids, failure.stack);
      *APPEND(merge->sum, sum->failures, sum->failure_count) = failure;
   }
}

char *
merge_add(struct merge *merge, const struct profile *part, const struct snapshot *chosen)
{
   struct profile *sum = merge->sum;
   if (merge->part_count && strcmp(part->scope, sum->scope) != 0)
      return FORMAT(
         merge, "cannot add %s, of scope '%s', to %s, of scope '%s': they count different memory",
         part->path, part->scope, sum->path, sum->scope);
   if (merge->part_count && part->format != sum->format)
      return FORMAT(merge, "cannot add %s to %s: only one of them is a Massif file", part->path,
                    sum->path);

   const struct snapshot *at_exit =
      part->format == PROFILE_IRMEM ? profile_find_snapshot(part, "exit") : NULL;
   merge->saw_ir |= profile_saw_ir(part);
   merge->lacks_exit |= !at_exit && !part->ended_in_exec;
   merge->exit_differs |= chosen ? at_exit != chosen : !part->ended_in_exec;

   translation_begin(merge->ids, part);
   add_run(merge, part, chosen);
   if (chosen)
      add_snapshot(merge, LIST_CHOSEN, chosen);
   const struct snapshot *peak = profile_ledger(part, "peak");
   merge->lacks_peak |= !peak && part->peak_heap_bytes;
   if (peak)
      add_snapshot(merge, LIST_PEAK, peak);
   if (at_exit)
      add_snapshot(merge, LIST_EXIT, at_exit);
   add_findings(merge, LIST_RUN, &sum->run_findings, &part->run_findings);
   add_missing_rules(merge, part);
   add_totals(merge, part);
   translate_compiles(merge->ids);
   add_process(merge, part);
   return NULL;
}

/* A launcher that could not be checked for leaks does not put the compiler's verdict in doubt: the
 * verdict only names what it leaves out. If no process had IR, then none is known to be a launcher.
 */
static void
settle_unchecked_without_ir(struct merge *merge, struct findings *at_exit)
{
   for (uint32_t i = 0; i < merge->unchecked_without_ir.count; i++) {
      const struct finding *unchecked = &merge->unchecked_without_ir.items[i];
      struct finding *total = findings_add(merge->sum, at_exit, unchecked->rule);
      bool loses_clean = total->status == FINDING_CLEAN && !merge->saw_ir;
      if (loses_clean || !total->reason)
         total->reason = unchecked->reason;
      if (loses_clean)
         total->status = FINDING_UNCHECKED;
   }
}

static void
keep_snapshot(struct profile *sum, enum merged_list list)
{
   sum->snapshots[list].index = sum->snapshot_count;
   sum->snapshots[sum->snapshot_count++] = sum->snapshots[list];
}

struct profile *
merge_finish(struct merge *merge)
{
   struct profile *sum = merge->sum;
   sum->file_count = merge->part_count;
   sum->path = profile_text(sum, FORMAT(merge, "%s and %u more", sum->path, merge->part_count - 1));
   sum->has_symbols = true;
   compiles_find_job_phases(sum);
   if (sum->format == PROFILE_IRMEM) {
      sum->snapshots[LIST_CHOSEN].reason =
         profile_text(sum, merge->exit_differs ? "merged" : "exit");
      sum->snapshots[LIST_PEAK].reason = profile_text(sum, "peak");
      sum->snapshots[LIST_EXIT].reason = profile_text(sum, "exit");
   }

   struct findings *at_exit =
      &sum->snapshots[merge->exit_differs ? LIST_EXIT : LIST_CHOSEN].findings;
   settle_unchecked_without_ir(merge, at_exit);

   /* What the runs that did exit have leaked is a leak whatever became of the others. */
   for (uint32_t i = 0; merge->lacks_exit && i < at_exit->count; i++) {
      if (at_exit->items[i].status != FINDING_CLEAN)
         continue;
      at_exit->items[i].status = FINDING_UNCHECKED;
      at_exit->items[i].reason = profile_text(sum, "not every profile reaches its exit");
   }

   sum->snapshot_count = 1;
   if (!merge->lacks_peak && sum->snapshots[LIST_PEAK].from_ledger)
      keep_snapshot(sum, LIST_PEAK);
   if (merge->exit_differs && sum->format == PROFILE_IRMEM)
      keep_snapshot(sum, LIST_EXIT);
   talloc_free(merge);
   return sum;
}
