/* The half of api.h that keeps the handles in step with the application's objects. */
#include "recorder/hooks/api.h"

#include "recorder/api/origins.h"
#include "recorder/api/uses.h"
#include "recorder/decode/mesa/version.h"
#include "recorder/hooks/api_lock.h"
#include "recorder/looks/compiles.h"
#include "recorder/looks/policy.h"
#include "recorder/looks/snapshot.h"
#include "recorder/rules/retained_ir.h"
#include "recorder/rules/rising.h"
#include "recorder/rules/units.h"
#include "recorder/state/settings.h"

#include <string.h>

enum {
   LONGEST_LABEL = 255
};

/* The profile may have the compile's row already. */
static void
rename_compile(const struct handle *handle)
{
   const uint32_t compile = costs_note_names(handle);
   uint32_t *written = &snapshot_profile.records.written.compiles;

   if (compile && compile <= *written)
      ledger.header->written.compiles = *written = compile - 1;
}

struct handle *
irmem_api_create(enum handle_kind kind, struct handle *group, enum stage stage)
{
   struct thread *thread = api_enter(group ? handles_is_ours(group) : handles_is_group(kind));
   if (!thread)
      return NULL;

   struct handle *handle = handles_add(kind, group);
   if (handle)
      handle->stage = stage;
   api_leave(thread, handle);
   return handle;
}

void
irmem_api_identify(struct handle *handle, uint64_t key, uint32_t name)
{
   struct thread *thread = api_enter(handle);
   if (!thread)
      return;

   if (name) {
      handle->name = name;
      rename_compile(handle);
   }
   if (handles_is_group(handle->kind) && !origins.last_early_site)
      origins.last_early_site = __atomic_load_n(&ledger.sites.count, __ATOMIC_RELAXED);
   spans_counts.contexts += handles_is_group(handle->kind);
   api_leave(thread, handles_set_key(handle, key));
}

struct handle *
irmem_api_find(enum handle_kind kind, struct handle *group, uint64_t key)
{
   struct thread *thread = api_enter(key);
   if (!thread)
      return NULL;

   struct handle *handle = handles_find(kind, group ? group->group : NULL, key);
   api_leave(thread, true);
   return handle;
}

/* GL reads the pieces as one text, which ends at the first NUL. */
static size_t
piece_length(const char *const *texts, const int *lengths, int index)
{
   if (!texts[index])
      return 0;
   return lengths && lengths[index] >= 0 ? strnlen(texts[index], lengths[index])
                                         : strlen(texts[index]);
}

void
irmem_api_set_text(struct handle *shader, int count, const char *const *texts, const int *lengths)
{
   uint64_t hash = HASH_BYTES_START;
   size_t size = 0;

   if (!shader || !texts || count < 0)
      return;
   for (int i = 0; i < count; i++) {
      const size_t length = piece_length(texts, lengths, i);
      hash = hash_bytes(hash, texts[i], length);
      size += length;
   }

   struct thread *thread = api_enter(true);
   if (!thread)
      return;
   char *copy = settings.sources ? memory_alloc(size + 1) : NULL;
   char *end = copy;
   for (int i = 0; copy && i < count; i++) {
      if (texts[i])
         end = mempcpy(end, texts[i], piece_length(texts, lengths, i));
   }
   shader->source_hash = hash;
   shader->text = copy;
   api_leave(thread, copy || !settings.sources);
}

void
irmem_api_set_binary(struct handle *shader, const void *bytes, size_t size)
{
   const uint64_t hash = shader && bytes ? hash_bytes(HASH_BYTES_START, bytes, size) : 0;
   struct thread *thread = api_enter(shader);
   if (!thread)
      return;

   shader->source_hash = hash;
   shader->text = NULL;
   api_leave(thread, true);
}

void
irmem_api_set_label(struct handle *handle, const char *label, int length)
{
   char text[LONGEST_LABEL + 1] = "";
   struct thread *thread = api_enter(handle);
   if (!thread)
      return;

   if (label)
      strncat(text, label, length < 0 || length > LONGEST_LABEL ? LONGEST_LABEL : length);
   if (strcmp(text, handle->label ? handle->label : "") != 0) {
      handle->label = *text ? memory_strdup(text) : NULL;
      units_note_label(handle);
      rename_compile(handle);
   }
   api_leave(thread, handle->label || !*text);
}

void
irmem_api_set_driver(struct handle *device, const char *text)
{
   struct thread *thread = api_enter(device);
   if (!thread)
      return;

   version_note_driver(text);
   api_leave(thread, true);
}

void
irmem_api_attach(struct handle *parent, struct handle *part, enum stage stage)
{
   struct thread *thread = api_enter(parent && part);

   if (thread)
      api_leave(
         thread,
         handles_attach(parent, (struct part){part, stage == STAGE_UNKNOWN ? part->stage : stage}));
}

void
irmem_api_join(struct handle *first, struct handle *next)
{
   struct thread *thread = api_enter(first && next);
   if (!thread)
      return;

   struct handle *last = first;
   while (last->next_in_call)
      last = last->next_in_call;
   last->next_in_call = next;
   next->first_in_call = first;
   first->users++;
   api_leave(thread, true);
}

void
irmem_api_detach(struct handle *parent, struct handle *part)
{
   struct thread *thread = api_enter(parent);
   if (!thread)
      return;

   handles_detach(parent, part);
   api_leave(thread, true);
}

void
irmem_api_delete(struct handle *handle)
{
   if (!handle || !handles_is_ours(handle))
      return;
   compiles_await(handles_is_group(handle->kind) ? NULL : handle);
   struct thread *thread = api_enter(true);
   if (!thread)
      return;

   policy_delete(handle);
   api_leave(thread, true);
}

void
irmem_api_close_display(uint64_t display)
{
   compiles_await(NULL);
   struct thread *thread = api_enter(true);
   if (!thread)
      return;

   policy_close_display(display);
   api_leave(thread, true);
}

/* Returns the new one. */
static struct handle *
replace_in_use(struct handle *old, struct handle *new)
{
   if (new) {
      new->users++;
      uses_note(new, false);
   }
   if (old)
      handles_release(old);
   return new;
}

void
irmem_api_use_program(struct handle *program)
{
   struct handle *context = irmem_api_current_context();
   struct handle *old = context ? context->program : NULL;

   if (old && old != program && old->is_deleted)
      compiles_await(old);
   struct thread *thread = api_enter(context);
   if (!thread)
      return;

   context->program = replace_in_use(context->program, program);
   api_leave(thread, true);
}

void
irmem_api_bind_program_pipeline(struct handle *pipeline)
{
   struct handle *context = irmem_api_current_context();
   struct thread *thread = api_enter(context);
   if (!thread)
      return;

   context->program_pipeline = replace_in_use(context->program_pipeline, pipeline);
   api_leave(thread, true);
}

/* A program binary could have any stage. */
static uint32_t
stages_of(const struct handle *program)
{
   uint32_t bits = 1u << STAGE_UNKNOWN;

   for (size_t i = 0; i < program->sources->count; i++) {
      const enum stage stage = program->sources->items[i].stage;
      bits |= stage == STAGE_UNKNOWN ? UINT32_MAX : 1u << stage;
   }
   return bits;
}

void
irmem_api_use_stages(struct handle *pipeline, uint32_t stage_bits, struct handle *program)
{
   struct thread *thread = api_enter(pipeline);
   if (!thread)
      return;

   /* The program may be deleted already, and must not go between the two steps. */
   bool had_memory = true;
   replace_in_use(NULL, program);
   handles_detach_stages(pipeline, stage_bits);
   for (enum stage stage = 0; program && stage <= STAGE_UNKNOWN; stage++) {
      if ((stage_bits & stages_of(program)) >> stage & 1)
         had_memory &= handles_attach(pipeline, (struct part){program, stage});
   }
   replace_in_use(program, NULL);
   pipeline->draws = 0;
   api_leave(thread, had_memory);
}

void
irmem_api_make_current(struct handle *context)
{
   struct thread *thread = api_enter(true);
   if (!thread)
      return;

   thread->spans.context = replace_in_use(thread->spans.context, context);
   api_leave(thread, true);
}

struct handle *
irmem_api_current_context(void)
{
   return threads_self ? threads_self->spans.context : NULL;
}

void
irmem_api_present(void)
{
   struct thread *thread = api_enter(true);
   if (!thread)
      return;

   spans_counts.frames++;
   const bool had_memory = retained_ir_after_frame(thread) && rising_sample_if_due();
   if (had_memory)
      policy_after_frame();
   api_leave(thread, had_memory);
}
