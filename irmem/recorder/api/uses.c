#include "recorder/api/uses.h"

#include "recorder/api/spans.h"

PER_RUN static VECTOR(id_list) recordings;
PER_RUN static struct map recording_ids; /* by command buffer */

static void
note_one(struct handle *handle, bool is_drawn_with)
{
   const unsigned now = __atomic_load_n(&handles_all.count, __ATOMIC_RELAXED);
   const unsigned frame = spans_counts.frames;

   if (handle->last_use != now || handle->last_frame != frame) {
      if (handle->last_use && frame > handle->last_frame + 1 &&
          now - handle->last_use > handle->longest_pause)
         handle->longest_pause = now - handle->last_use;
      if (!handle->last_use)
         handle->first_frame = frame;
      handle->last_use = now;
      handle->last_frame = frame;
   }
   if (is_drawn_with && !handle->was_drawn_with)
      handle->was_drawn_with = true;
}

void
uses_note(struct handle *handle, bool is_drawn_with)
{
   if (handle->kind != HANDLE_PROGRAM_PIPELINE) {
      note_one(handle, is_drawn_with);
      return;
   }
   vector_foreach(&handle->parts, part)
      note_one(part->handle, is_drawn_with);
}

static id_list *
recording_of(uint64_t command_buffer)
{
   uint32_t *id = map_at(&recording_ids, command_buffer);

   if (id && !*id && vector_reserve(&recordings, recordings.count + 1))
      *id = ++recordings.count;
   return id && *id ? &recordings.items[*id - 1] : NULL;
}

bool
uses_begin_recording(uint64_t command_buffer)
{
   id_list *recording = recording_of(command_buffer);

   if (recording)
      recording->count = 0;
   return recording;
}

bool
uses_record(uint64_t command_buffer, struct handle *handle)
{
   id_list *recording = recording_of(command_buffer);
   uint32_t *id = recording ? vector_push(recording) : NULL;

   if (id)
      *id = handle->id;
   note_one(handle, true);
   return id;
}

/* Nothing has come back into use, so this is no end of a pause. */
static void
refresh(struct handle *handle)
{
   handle->last_use = handles_all.count;
   handle->last_frame = spans_counts.frames;
}

void
uses_catch_up(void)
{
   vector_foreach(&recordings, recording) {
      vector_foreach(recording, id)
         refresh(handles_get(*id));
   }
   handles_foreach(context)
   {
      struct handle *current = handles_drawing(context);
      if (current)
         refresh(current);
      for (size_t i = 0; current && current->kind != HANDLE_PROGRAM && i < current->parts.count;
           i++)
         refresh(current->parts.items[i].handle);
   }
}
