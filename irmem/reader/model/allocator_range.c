/* Finds the rest of ralloc in a stripped Mesa. */
#include "reader/model/infer.h"
#include "reader/model/memory.h"

/* An optimised build has about 7 kB of ralloc's code after the first call to malloc in it. */
#define RALLOC_CODE_BYTES 8192

void
infer_allocator_range(struct profile *profile)
{
   if (!profile_is_of_mesa(profile))
      return;

   struct offset_range {
      uint64_t first, last;
   } *ranges = NEW_ARRAY(profile, struct offset_range, profile->module_count);
   for (uint32_t i = 1; i < profile->frame_count; i++) {
      const struct frame *frame = &profile->frames[i];
      struct offset_range *range = &ranges[frame->module];
      if (frame->allocator && frame->module) {
         range->first = range->first ? MIN(range->first, frame->offset) : frame->offset;
         range->last = MAX(range->last, frame->offset);
      }
   }

   for (uint32_t i = 1; i < profile->frame_count; i++) {
      struct frame *frame = &profile->frames[i];
      const struct offset_range *range = &ranges[frame->module];
      /* Frames that lie far apart show that the linker has mixed ralloc with other code. */
      bool is_contiguous = range->first && range->last - range->first < RALLOC_CODE_BYTES;
      if (is_contiguous && !frame->place_count && frame->offset - range->first < RALLOC_CODE_BYTES)
         frame->allocator = true;
   }
   talloc_free(ranges);
}
