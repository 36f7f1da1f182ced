#include "reader/load/massif/builder.h"

#include <inttypes.h>
#include <string.h>

#include "reader/load/massif/label.h"
#include "reader/load/massif/paste.h"
#include "reader/load/scan.h"
#include "reader/model/index.h"
#include "reader/model/memory.h"

struct massif_builder *
massif_builder_create(const void *context, struct input *input)
{
   struct massif_builder *builder = NEW(context, struct massif_builder);
   builder->input = input;
   builder->label_index = index_create(builder);
   builder->profile = profile_create(context, input_name(input));
   builder->profile->format = PROFILE_MASSIF;
   builder->profile->has_symbols = true;
   builder->profile->time_unit = profile_text(builder->profile, "");
   input_limit(input, MASSIF_MAX_LINE_BYTES, MASSIF_MAX_BYTES);
   return builder;
}

void
massif_builder_describe(struct massif_builder *builder, const char *description)
{
   if (strstr(description, "--pages-as-heap=yes"))
      builder->profile->scope = profile_text(builder->profile, "pages");
}

bool
massif_builder_scan_bytes(struct massif_builder *builder, const char **cursor, uint64_t *bytes)
{
   const char *at = *cursor;
   bool negative = scan_word(&at, "-");
   if (!scan_number(&at, bytes))
      return false;
   *cursor = at;
   if (!negative && *bytes <= INT64_MAX)
      return true;

   *bytes = 0;
   if (!builder->noted_negative)
      profile_note(builder->profile, "Negative sizes were read as 0, first on line %" PRIu64 ".",
                   input_line_number(builder->input));
   builder->noted_negative = true;
   return true;
}

/* A large file repeats a few thousand labels, so each is taken apart once. A label is known by two
 * 64-bit hashes, of its text from different offsets. That spares comparing the text itself. */
static uint32_t
find_frame(struct massif_builder *builder, const char *label)
{
   if (massif_label_is_threshold(label))
      return FRAME_BELOW_THRESHOLD;
   if (paste_is_ellipsis(label)) {
      massif_builder_mark_partial(builder, "frames are left out");
      return FRAME_GAP;
   }

   size_t length = strlen(label), offset = length < 3 ? 0 : 3;
   uint32_t *frame = index_at(builder->label_index, index_hash_bytes(label, length),
                              index_hash_bytes(label + offset, length - offset));
   if (!*frame)
      *frame = massif_label_add_frame(builder->profile, label);
   builder->has_frames = true;
   return *frame;
}

static struct snapshot *
last_snapshot(const struct massif_builder *builder)
{
   return &builder->profile->snapshots[builder->profile->snapshot_count - 1];
}

/* An xtree file's roots read "curB : currently allocated Bytes", or "curBk : ..." for blocks. */
static void
read_root_label(struct massif_builder *builder, const char *label)
{
   struct profile *profile = builder->profile;
   if (scan_starts_with(label, "(page allocation"))
      profile->scope = profile_text(profile, "pages");

   size_t length = strcspn(label, " ");
   if (length < 2 || !scan_starts_with(label + length, " : "))
      return;
   bool counts_blocks = scan_starts_with(label + length - 2, "Bk");
   if (counts_blocks || label[length - 1] == 'B') {
      profile->is_xtree = true;
      last_snapshot(builder)->label = profile_text_n(profile, label, length);
      last_snapshot(builder)->counts_blocks = counts_blocks;
   }
}

static void
note_excess(struct massif_builder *builder)
{
   if (!builder->noted_excess)
      profile_note(builder->profile,
                   "The file's sums do not match, first on line %" PRIu64
                   ". Nodes were made to fit their parent and the heap.",
                   input_line_number(builder->input));
   builder->noted_excess = true;
}

static void
raise_heap(struct massif_builder *builder, uint64_t bytes)
{
   struct snapshot *snapshot = last_snapshot(builder);
   bytes = MIN(bytes, INT64_MAX - snapshot->heap_bytes);
   builder->path[0].unclaimed_bytes += bytes;
   snapshot->heap_bytes += bytes;
   builder->profile->peak_heap_bytes = MAX(builder->profile->peak_heap_bytes, snapshot->heap_bytes);
}

bool
massif_builder_open(struct massif_builder *builder, uint64_t bytes, const char *label,
                    uint64_t mark)
{
   if (builder->depth > PROFILE_MAX_DEPTH)
      return input_fail(builder->input, "the tree is deeper than the limit of %d frames",
                        PROFILE_MAX_DEPTH);

   struct massif_open_node node = {.unclaimed_bytes = bytes, .mark = mark};
   if (builder->depth == 1 && builder->rootless)
      raise_heap(builder, bytes);
   if (builder->depth == 0) {
      builder->rootless = false;
      read_root_label(builder, label);
      last_snapshot(builder)->has_rows = true;
      node.unclaimed_bytes = last_snapshot(builder)->heap_bytes;
   } else {
      struct massif_open_node *parent = &builder->path[builder->depth - 1];
      node.after_gap = builder->gap_pending;
      node.stack = node.after_gap ? profile_add_caller(builder->profile, parent->stack, FRAME_GAP)
                                  : parent->stack;
      node.stack = profile_add_caller(builder->profile, node.stack, find_frame(builder, label));
      node.unclaimed_bytes = bytes < parent->unclaimed_bytes ? bytes : parent->unclaimed_bytes;
      parent->unclaimed_bytes -= node.unclaimed_bytes;
   }
   if (node.unclaimed_bytes != bytes)
      note_excess(builder);
   builder->path[builder->depth++] = node;
   builder->gap_pending = false;
   return true;
}

void
massif_builder_add_bare_snapshot(struct massif_builder *builder, uint64_t bytes)
{
   uint64_t index = builder->profile->snapshot_count ? last_snapshot(builder)->index + 1 : 0;
   profile_add_snapshot(builder->profile, MIN(index, INT64_MAX), bytes);
}

void
massif_builder_supply_root(struct massif_builder *builder, uint64_t mark)
{
   massif_builder_mark_partial(builder, "a tree lacks its root, so the heap may be larger,");
   massif_builder_add_bare_snapshot(builder, 0);
   massif_builder_open(builder, 0, "", mark);
   builder->rootless = true;
}

void
massif_builder_close_to(struct massif_builder *builder, uint32_t depth)
{
   while (builder->depth > depth) {
      const struct massif_open_node *node = &builder->path[--builder->depth];
      struct row row = {.stack = node->stack, .bytes = node->unclaimed_bytes};
      if (row.bytes)
         profile_add_row(builder->profile, last_snapshot(builder), &row);
   }
}

void
massif_builder_mark_partial(struct massif_builder *builder, const char *reason)
{
   struct profile *profile = builder->profile;
   if (!profile->incomplete)
      profile->incomplete = profile_text(profile, FORMAT(builder, "%s at line %" PRIu64, reason,
                                                         input_line_number(builder->input)));
}

struct profile *
massif_builder_finish(struct massif_builder *builder)
{
   struct profile *profile = builder->profile;
   struct input *input = builder->input;
   massif_builder_close_to(builder, 0);
   talloc_free(builder);

   if (input_cut_reason(input))
      profile->incomplete = profile_text(profile, input_cut_reason(input));
   if (profile->is_xtree)
      profile->peak_heap_bytes = 0;
   if (profile->snapshot_count == 0 && profile->incomplete)
      input_fail_file(input, "no snapshot: %s", profile->incomplete);
   else if (profile->snapshot_count == 0)
      input_fail(input, "the file ends before its first snapshot");

   if (input_error(input))
      TALLOC_FREE(profile);
   return profile;
}
