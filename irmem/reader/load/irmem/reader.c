#include "reader/load/irmem/reader.h"

#include <inttypes.h>

#include "reader/model/index.h"

static uint32_t
undefined(struct reader *reader, const char *kind, uint64_t id)
{
   return record_fail(&reader->record, "%s %" PRId64 " is used but not defined", kind, (int64_t)id);
}

uint32_t
reader_id(struct reader *reader, enum id_kind kind, uint64_t id)
{
   static const char *const kinds[] = {"module", "region", "type",  "owner",
                                       "shader", "thread", "holder"};
   if (!id)
      return 0;
   uint32_t stored = *index_at(reader->ids, id, kind);
   return stored ? stored - 1 : undefined(reader, kinds[kind], id);
}

uint32_t *
reader_slot(struct reader *reader, enum id_kind kind, const json_t *object)
{
   uint64_t id = reader_number(reader, object, "id");
   if (!id)
      record_fail(&reader->record, "`id` is missing or 0");
   return index_at(reader->ids, id, kind);
}

uint32_t
reader_frame(struct reader *reader, uint64_t id)
{
   if (id >= reader->profile->frame_count - FRAME_ID_SHIFT)
      return undefined(reader, "frame", id);
   return id ? (uint32_t)id + FRAME_ID_SHIFT : 0;
}

uint32_t
reader_stack(struct reader *reader, uint64_t id)
{
   if (id < reader->stack_count && reader->stacks[id])
      return reader->stacks[id];
   return id ? undefined(reader, "stack", id) : 0;
}

struct site_definition
reader_site(struct reader *reader, uint64_t id)
{
   const bool is_known = !id || (id < reader->site_count && reader->sites[id].is_defined);
   return reader->sites[is_known ? id : undefined(reader, "site", id)];
}

uint64_t
reader_number(struct reader *reader, const json_t *object, const char *key)
{
   return record_number(&reader->record, json_object_get(object, key), key);
}

const char *
reader_text(struct reader *reader, const json_t *object, const char *key)
{
   const char *text = record_string(&reader->record, json_object_get(object, key), key);
   return text && *text ? profile_text(reader->profile, text) : NULL;
}

const json_t *
reader_array(struct reader *reader, const json_t *object, const char *key)
{
   return record_array(&reader->record, json_object_get(object, key), key);
}

const char *
reader_name(struct reader *reader, const json_t *value, const char *what)
{
   const char *text = record_string(&reader->record, value, what);
   if (!text)
      record_fail(&reader->record, "`%s` is missing", what);
   return profile_text(reader->profile, text ? text : "");
}
