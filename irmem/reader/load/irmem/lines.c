/* The order of an irmem profile's lines: its header, its end, and what a killed run leaves. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "reader/load/irmem/reader.h"
#include "reader/model/index.h"
#include "reader/model/memory.h"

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
      snprintf(record->error, sizeof(record->error),
               "the profile has format version %" PRIu64
               ", and this irmem-report reads up to %d: use a newer irmem",
               version, NEWEST_VERSION);
   reader->pid = reader_number(reader, object, "pid");
   reader->version = version;
   profile->process.pointer_bits = reader_number(reader, object, "pointer_bits") == 32 ? 32 : 64;
   profile->parent_pid = reader_number(reader, object, "parent");
   profile->inherited_bytes = reader_number(reader, object, "inherited_bytes");
   profile->scope = reader_name_at(reader, object, "scope");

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

static const struct record_kind {
   const char *name;
   void (*read)(struct reader *reader, const json_t *object);
   bool needs_process; /* irmem-run and irmem-live cannot write it */
} kinds[] = {
   {"header", read_header, true},
   {"snapshot", read_snapshot, true},
   {"run_findings", read_run_findings, true},
   {"shader", read_shader, true},
   {"shaders", read_shaders, true},
   {"owner", read_owner, false},
   {"holder", read_holder, false},
   {"end", read_end, false},
   {"module", read_module, false},
   {"frames", read_frames, false},
   {"stacks", read_stacks, false},
   {"region", read_region, false},
   {"thread", read_thread, false},
   {"sites", read_sites, false},
   {"type", read_type, false},
   {"symbols", read_symbols, false},
   {"totals", read_totals, false},
   {"rare_totals", read_rare_totals, false},
   {"ledger", read_ledger, false},
   {"timeline", read_timeline, false},
   {"process", read_process, false},
   {"compiles", read_compiles, false},
   {"compile_peak", read_compile_peak, false},
   {"peak_compiles", read_peak_compiles, false},
   {"compile_sums", read_compile_sums, false},
   {"compile_keeps", read_compile_keeps, false},
   {"failed_allocation", read_failed_allocation, false},
};

static bool
has_value(const json_t *object, const char *key, const char *expected)
{
   const char *value = json_string_value(json_object_get(object, key));
   return value && !strcmp(value, expected);
}

/* The recorder writes a record's name first, so the bulk of a profile can be skipped unparsed. */
#define IS_RECORD(line, name)                                                                      \
   (!strncmp(line, "{\"record\":\"" name "\"", strlen("{\"record\":\"" name "\"")))

static const struct record_kind *
find_kind(const json_t *object)
{
   for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
      if (has_value(object, "record", kinds[i].name))
         return &kinds[i];
   }
   return NULL;
}

/* A line that does not parse was torn, and is no damage, if the process wrote nothing after it.
 * What irmem-run adds to a killed run's profile may follow: in version 1 only symbols, and now the
 * ledger and an `end` that is not complete. So may the end of a process whose exec interrupted the
 * line. */
static bool
may_follow_torn_line(struct reader *reader, const json_t *object, const struct record_kind *kind)
{
   if (has_value(object, "record", "end") && json_is_true(json_object_get(object, "exec"))) {
      reader->torn_line = 0;
      return true;
   }
   if (has_value(object, "record", "symbols"))
      return true;
   if (reader->version < 2 || (kind && kind->needs_process))
      return false;
   if (!has_value(object, "record", "end"))
      return true;
   if (json_is_true(json_object_get(object, "complete")))
      return false;
   reader->torn_line = 0;
   return true;
}

static void
read_record(struct reader *reader, const json_t *object, bool parsed)
{
   const struct record_kind *kind = find_kind(object);
   if (reader->torn_line && !(parsed && may_follow_torn_line(reader, object, kind))) {
      record_fail(&reader->record, "line %" PRIu64 " is not a JSON object", reader->torn_line);
      return;
   }
   if (!parsed) {
      reader->torn_line = reader->line_count;
      return;
   }

   /* An exec that failed did not end the process after all. */
   if (reader->profile->ended_in_exec && kind && (kind->needs_process || kind->read == read_totals))
      reader->has_end = reader->profile->ended_in_exec = false;
   record_require(&reader->record, object, "record");
   if (kind)
      kind->read(reader, object);
}

const char *
reader_add_line(struct reader *reader, const char *line, size_t length)
{
   reader->line_count++;
   bool is_wanted = !reader->frames_only || IS_RECORD(line, "header") ||
                    IS_RECORD(line, "module") || IS_RECORD(line, "frames") ||
                    IS_RECORD(line, "end");
   if (!is_wanted || !line[strspn(line, " \t")])
      return NULL;

   bool parsed = record_parse(&reader->record, line, length);
   const json_t *object = reader->record.object;
   if (reader->has_header ||
       (parsed && has_value(object, "record", "header") && has_value(object, "format", "irmem")))
      read_record(reader, object, parsed);
   else
      strcpy(reader->record.error,
             "not an irmem profile: it starts like JSON, but not with irmem's whole header");
   record_release(&reader->record);
   return reader->record.error[0] ? reader->record.error : NULL;
}

struct reader *
reader_create(const void *context, struct profile *profile, bool frames_only)
{
   struct reader *reader = NEW(context, struct reader);
   *reader =
      (struct reader){.profile = profile, .frames_only = frames_only, .ids = index_create(reader)};
   (void)APPEND(reader, reader->sites, reader->site_count);
   return reader;
}
