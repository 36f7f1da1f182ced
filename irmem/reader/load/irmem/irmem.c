/* Reads a whole irmem profile, and tells whether the run that wrote it came to its end. */
#include <inttypes.h>

#include "reader/load/irmem/reader.h"
#include "reader/load/readers.h"
#include "reader/model/compiles.h"

struct profile *
irmem_profile_read(const void *context, struct input *input)
{
   struct profile *profile = profile_create(context, input_name(input));
   struct reader *reader = reader_create(profile, profile, false);
   size_t length;
   for (const char *line; (line = input_next(input, &length));) {
      const char *error = reader_add_line(reader, line, length);
      if (error)
         input_fail(input, "%s", error);
   }
   if (!reader->has_header)
      input_fail_file(input, "the file is empty");
   if (input_error(input)) {
      talloc_free(profile);
      return NULL;
   }

   reader_place_ledger(reader);
   compiles_borrow_labels(profile);
   compiles_find_job_phases(profile);
   if (profile->rare_allocations)
      profile_note(
         profile,
         "The run had very many stacks. In totals over the run, the rarest lack their middle "
         "frames: %.0f%% of the allocations. Live bytes have whole stacks.",
         100.0 * (double)profile->rare_allocations / (double)MAX(profile->allocations, 1));
   if (reader->torn_line && reader->has_end)
      profile_note(profile,
                   "Line %" PRIu64 " of %s, which is cut off or damaged. The run is whole, but "
                   "function names may be missing.",
                   reader->torn_line, input_name(input));
   if (input_cut_reason(input))
      profile->incomplete = profile_text(profile, input_cut_reason(input));
   else if (!reader->has_end)
      profile->incomplete =
         profile_text(profile, "it has no end record, so the program was killed, "
                               "is still running, or the file was cut off");
   talloc_free(reader);
   return profile;
}
