#include "reader/model/profile.h"

#include <stdlib.h>
#include <string.h>

#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "reader/model/text.h"

struct profile *
profile_create(const void *context, const char *path)
{
   struct profile *profile = NEW(context, struct profile);
   profile->texts = text_pool_create(profile);
   profile->module_index = index_create(profile);
   profile->type_index = index_create(profile);
   profile->owner_index = index_create(profile);
   profile->holder_index = index_create(profile);
   profile->path = profile_text(profile, path);
   profile->scope = profile_text(profile, "heap");
   profile->time_unit = profile_text(profile, "allocations");
   profile->file_count = 1;

   profile_add_module(profile, "", "");
   profile_add_type(profile, "untyped", TYPE_UNTYPED, false);
   profile_add_owner(profile, "no owner");
   profile_add_holder(profile, (struct holder){.name = "not known"});
   for (enum frame_kind kind = 0; kind < FRAME_CODE; kind++)
      APPEND(profile, profile->frames, profile->frame_count)->kind = kind;
   (void)APPEND(profile, profile->stacks, profile->stack_count);
   (void)APPEND(profile, profile->regions, profile->region_count);
   (void)APPEND(profile, profile->units, profile->unit_count);
   *APPEND(profile, profile->threads, profile->thread_count) = profile_text(profile, "");
   return profile;
}

const char *
profile_text_n(struct profile *profile, const char *text, size_t length)
{
   return text_pool_add(profile->texts, text, length);
}

const char *
profile_text(struct profile *profile, const char *text)
{
   return text ? profile_text_n(profile, text, strlen(text)) : NULL;
}

void
profile_add_note(struct profile *profile, const char *sentence)
{
   const char *note = profile_text(profile, sentence);
   for (uint32_t i = 0; i < profile->note_count; i++) {
      if (profile->notes[i] == note)
         return;
   }
   *APPEND(profile, profile->notes, profile->note_count) = note;
}

uint32_t
profile_add_module(struct profile *profile, const char *path, const char *build_id)
{
   struct module module = {profile_text(profile, path), profile_text(profile, build_id)};
   uint32_t *ordinal =
      index_at(profile->module_index, (uintptr_t)module.path, (uintptr_t)module.build_id);
   *FIND_OR_APPEND(profile, profile->modules, profile->module_count, ordinal) = module;
   return *ordinal - 1;
}

uint32_t
profile_add_type(struct profile *profile, const char *name, enum type_kind kind, bool inferred)
{
   struct type type = {profile_text(profile, name), kind, inferred, false};
   uint32_t *ordinal = index_at(profile->type_index, (uintptr_t)type.name, inferred);
   if (!*ordinal)
      *FIND_OR_APPEND(profile, profile->types, profile->type_count, ordinal) = type;
   return *ordinal - 1;
}

uint32_t
profile_add_holder(struct profile *profile, struct holder holder)
{
   holder.name = profile_text(profile, holder.name);
   uint32_t *ordinal = index_at(profile->holder_index, (uintptr_t)holder.name, 0);
   *FIND_OR_APPEND(profile, profile->holders, profile->holder_count, ordinal) = holder;
   return *ordinal - 1;
}

uint32_t
profile_add_owner(struct profile *profile, const char *name)
{
   name = profile_text(profile, name);
   uint32_t *ordinal = index_at(profile->owner_index, (uintptr_t)name, 0);
   *FIND_OR_APPEND(profile, profile->owners, profile->owner_count, ordinal) = name;
   return *ordinal - 1;
}

uint32_t
profile_add_frame(struct profile *profile, uint32_t module, uint64_t offset)
{
   *APPEND(profile, profile->frames, profile->frame_count) =
      (struct frame){.kind = FRAME_CODE, .module = module, .offset = offset};
   return profile->frame_count - 1;
}

void
profile_add_place(struct profile *profile, uint32_t frame, const char *function, const char *file,
                  uint32_t line, uint32_t column)
{
   struct frame *holder = &profile->frames[frame];
   *APPEND(profile, holder->places, holder->place_count) = (struct place){
      .function = profile_text(profile, function ? function : ""),
      .file = profile_text(profile, file ? file : ""),
      .line = line,
      .column = column,
   };
}

void
profile_clear_places(struct profile *profile, uint32_t frame)
{
   TALLOC_FREE(profile->frames[frame].places);
   profile->frames[frame].place_count = 0;
}

static uint32_t
add_stack(struct profile *profile, uint32_t base, uint32_t frame, bool frame_is_caller)
{
   unsigned depth = profile->stacks[base].depth + 1u;
   if (depth > PROFILE_MAX_DEPTH)
      return 0;
   uint8_t kinds = profile->stacks[base].kinds | 1u << profile->frames[frame].kind;
   *APPEND(profile, profile->stacks, profile->stack_count) =
      (struct stack){base, frame, (uint16_t)depth, kinds, frame_is_caller};
   return profile->stack_count - 1;
}

uint32_t
profile_add_callee(struct profile *profile, uint32_t stack, uint32_t frame)
{
   return add_stack(profile, stack, frame, false);
}

uint32_t
profile_add_caller(struct profile *profile, uint32_t stack, uint32_t frame)
{
   return add_stack(profile, stack, frame, true);
}

struct snapshot *
profile_add_snapshot(struct profile *profile, uint64_t index, uint64_t heap_bytes)
{
   struct snapshot *snapshot = APPEND(profile, profile->snapshots, profile->snapshot_count);
   snapshot->index = index;
   snapshot->heap_bytes = heap_bytes;
   if (!profile->is_xtree && heap_bytes > profile->peak_heap_bytes)
      profile->peak_heap_bytes = heap_bytes;
   return snapshot;
}

void
profile_add_row(struct profile *profile, struct snapshot *snapshot, const struct row *row)
{
   *APPEND(profile, snapshot->rows, snapshot->row_count) = *row;
   snapshot->has_rows = true;
   profile->types[row->type].seen = true;
}

/* Whether `a`, which comes later, is to be preferred to `b`. Of two that are equal in size, that is
 * the one that Massif marked, or in an irmem profile the later unless only it is in flight. */
static bool
is_larger(const struct snapshot *a, const struct snapshot *b)
{
   if (a->has_rows != b->has_rows)
      return a->has_rows;
   if (a->heap_bytes != b->heap_bytes)
      return a->heap_bytes > b->heap_bytes;
   return a->marked_peak || (a->reason && a->in_flight <= b->in_flight);
}

static bool
has_reason(const struct snapshot *snapshot, const char *reason)
{
   return snapshot->from_ledger && !strcmp(snapshot->reason, reason);
}

const struct snapshot *
profile_ledger(const struct profile *profile, const char *reason)
{
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      if (has_reason(&profile->snapshots[i], reason))
         return &profile->snapshots[i];
   }
   return NULL;
}

/* What "peak" and "last" mean, or NULL for any other name. */
static const struct snapshot *
find_peak_or_last(const struct profile *profile, const char *name)
{
   bool is_peak = !strcmp(name, "peak");
   if (!is_peak && strcmp(name, "last") != 0)
      return NULL;
   if (profile->format == PROFILE_IRMEM)
      return profile_ledger(profile, name);
   return is_peak ? profile_marked_peak(profile) : profile_find_snapshot(profile, "exit");
}

const struct snapshot *
profile_find_snapshot(const struct profile *profile, const char *name)
{
   bool largest = !strcmp(name, "largest"), at_exit = !strcmp(name, "exit");
   bool is_number = name[0] && !name[strspn(name, "0123456789")];
   const struct snapshot *found = find_peak_or_last(profile, name);

   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      const struct snapshot *snapshot = &profile->snapshots[i];
      bool matches;
      if (largest)
         matches = !snapshot->from_ledger &&
                   (!found || (!profile->is_xtree && is_larger(snapshot, found)));
      else if (at_exit)
         matches = !snapshot->reason || !strcmp(snapshot->reason, "exit");
      else if (is_number)
         matches = snapshot->index == strtoull(name, NULL, 10);
      else
         matches = snapshot->label && !strcmp(snapshot->label, name);
      if (matches)
         found = snapshot;
   }
   return found;
}

const char *
profile_source_file(const struct profile *profile, const char *hash)
{
   return hash ? json_string_value(json_object_get(profile->source_files, hash)) : NULL;
}

const struct snapshot *
profile_marked_peak(const struct profile *profile)
{
   for (uint32_t i = profile->snapshot_count; i-- > 0;) {
      if (profile->snapshots[i].marked_peak)
         return &profile->snapshots[i];
   }
   return NULL;
}

uint64_t
snapshot_bytes_with(const struct profile *profile, const struct snapshot *snapshot,
                    enum frame_kind kind)
{
   uint64_t bytes = 0;
   for (uint32_t i = 0; i < snapshot->row_count; i++) {
      const struct row *row = &snapshot->rows[i];
      if (profile->stacks[row->stack].kinds & 1u << kind)
         bytes += row->bytes + row->name_bytes;
   }
   return bytes;
}

double
snapshot_named_percent(const struct snapshot *snapshot, bool with_overhead)
{
   uint64_t whole = snapshot->ralloc_bytes - (with_overhead ? 0 : snapshot->ralloc_overhead_bytes);
   return whole ? 100 * (double)(whole - snapshot->ralloc_untyped_bytes) / (double)whole : 0;
}

bool
profile_peak_is_exact(const struct profile *profile)
{
   bool saw_the_end = profile->ledger_is_final || (!profile->incomplete && !profile->ended_in_exec);
   return profile->format == PROFILE_IRMEM && saw_the_end && !profile->bypassed &&
          profile->file_count == 1;
}

bool
profile_is_of_mesa(const struct profile *profile)
{
   if (profile->compiler)
      return strstr(profile->compiler, "Mesa");
   return profile->unit_count > 1 || (profile->format == PROFILE_MASSIF && profile_saw_ir(profile));
}

const struct type *
profile_find_type(const struct profile *profile, const char *name)
{
   for (uint32_t i = 0; i < profile->type_count; i++) {
      const struct type *type = &profile->types[i];
      if (type->seen && !type->inferred && !strcmp(type->name, name))
         return type;
   }
   return NULL;
}

static bool
judged_ir(const struct findings *findings)
{
   for (uint32_t i = 0; i < findings->count; i++) {
      if (findings->items[i].status != FINDING_UNCHECKED &&
          rule_name_is_about_ir(findings->items[i].rule))
         return true;
   }
   return false;
}

bool
profile_saw_ir(const struct profile *profile)
{
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      if (profile->snapshots[i].ralloc_bytes || judged_ir(&profile->snapshots[i].findings))
         return true;
   }
   /* Without a census, only the ledger can have told which frames are ralloc's. */
   for (uint32_t i = 0; i < profile->frame_count; i++) {
      if (profile->frames[i].allocator)
         return true;
   }
   return profile->unit_count > 1 || profile->compile_count ||
          (profile->format == PROFILE_MASSIF && profile->type_count > 1);
}
