/* The order of an irmem profile's lines: its header, its end, and what a killed run leaves. */
#include "load/irmem_profile.h"

#include <inttypes.h>
#include <string.h>

#include "load/input.h"
#include "load/irmem_reader.h"
#include "model/index.h"
#include "model/memory.h"

#define NEWEST_VERSION 2

static void
read_header(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   struct record *record = &reader->record;
   if (reader->has_header)
      record_fail(record, "a second profile starts here; name the two files separately");
   reader->has_header = true;

   uint64_t version = record_number(record, record_require(record, object, "version"), "version");
   if (version > NEWEST_VERSION)
      input_fail_file(record->input,
                      "the profile has format version %" PRIu64
                      ", and this irmem-report reads up to %d: use a newer irmem",
                      version, NEWEST_VERSION);
   reader->version = version;
   profile->parent_pid = reader_number(reader, object, "parent");
   profile->inherited_bytes = reader_number(reader, object, "inherited_bytes");
   profile->scope = reader_name(reader, json_object_get(object, "scope"), "scope");

   const json_t *words = reader_array(reader, object, "command");
   char *command = FORMAT(reader, "%s", "");
   for (size_t i = 0; i < json_array_size(words); i++) {
      const char *word = reader_name(reader, json_array_get(words, i), "command");
      command = memory_check(talloc_asprintf_append_buffer(command, "%s%s", i ? " " : "", word));
   }
   profile->command = *command ? profile_text(profile, command) : NULL;
}

static void
read_end(struct reader *reader, const json_t *object)
{
   reader->has_end = true;
   reader->profile->ended_in_exec = json_is_true(json_object_get(object, "exec"));
   read_run_so_far(reader, object);
   if (json_is_true(json_object_get(object, "complete")))
      return;
   const char *reason = reader_text(reader, object, "reason");
   reader->profile->incomplete =
      reason ? reason : profile_text(reader->profile, "the recorder stopped early");
}

static const struct {
   const char *name;
   void (*read)(struct reader *reader, const json_t *object);
} kinds[] = {
   {"header", read_header},   {"end", read_end},
   {"module", read_module},   {"frames", read_frames},
   {"stacks", read_stacks},   {"region", read_region},
   {"sites", read_sites},     {"type", read_type},
   {"owner", read_owner},     {"shader", read_shader},
   {"symbols", read_symbols}, {"snapshot", read_snapshot},
   {"totals", read_totals},   {"run_findings", read_run_findings},
};

static bool
has_value(const json_t *object, const char *key, const char *expected)
{
   const char *value = json_string_value(json_object_get(object, key));
   return value && !strcmp(value, expected);
}

static void
read_record(struct reader *reader)
{
   const json_t *object = reader->record.object;
   record_require(&reader->record, object, "record");
   /* An exec that failed did not end the process after all. */
   if (reader->profile->ended_in_exec && !has_value(object, "record", "symbols"))
      reader->has_end = reader->profile->ended_in_exec = false;
   for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
      if (has_value(object, "record", kinds[i].name))
         kinds[i].read(reader, object);
   }
}

/* A line that does not parse is a torn one, and no damage, if the recorder wrote nothing after it.
 * Symbols may follow, since irmem-run adds them to a killed run's profile too. So may the end of a
 * process whose exec interrupted the line. */
static void
read_lines(struct reader *reader, struct input *input)
{
   uint64_t number = 0, torn = 0;
   size_t length;
   const char *line;
   while (!input_error(input) && (line = input_next(input, &length))) {
      number++;
      if (!line[strspn(line, " \t")])
         continue;

      bool parsed = record_parse(&reader->record, input, line, length);
      const json_t *object = reader->record.object;
      if (has_value(object, "record", "end") && json_is_true(json_object_get(object, "exec")))
         torn = 0;
      if (!reader->has_header && !parsed && input_line_is_torn(input))
         input_fail_file(input, "the file ends in the middle of its first line");
      else if (!reader->has_header && !(parsed && has_value(object, "record", "header") &&
                                        has_value(object, "format", "irmem")))
         input_fail(input,
                    "not an irmem profile: it starts like JSON, but not with irmem's header");
      else if (torn && !has_value(object, "record", "symbols"))
         input_fail_file(input, "damaged profile: line %" PRIu64 " is not a JSON object", torn);
      else if (!parsed)
         torn = number;
      else
         read_record(reader);
      record_release(&reader->record);
   }
   if (torn && reader->has_end)
      profile_note(reader->profile,
                   "Line %" PRIu64 " of %s, which is cut off or damaged. The run is whole, but "
                   "function names may be missing.",
                   torn, input_name(input));
}

struct profile *
irmem_profile_read(const void *context, struct input *input)
{
   struct profile *profile = profile_create(context, input_name(input));
   struct reader *reader = NEW(profile, struct reader);
   reader->profile = profile;
   reader->ids = index_create(reader);
   (void)APPEND(reader, reader->sites, reader->site_count);

   read_lines(reader, input);
   if (!reader->has_header)
      input_fail_file(input, "the file is empty");
   if (input_error(input)) {
      talloc_free(profile);
      return NULL;
   }

   if (input_cut_reason(input))
      profile->incomplete = profile_text(profile, input_cut_reason(input));
   else if (!reader->has_end)
      profile->incomplete =
         profile_text(profile, "it has no end record, so the program was killed, "
                               "is still running, or the file was cut off");
   talloc_free(reader);
   return profile;
}
