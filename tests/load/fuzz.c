/* libFuzzer's entry point for one reader, which FUZZ_READER names. Whatever is read must keep the
 * model's promises, and whatever is refused must have a message. */
#include <stdlib.h>

#include "memory_input.h"
#include "reader/load/massif/paste.h"
#include "reader/load/readers.h"
#include "reader/model/infer.h"
#include "reader/model/memory.h"
#include "reader/model/stack.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

static void
check_snapshot(const struct profile *profile, const struct snapshot *snapshot,
               struct call_trace *trace)
{
   uint64_t bytes = 0;
   for (uint32_t i = 0; i < snapshot->row_count; i++) {
      const struct row *row = &snapshot->rows[i];
      REQUIRE(row->type < profile->type_count && row->stack < profile->stack_count);
      REQUIRE(row->region < profile->region_count && row->owner < profile->owner_count);
      REQUIRE(row->unit < profile->unit_count || row->unit == UNIT_OTHERS);
      trace_read(trace, profile, row->stack);
      bytes += row->bytes + row->name_bytes;
   }
   REQUIRE(bytes == (snapshot->has_rows ? snapshot->heap_bytes : 0));
   REQUIRE(profile->is_xtree || snapshot->heap_bytes <= profile->peak_heap_bytes);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   /* The rules remember every name, so they are replaced now and then. */
   static struct infer_rules *rules;
   static unsigned runs;
   if (runs++ % 1024 == 0) {
      talloc_free(rules);
      rules = infer_rules_new(NULL);
   }

   struct input *input = input_open_memory(NULL, "fuzz", data, size);
   paste_strip(input);
   struct profile *profile = FUZZ_READER(input, input);
   REQUIRE(!profile == !!input_error(input));
   if (profile) {
      infer_apply(rules, profile);
      struct call_trace *trace = trace_create(profile);
      for (uint32_t i = 0; i < profile->snapshot_count; i++)
         check_snapshot(profile, &profile->snapshots[i], trace);
   }
   talloc_free(input);
   return 0;
}
