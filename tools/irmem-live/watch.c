/* Each look goes through a profile in memory, so that names and types are those of irmem-report. */
#include "watch.h"

#include "reader/load/load.h"
#include "reader/model/infer.h"
#include "reader/model/names.h"
#include "reader/model/text.h"
#include "reader/symbols/symbols.h"
#include "reader/views/usage.h"
#include "shared/base/system.h"

#include <string.h>
#include <sys/mman.h>

struct watch_state {
   int scratch_file;
   struct infer_rules *rules;
   struct symbols_cache *symbols;
   uint64_t first_nanoseconds;
};

static int
close_state(struct watch_state *state)
{
   system_close(state->scratch_file);
   return 0;
}

static const char *
read_command(void *ctx, pid_t pid)
{
   char words[256];
   const size_t length =
      system_read_text(FORMAT(ctx, "/proc/%d/cmdline", (int)pid), words, sizeof(words));

   for (size_t i = 0; i + 1 < length; i++) {
      if (!words[i])
         words[i] = ' ';
   }
   return text_clean(ctx, words);
}

struct watch *
watch_create(void *ctx, const struct target *target)
{
   struct watch *watch = NEW(ctx, struct watch);
   watch->pid = target->pid;
   watch->run = target->run;
   watch->command = read_command(watch, target->pid);
   watch->types = memory_own_json(watch, json_object());
   watch->functions = memory_own_json(watch, json_object());

   watch->state = NEW(watch, struct watch_state);
   *watch->state =
      (struct watch_state){memfd_create("irmem-live", MFD_CLOEXEC), infer_rules_new(watch),
                           symbols_cache_create(watch), system_nanoseconds()};
   talloc_set_destructor(watch->state, close_state);
   return watch;
}

static void
add_to(json_t *record, const char *key, json_int_t amount)
{
   json_object_set_new(record, key,
                       json_integer(json_integer_value(json_object_get(record, key)) + amount));
}

/* Takes what each name had off again, so that add_usage() leaves the differences. */
static void
begin_look(json_t *records)
{
   const char *name;
   json_t *record;

   json_object_foreach(records, name, record) {
      const json_int_t bytes = json_integer_value(json_object_get(record, "bytes"));
      json_object_set_new(record, "change", json_integer(-bytes));
      add_to(record, "growth", -bytes);
      json_object_set_new(record, "bytes", json_integer(0));
      json_object_set_new(record, "count", json_integer(0));
   }
}

static void
add_usage(const struct watch *watch, json_t *records, const char *name, uint64_t bytes,
          uint64_t count)
{
   if (!json_object_get(records, name))
      json_object_set_new(records, name, memory_check(json_pack("{ss}", "name", name)));

   json_t *record = json_object_get(records, name);
   add_to(record, "bytes", (json_int_t)bytes);
   add_to(record, "count", (json_int_t)count);
   add_to(record, "change", watch->looks ? (json_int_t)bytes : 0);
   add_to(record, "growth", watch->looks ? (json_int_t)bytes : 0);
}

static void
add_report(struct watch *watch, const struct report *report)
{
   begin_look(watch->types);
   for (const struct type_sum *sum = report->types; sum < report->types + report->type_count; sum++)
      add_usage(watch, watch->types, type_label(report, sum->type->name, sum->type->inferred),
                sum->total_bytes, sum->count);

   const struct usages functions = usage_by_named_function(report, report);
   begin_look(watch->functions);
   for (const struct usage *usage = functions.items; usage < functions.items + functions.count;
        usage++)
      add_usage(watch, watch->functions, usage->name, usage->bytes, usage->count);

   watch->looks++;
   watch->heap_bytes = report->bytes;
   watch->peak_bytes = report->profile->peak_heap_bytes;
   watch->allocations = report->profile->allocations;
}

const char *
watch_look(struct watch *watch, struct target *target)
{
   static const struct report_options options;
   const struct watch_state *state = watch->state;
   const char *path = FORMAT(target, "/proc/self/fd/%d", state->scratch_file);

   watch->seconds = (double)(system_nanoseconds() - state->first_nanoseconds) / 1e9;
   const char *cause = target_write_profile(target, path);
   char *error = NULL;
   struct profile *profile = cause ? NULL : load_file(target, path, &error);
   if (!profile)
      return cause ? cause : error;

   symbolise_with(state->symbols, profile, &(struct symbols_options){0});
   infer_allocator_range(profile);
   infer_apply(state->rules, profile);
   add_report(watch,
              report_create(profile, profile, profile_ledger(profile, "last"), &options, &error));
   talloc_free(profile);
   return NULL;
}
