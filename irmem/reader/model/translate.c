#include "reader/model/translate.h"

#include "reader/model/index.h"
#include "reader/model/memory.h"

struct translation *
translation_create(const void *context, struct profile *into)
{
   struct translation *translation = NEW(context, struct translation);
   translation->into = into;
   translation->known_frames = index_create(translation);
   translation->known_places = index_create(translation);
   translation->known_stacks = index_create_by_id(translation);
   translation->known_regions = index_create(translation);
   translation->known_threads = index_create(translation);
   translation->known_sums = index_create_by_id(translation);
   return translation;
}

static uint32_t *
renew_ids(struct translation *translation, uint32_t *old, uint32_t count)
{
   talloc_free(old);
   return NEW_ARRAY(translation, uint32_t, count);
}

static uint32_t
add_region(struct translation *translation, const struct region *region)
{
   struct profile *into = translation->into;
   uint32_t parent = translation->regions[region->parent];
   const char *key = FORMAT(translation, "%s\n%s\n%u", region->name, region->file, region->line);
   uint32_t *id = index_at_text(translation->known_regions, key, parent);
   if (!*id) {
      *id = into->region_count;
      *APPEND(into, into->regions, into->region_count) = (struct region){
         .parent = parent,
         .depth = region->depth,
         .name = profile_text(into, region->name),
         .file = profile_text(into, region->file),
         .line = region->line,
      };
   }

   struct region *sum = &into->regions[*id];
   sum->calls += region->calls;
   sum->allocations += region->allocations;
   sum->bytes += region->bytes;
   sum->kept_bytes += region->kept_bytes;
   sum->peak_bytes = MAX(sum->peak_bytes, region->peak_bytes);
   return *id;
}

/* Threads of different runs are one if they have the same name. */
static uint32_t
add_thread(struct translation *translation, const char *name)
{
   struct profile *into = translation->into;
   name = profile_text(into, name);
   uint32_t *ordinal = index_at(translation->known_threads, (uintptr_t)name, 0);
   *FIND_OR_APPEND(into, into->threads, into->thread_count, ordinal) = name;
   return *ordinal - 1;
}

static void
add_unit(struct profile *into, const struct unit *unit, const char *file)
{
   struct unit *copy = APPEND(into, into->units, into->unit_count);
   *copy = *unit;
   copy->file = profile_text(into, file);
   copy->self.label = profile_text(into, unit->self.label);
   copy->parent.label = profile_text(into, unit->parent.label);
   copy->stage = profile_text(into, unit->stage);
   copy->source_hash = profile_text(into, unit->source_hash);
   copy->source = unit->source ? FORMAT(into, "%s", unit->source) : NULL;
   copy->findings = (struct findings){0};
   for (uint32_t i = 0; i < unit->findings.count; i++) {
      struct finding finding = unit->findings.items[i];
      finding.rule = profile_text(into, finding.rule);
      *findings_add(into, &copy->findings, finding.rule) = finding;
   }
}

void
translation_begin(struct translation *translation, const struct profile *from)
{
   struct profile *into = translation->into;
   translation->from = from;
   translation->types = renew_ids(translation, translation->types, from->type_count);
   translation->owners = renew_ids(translation, translation->owners, from->owner_count);
   translation->holders = renew_ids(translation, translation->holders, from->holder_count);
   translation->regions = renew_ids(translation, translation->regions, from->region_count);
   translation->threads = renew_ids(translation, translation->threads, from->thread_count);
   translation->frames = renew_ids(translation, translation->frames, from->frame_count);
   translation->stacks = renew_ids(translation, translation->stacks, from->stack_count);

   for (uint32_t i = 1; i < from->type_count; i++) {
      const struct type *type = &from->types[i];
      translation->types[i] = profile_add_type(into, type->name, type->kind, type->inferred);
      into->types[translation->types[i]].seen |= type->seen;
   }
   for (uint32_t i = 1; i < from->owner_count; i++)
      translation->owners[i] = profile_add_owner(into, from->owners[i]);
   for (uint32_t i = 1; i < from->holder_count; i++) {
      struct holder holder = from->holders[i];
      const struct module *module = &from->modules[holder.module];
      holder.module = holder.module ? profile_add_module(into, module->path, module->build_id) : 0;
      translation->holders[i] = profile_add_holder(into, holder);
   }
   for (uint32_t i = 1; i < from->region_count; i++)
      translation->regions[i] = add_region(translation, &from->regions[i]);
   for (uint32_t i = 1; i < from->thread_count; i++)
      translation->threads[i] = add_thread(translation, from->threads[i]);
   translation->unit_offset = into->unit_count - 1;
   for (uint32_t i = 1; i < from->unit_count; i++)
      add_unit(into, &from->units[i], from->path);
}

static uint32_t
copy_frame(struct profile *into, const struct frame *frame, uint32_t module)
{
   uint32_t id = profile_add_frame(into, module, frame->offset);
   for (uint32_t i = 0; i < frame->place_count; i++) {
      const struct place *place = &frame->places[i];
      profile_add_place(into, id, place->function, place->file, place->line, place->column);
      struct place *copy = &into->frames[id].places[i];
      copy->allocator = place->allocator;
      for (enum pass_level level = 0; level < LEVEL_COUNT; level++)
         copy->passes[level] = profile_text(into, place->passes[level]);
   }
   return id;
}

/* An address does not identify a frame: Massif gives inlined calls that of their caller, and a
 * library with no build ID may have been rebuilt between two runs. */
static uint32_t
translate_frame(struct translation *translation, uint32_t id)
{
   struct profile *into = translation->into;
   const struct frame *frame = &translation->from->frames[id];
   if (frame->kind != FRAME_CODE)
      return id;
   if (translation->frames[id])
      return translation->frames[id];

   const struct module *source = &translation->from->modules[frame->module];
   uint32_t module = profile_add_module(into, source->path, source->build_id);
   const char *key = profile_text(into, "");
   uint64_t place = module;
   if (frame->places) {
      key = profile_text(into, frame->places[0].function);
      place |= (uint64_t)frame->places[0].line << 32;
   }
   uint32_t *known = index_at(translation->known_frames, frame->offset,
                              index_pair(translation->known_places, (uintptr_t)key, place));
   if (!*known)
      *known = copy_frame(into, frame, module);

   struct frame *copy = &into->frames[*known];
   copy->allocator |= frame->allocator;
   copy->call_peak = MAX(copy->call_peak, frame->call_peak);
   copy->function_peak = MAX(copy->function_peak, frame->function_peak);
   translation->frames[id] = *known;
   return *known;
}

uint32_t
translate_stack(struct translation *translation, uint32_t id)
{
   if (!id || translation->stacks[id])
      return translation->stacks[id];

   const struct stack *stack = &translation->from->stacks[id];
   uint32_t base = translate_stack(translation, stack->base);
   uint32_t frame = translate_frame(translation, stack->frame);
   uint32_t *known =
      index_at(translation->known_stacks, base, (uint64_t)frame << 1 | stack->frame_is_caller);
   if (!*known)
      *known = (stack->frame_is_caller ? profile_add_caller : profile_add_callee)(translation->into,
                                                                                  base, frame);
   translation->stacks[id] = *known;
   return *known;
}

struct row
translate_row(struct translation *translation, const struct row *row)
{
   struct row copy = *row;
   copy.type = translation->types[row->type];
   copy.stack = translate_stack(translation, row->stack);
   copy.region = translation->regions[row->region];
   copy.thread = translation->threads[row->thread];
   copy.owner = translation->owners[row->owner];
   copy.holder = translation->holders[row->holder];
   copy.unit += row->unit && row->unit != UNIT_OTHERS ? translation->unit_offset : 0;
   return copy;
}

static void
add_sums(struct translation *translation, struct row_list *into, const struct row_list *from,
         uint64_t list)
{
   for (uint32_t i = 0; i < from->count; i++) {
      const struct row row = translate_row(translation, &from->items[i]);
      uint32_t *ordinal = index_at(translation->known_sums, (uint64_t)row.type << 32 | row.stack,
                                   list << 32 | row.thread);
      struct row *sum = FIND_OR_APPEND(translation->into, into->items, into->count, ordinal);
      *sum = (struct row){.type = row.type,
                          .stack = row.stack,
                          .thread = row.thread,
                          .count = sum->count + row.count,
                          .bytes = sum->bytes + row.bytes};
   }
}

/* A sum that lacks the compiles of one part would explain nothing. */
static void
translate_compile_sums(struct translation *translation)
{
   struct compile_sums *into = &translation->into->compile_sums;
   const struct compile_sums *from = &translation->from->compile_sums;
   const bool is_first = !translation->into->compile_count;
   into->has_sites = from->has_sites && (is_first || into->has_sites);
   into->has_types = from->has_types && (is_first || into->has_types);
   for (enum compile_figure figure = 0; figure < BYTE_FIGURES; figure++)
      add_sums(translation, &into->sites[figure], &from->sites[figure], figure);
   add_sums(translation, &into->kept_types, &from->kept_types, BYTE_FIGURES);
}

void
translate_compiles(struct translation *translation)
{
   struct profile *into = translation->into;
   const struct profile *from = translation->from;
   if (from->compile_count)
      translate_compile_sums(translation);
   for (uint32_t i = 0; i < from->compile_count; i++) {
      const struct compile *compile = &from->compiles[i];
      struct compile copy = *compile;
      copy.call = profile_text(into, compile->call);
      copy.noun = profile_text(into, compile->noun);
      copy.label = profile_text(into, compile->label);
      copy.file = profile_text(into, from->path);
      copy.thread = translation->threads[compile->thread];
      copy.stack = translate_stack(translation, compile->stack);
      copy.source_hashes = NEW_ARRAY(into, const char *, compile->source_count);
      for (uint32_t j = 0; j < compile->source_count; j++)
         copy.source_hashes[j] = profile_text(into, compile->source_hashes[j]);
      copy.rows = compile->row_count ? NEW_ARRAY(into, struct row, compile->row_count) : NULL;
      for (uint32_t j = 0; j < compile->row_count; j++)
         copy.rows[j] = translate_row(translation, &compile->rows[j]);
      copy.abandoned = NEW_ARRAY(into, struct abandoned_site, compile->abandoned_count);
      for (uint32_t j = 0; j < compile->abandoned_count; j++) {
         struct abandoned_site *site = &copy.abandoned[j];
         *site = compile->abandoned[j];
         site->stack = translate_stack(translation, site->stack);
         site->parent_stack = translate_stack(translation, site->parent_stack);
         site->type = translation->types[site->type];
         site->parent_type = translation->types[site->parent_type];
      }
      *APPEND(into, into->compiles, into->compile_count) = copy;
   }
}
