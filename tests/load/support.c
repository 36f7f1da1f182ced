#include "support.h"

#include <inttypes.h>
#include <string.h>

#include "memory_input.h"
#include "reader/load/load.h"
#include "reader/model/stack.h"

void *test_context;

int
create_test_context(void **state)
{
   (void)state;
   test_context = talloc_new(NULL);
   return test_context ? 0 : -1;
}

int
free_test_context(void **state)
{
   (void)state;
   return talloc_free(test_context);
}

struct profile *
try_load(const char *text, size_t length, const char **error)
{
   struct input *input = input_open_memory(test_context, "in", text, length);
   struct profile *profile = load_input(test_context, input);
   *error = talloc_strdup(test_context, input_error(input));
   talloc_free(input);
   return profile;
}

struct profile *
load_text(const char *text)
{
   const char *error;
   struct profile *profile = try_load(text, strlen(text), &error);
   assert_string_equal(error ? error : "", "");
   assert_non_null(profile);
   return profile;
}

const char *
load_error(const char *text)
{
   const char *error;
   assert_null(try_load(text, strlen(text), &error));
   assert_non_null(error);
   return error;
}

const char *
describe_rows(const struct profile *profile, uint32_t snapshot)
{
   assert_true(snapshot < profile->snapshot_count);
   char *text = FORMAT(test_context, "%s", "");
   struct call_trace *trace = trace_create(test_context);
   for (uint32_t i = 0; i < profile->snapshots[snapshot].row_count; i++) {
      const struct row *row = &profile->snapshots[snapshot].rows[i];
      text = talloc_strdup_append_buffer(text, i ? " " : "");
      trace_read(trace, profile, row->stack);
      for (uint32_t j = 0; j < trace->count; j++) {
         const struct step *step = &trace->steps[j];
         text = talloc_asprintf_append_buffer(text, "%s%s", j ? "<" : "",
                                              step->frame->kind == FRAME_CODE ? step_function(step)
                                                                              : "~");
      }
      text = talloc_asprintf_append_buffer(text, "=%" PRIu64, row->bytes);
   }
   talloc_free(trace);
   return text;
}
