/* --format pprof: a heap profile with the metrics of Go's. A live sample has its type, owner and
 * shader as labels. What the run allocated is known by stack alone, so it has samples of its own.
 */
#include <string.h>
#include <zlib.h>

#include "pprof.pb-c.h"
#include "reader/emit/formats.h"
#include "reader/model/focus.h"
#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "reader/model/names.h"

/* In the gzip header, by which -o knows the file. */
#define COMMENT "irmem-report --format pprof"

enum sample_value {
   LIVE_BYTES,
   LIVE_OBJECTS,
   ALLOCATED_BYTES,
   ALLOCATIONS,
   VALUE_COUNT,
};

struct pprof_writer {
   const struct report *report;
   Pprof__Profile message;
   struct index *strings, *functions, *locations;
   struct call_trace *trace;
};

/* Adds a message of that descriptor to a repeated field of `parent`, and gives it. */
#define ADD_MESSAGE(writer, parent, field, descriptor)                                             \
   (*APPEND(writer, (parent)->field, (parent)->n_##field) = new_message(writer, &(descriptor)))

static void *
new_message(const void *context, const ProtobufCMessageDescriptor *descriptor)
{
   void *message = memory_check(talloc_size(context, descriptor->sizeof_message));
   protobuf_c_message_init(descriptor, message);
   return message;
}

/* `text` must outlive the writer. */
static int64_t
string_id(struct pprof_writer *writer, const char *text)
{
   Pprof__Profile *message = &writer->message;
   uint32_t *ordinal = index_at_text(writer->strings, text, 0);
   if (!*ordinal) {
      *APPEND(writer, message->strings, message->n_strings) = (char *)text;
      *ordinal = (uint32_t)message->n_strings;
   }
   return *ordinal - 1;
}

static uint64_t
function_id(struct pprof_writer *writer, const struct step *step)
{
   const char *name = step_label(writer, writer->report->profile, step);
   int64_t full_name = string_id(writer, name);
   int64_t file = string_id(writer, step->place ? step->place->file : "");
   uint32_t *id = index_at(writer->functions, (uint64_t)full_name, (uint64_t)file);
   if (!*id) {
      Pprof__Function *function =
         ADD_MESSAGE(writer, &writer->message, functions, pprof__function__descriptor);
      function->id = *id = (uint32_t)writer->message.n_functions;
      function->name = string_id(writer, name_shorten(writer, name));
      function->full_name = full_name;
      function->file = file;
   }
   return *id;
}

/* For `count` steps of one frame. */
static uint64_t
location_id(struct pprof_writer *writer, const struct step *steps, uint32_t count)
{
   uint32_t *id = index_at(writer->locations, (uintptr_t)steps->frame, count);
   if (*id)
      return *id;
   Pprof__Location *location =
      ADD_MESSAGE(writer, &writer->message, locations, pprof__location__descriptor);
   location->id = *id = (uint32_t)writer->message.n_locations;
   location->mapping = steps->frame->module ? steps->frame->module : writer->message.n_mappings;
   location->address = steps->frame->offset;
   for (uint32_t i = 0; i < count; i++) {
      Pprof__Line *line = ADD_MESSAGE(writer, location, lines, pprof__line__descriptor);
      line->function = function_id(writer, &steps[i]);
      line->line = steps[i].place ? steps[i].place->line : 0;
   }
   return location->id;
}

static void
add_label(struct pprof_writer *writer, Pprof__Sample *sample, const char *key, const char *text)
{
   if (!text || !*text)
      return;
   Pprof__Label *label = ADD_MESSAGE(writer, sample, labels, pprof__label__descriptor);
   label->key = string_id(writer, key);
   label->text = string_id(writer, text);
}

static Pprof__Sample *
add_sample(struct pprof_writer *writer, uint32_t stack, uint32_t region)
{
   const struct profile *profile = writer->report->profile;
   Pprof__Sample *sample =
      ADD_MESSAGE(writer, &writer->message, samples, pprof__sample__descriptor);
   sample->n_values = writer->message.n_metrics;
   sample->values = NEW_ARRAY(sample, int64_t, VALUE_COUNT);

   const struct call_trace *trace = writer->trace;
   trace_read(writer->trace, profile, stack);
   for (uint32_t first = trace->first, end = first; first < trace->count; first = ++end) {
      while (step_is_inlined(&trace->steps[end]))
         end++;
      uint64_t id = location_id(writer, &trace->steps[first], end - first + 1);
      *APPEND(sample, sample->locations, sample->n_locations) = id;
   }
   add_label(writer, sample, "pass", trace_pass(trace, LEVEL_PASS));
   add_label(writer, sample, "region", region ? region_path(sample, profile, region) : NULL);
   return sample;
}

static void
add_samples(struct pprof_writer *writer)
{
   const struct report *report = writer->report;
   const struct profile *profile = report->profile;
   for (const struct row *row = report->rows; row < report->rows + report->row_count; row++) {
      Pprof__Sample *sample = add_sample(writer, row->stack, row->region);
      sample->values[LIVE_BYTES] = (int64_t)(row->bytes + row->name_bytes);
      sample->values[LIVE_OBJECTS] = (int64_t)row->count;
      const struct type *type = &profile->types[row->type];
      add_label(writer, sample, "type", type_label(sample, type->name, type->inferred));
      add_label(writer, sample, "owner", row->owner ? profile->owners[row->owner] : NULL);
      add_label(writer, sample, "holder", row->holder ? profile->holders[row->holder].name : NULL);
      if (row->unit)
         add_label(writer, sample, "shader",
                   row->unit == UNIT_OTHERS ? "smaller shaders"
                                            : unit_label(sample, &profile->units[row->unit]));
   }

   for (uint32_t i = 0; report->has_totals && i < profile->total_count; i++) {
      const struct site_total *total = &profile->totals[i];
      if (total->carved || !focus_includes(report->focus, total->stack, 0))
         continue;
      Pprof__Sample *sample = add_sample(writer, total->stack, total->region);
      sample->values[ALLOCATED_BYTES] = (int64_t)total->bytes;
      sample->values[ALLOCATIONS] = (int64_t)total->allocations;
   }
}

/* A metric that the profile lacks is left out, and not given as zero. */
static void
add_metrics(struct pprof_writer *writer)
{
   static const char *const names[VALUE_COUNT][2] = {
      [LIVE_BYTES] = {"inuse_space", "bytes"},
      [LIVE_OBJECTS] = {"inuse_objects", "count"},
      [ALLOCATED_BYTES] = {"alloc_space", "bytes"},
      [ALLOCATIONS] = {"alloc_objects", "count"},
   };
   const struct report *report = writer->report;
   static const char *const temporary[] = {"temporary_objects", "count"};
   static const char *const mapped[] = {"mapped_space", "bytes"};
   enum metric chosen = report->snapshot->metric;
   const char *const *only = chosen == METRIC_TEMPORARY ? temporary
                             : chosen == METRIC_MAPPED  ? mapped
                             : chosen != METRIC_LIVE
                                ? names[chosen == METRIC_ALLOCATED ? ALLOCATED_BYTES : ALLOCATIONS]
                             : report->snapshot->counts_blocks ? names[LIVE_OBJECTS]
                                                               : NULL;
   unsigned count = only || report->profile->format != PROFILE_IRMEM ? 1
                    : report->has_totals                             ? VALUE_COUNT
                                                                     : ALLOCATED_BYTES;
   for (unsigned i = 0; i < count; i++) {
      const char *const *name = only ? only : names[i];
      Pprof__Metric *metric =
         ADD_MESSAGE(writer, &writer->message, metrics, pprof__metric__descriptor);
      metric->name = string_id(writer, name[0]);
      metric->unit = string_id(writer, name[1]);
   }
   writer->message.default_metric = writer->message.metrics[0]->name;
}

/* A module's id is its mapping's, and one more takes the frames that have no module. */
static void
add_mappings(struct pprof_writer *writer)
{
   const struct profile *profile = writer->report->profile;
   for (uint32_t id = 1; id <= profile->module_count; id++) {
      Pprof__Mapping *mapping =
         ADD_MESSAGE(writer, &writer->message, mappings, pprof__mapping__descriptor);
      mapping->id = id;
      mapping->end = INT64_MAX;
      mapping->has_functions = true;
      if (id < profile->module_count) {
         mapping->path = string_id(writer, profile->modules[id].path);
         mapping->build_id = string_id(writer, profile->modules[id].build_id);
      }
   }
}

static void
write_compressed(const void *context, uint8_t *bytes, size_t size, FILE *file)
{
   enum {
      GZIP_WINDOW = MAX_WBITS + 16,
      MEMORY_LEVEL = 8
   };
   z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
   gz_header header = {.comment = (Bytef *)COMMENT};
   int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                             Z_DEFAULT_STRATEGY);
   memory_check(status == Z_OK ? &stream : NULL);
   deflateSetHeader(&stream, &header);
   stream.avail_out = (uInt)deflateBound(&stream, size);
   uint8_t *compressed = stream.next_out = NEW_ARRAY(context, uint8_t, stream.avail_out);
   deflate(&stream, Z_FINISH);
   fwrite(compressed, 1, stream.total_out, file);
   deflateEnd(&stream);
}

static void
write_pprof(const struct report *report, FILE *file)
{
   struct pprof_writer *writer = NEW(NULL, struct pprof_writer);
   *writer = (struct pprof_writer){report,
                                   PPROF__PROFILE__INIT,
                                   index_create(writer),
                                   index_create(writer),
                                   index_create(writer),
                                   trace_create(writer)};
   Pprof__Profile *message = &writer->message;
   string_id(writer, "");
   if (report->profile->command)
      *APPEND(writer, message->comments, message->n_comments) =
         string_id(writer, report->profile->command);
   add_metrics(writer);
   add_mappings(writer);
   add_samples(writer);

   uint8_t *bytes = NEW_ARRAY(writer, uint8_t, pprof__profile__get_packed_size(message));
   write_compressed(writer, bytes, pprof__profile__pack(message, bytes), file);
   talloc_free(writer);
}

static const char *
refuse_pprof(bool is_diff)
{
   return is_diff ? "--format pprof holds one profile; write two, and give pprof -diff_base" : NULL;
}

const struct format pprof_format = {
   .name = "pprof",
   .summary = "live and allocated memory for pprof",
   .file_names = "*.@(pprof|pb.gz)",
   .write = write_pprof,
   .signature = "^\x1f\x8b.{8}" COMMENT,
   .refusal = refuse_pprof,
   .is_export = true,
   .is_binary = true,
};
