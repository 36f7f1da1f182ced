/* The half of api.h that keeps the handles in step with the application's objects. */
#include "recorder/hooks/api.h"

#include "recorder/decode/mesa/version.h"
#include "recorder/heap/trends.h"
#include "recorder/looks/compiles.h"
#include "recorder/looks/policy.h"
#include "recorder/looks/snapshot.h"
#include "recorder/rules/retained_ir.h"
#include "recorder/rules/units.h"
#include "recorder/state/settings.h"
#include "recorder/state/state.h"

#include <string.h>

enum {
   LONGEST_LABEL = 255
};

PER_RUN static struct map serials;
PER_RUN static uint32_t last_serial;

/* The calling thread, with state_lock, or NULL. */
static struct thread *
enter(bool is_wanted)
{
   struct thread *thread = is_wanted && state_is_recording() ? threads_enter() : NULL;

   if (thread)
      lock_take(&state_lock);
   return thread;
}

static void
leave(struct thread *thread, bool had_memory)
{
   lock_release(&state_lock);
   if (!had_memory)
      state_fail_for_memory();
   threads_leave(thread);
}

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
   struct thread *thread = enter(group ? handles_is_ours(group) : handles_is_group(kind));
   if (!thread)
      return NULL;

   struct handle *handle = handles_add(kind, group);
   if (handle)
      handle->stage = stage;
   leave(thread, handle);
   return handle;
}

void
irmem_api_identify(struct handle *handle, uint64_t key, uint32_t name)
{
   struct thread *thread = enter(handle);
   if (!thread)
      return;

   if (name) {
      handle->name = name;
      rename_compile(handle);
   }
   spans_counts.contexts += handles_is_group(handle->kind);
   leave(thread, handles_set_key(handle, key));
}

struct handle *
irmem_api_find(enum handle_kind kind, struct handle *group, uint64_t key)
{
   struct thread *thread = enter(key);
   if (!thread)
      return NULL;

   struct handle *handle = handles_find(kind, group ? group->group : NULL, key);
   leave(thread, true);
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

   struct thread *thread = enter(true);
   if (!thread)
      return;
   char *copy = settings.sources ? memory_alloc(size + 1) : NULL;
   for (int i = 0; copy && i < count; i++)
      strncat(copy, texts[i] ? texts[i] : "", piece_length(texts, lengths, i));
   shader->source_hash = hash;
   shader->text = copy;
   leave(thread, copy || !settings.sources);
}

void
irmem_api_set_binary(struct handle *shader, const void *bytes, size_t size)
{
   const uint64_t hash = shader && bytes ? hash_bytes(HASH_BYTES_START, bytes, size) : 0;
   struct thread *thread = enter(shader);
   if (!thread)
      return;

   shader->source_hash = hash;
   shader->text = NULL;
   leave(thread, true);
}

void
irmem_api_set_label(struct handle *handle, const char *label, int length)
{
   char text[LONGEST_LABEL + 1] = "";
   struct thread *thread = enter(handle);
   if (!thread)
      return;

   if (label)
      strncat(text, label, length < 0 || length > LONGEST_LABEL ? LONGEST_LABEL : length);
   if (strcmp(text, handle->label ? handle->label : "") != 0) {
      handle->label = *text ? memory_strdup(text) : NULL;
      units_note_label(handle);
      rename_compile(handle);
   }
   leave(thread, handle->label || !*text);
}

void
irmem_api_set_driver(struct handle *device, const char *text)
{
   struct thread *thread = enter(device);
   if (!thread)
      return;

   version_note_driver(text);
   leave(thread, true);
}

void
irmem_api_attach(struct handle *parent, struct handle *part, enum stage stage)
{
   struct thread *thread = enter(parent && part);

   if (thread)
      leave(thread, handles_attach(
                       parent, (struct part){part, stage == STAGE_UNKNOWN ? part->stage : stage}));
}

void
irmem_api_join(struct handle *first, struct handle *next)
{
   struct thread *thread = enter(first && next);
   if (!thread)
      return;

   struct handle *last = first;
   while (last->next_in_call)
      last = last->next_in_call;
   last->next_in_call = next;
   next->first_in_call = first;
   first->users++;
   leave(thread, true);
}

void
irmem_api_renew_serial(uint64_t key)
{
   struct thread *thread = enter(key);
   if (!thread)
      return;

   uint32_t *serial = map_at(&serials, key);
   if (serial)
      *serial = ++last_serial;
   leave(thread, serial);
}

uint32_t
irmem_api_serial(uint64_t key)
{
   struct thread *thread = enter(key);
   if (!thread)
      return 0;

   const uint32_t serial = map_get(&serials, key);
   leave(thread, true);
   return serial;
}

void
irmem_api_detach(struct handle *parent, struct handle *part)
{
   struct thread *thread = enter(parent);
   if (!thread)
      return;

   handles_detach(parent, part);
   leave(thread, true);
}

void
irmem_api_delete(struct handle *handle)
{
   if (!handle || !handles_is_ours(handle))
      return;
   compiles_await(handles_is_group(handle->kind) ? NULL : handle);
   struct thread *thread = enter(true);
   if (!thread)
      return;

   policy_delete(handle);
   leave(thread, true);
}

void
irmem_api_close_display(uint64_t display)
{
   compiles_await(NULL);
   struct thread *thread = enter(true);
   if (!thread)
      return;

   policy_close_display(display);
   leave(thread, true);
}

/* Returns the new one. */
static struct handle *
replace_in_use(struct handle *old, struct handle *new)
{
   if (new) {
      new->users++;
      new->last_use = handles_all.count;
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
   struct thread *thread = enter(context);
   if (!thread)
      return;

   context->program = replace_in_use(context->program, program);
   leave(thread, true);
}

void
irmem_api_bind_program_pipeline(struct handle *pipeline)
{
   struct handle *context = irmem_api_current_context();
   struct thread *thread = enter(context);
   if (!thread)
      return;

   context->program_pipeline = replace_in_use(context->program_pipeline, pipeline);
   leave(thread, true);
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
   struct thread *thread = enter(pipeline);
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
   if (program)
      program->last_use = UINT32_MAX;
   pipeline->draws = 0;
   leave(thread, had_memory);
}

void
irmem_api_make_current(struct handle *context)
{
   struct thread *thread = enter(true);
   if (!thread)
      return;

   thread->spans.context = replace_in_use(thread->spans.context, context);
   leave(thread, true);
}

struct handle *
irmem_api_current_context(void)
{
   return threads_self ? threads_self->spans.context : NULL;
}

void
irmem_api_present(void)
{
   struct thread *thread = enter(true);
   if (!thread)
      return;

   spans_counts.frames++;
   const bool had_memory = retained_ir_after_frame(thread) && trends_sample_if_due();
   if (had_memory)
      policy_after_frame();
   leave(thread, had_memory);
}
