/* Mail collapses spaces, so indentation is never used. A node has one bar for each ancestor with a
 * sibling still to come, and a leaf is followed by a spacer. Against the node before it:
 *
 *    one bar more      its child
 *    as many bars      its sibling if a spacer came between them, and otherwise its child
 *    fewer bars        the sibling of the innermost open node that has as many
 *
 * A spacer that matters here always has a bar, so blank lines may be lost or added.
 */
#include <inttypes.h>

#include "reader/load/massif/builder.h"
#include "reader/load/massif/ms_print_line.h"
#include "reader/load/readers.h"
#include "reader/load/scan.h"
#include "reader/model/memory.h"

#define NO_INDEX UINT64_MAX

struct ms_print_reader {
   struct input *input;
   struct massif_builder *builder; /* a node's mark is its number of bars */
   struct profile *profile;

   /* From the summary. */
   uint64_t snapshot_count, peak_index, last_detailed_index;

   bool after_row;
   bool after_spacer, after_blank; /* since the last node */
   bool after_ellipsis;            /* since the last node or row */
   unsigned tree_quotes;
   uint64_t first_stray_line, rootless_line;
};

bool
ms_print_recognises(char *text)
{
   struct ms_print_line line = ms_print_line_parse(text);
   if (line.kind != MS_PRINT_TEXT)
      return line.kind != MS_PRINT_BLANK && line.kind != MS_PRINT_SPACER &&
             line.kind != MS_PRINT_ELLIPSIS;
   return line.unfinished || scan_starts_with(line.text, "Command:") ||
          scan_starts_with(line.text, "Number of snapshots:") ||
          strstr(line.text, "useful-heap(B)");
}

static bool
tree_expects_more(const struct ms_print_reader *reader)
{
   const struct massif_builder *builder = reader->builder;
   if (builder->depth == 0)
      return false;
   if (reader->after_spacer || builder->path[builder->depth - 1].mark > 0)
      return true;
   if (reader->after_blank)
      return false;

   /* An excerpt often lacks the last, blank spacer. It is whole if each open node's bytes
    * are all in its children. */
   for (uint32_t i = 0; i == 0 || i + 1 < builder->depth; i++) {
      if (builder->path[i].unclaimed_bytes)
         return true;
   }
   return false;
}

static void
end_tree(struct ms_print_reader *reader)
{
   if (tree_expects_more(reader))
      massif_builder_mark_partial(reader->builder, "a tree is cut off");
   massif_builder_close_to(reader->builder, 0);
}

/* Nodes that come before a real snapshot were only a quotation from it. */
static void
forget_rootless_tree(struct ms_print_reader *reader)
{
   if (!reader->rootless_line)
      return;
   massif_builder_close_to(reader->builder, 0);
   reader->profile->snapshot_count = 0;
   reader->profile->peak_heap_bytes = 0;
   reader->profile->incomplete = NULL;
   reader->first_stray_line = reader->rootless_line;
   reader->rootless_line = 0;
}

static void
read_detailed_list(struct ms_print_reader *reader, const char *list)
{
   while (*(list += strcspn(list, "0123456789")) &&
          scan_number(&list, &reader->last_detailed_index)) {
      if (scan_starts_with(scan_past_blanks(list), "(peak)"))
         reader->peak_index = reader->last_detailed_index;
   }
}

static bool
read_text(struct ms_print_reader *reader, const char *text)
{
   struct profile *profile = reader->profile;
   const char *unit = strstr(text, " time(");

   if (scan_starts_with(text, "Command:") || scan_starts_with(text, "Number of snapshots:"))
      forget_rootless_tree(reader);
   if (unit && scan_starts_with(text, "n ")) {
      unit += strlen(" time(");
      profile->time_unit = profile_text_n(profile, unit, strcspn(unit, ")"));
   } else if (scan_word(&text, "Number of snapshots:")) {
      if (profile->snapshot_count > 0)
         return input_fail(reader->input, "a second report has begun; give each its own file");
      text = scan_past_blanks(text);
      scan_number(&text, &reader->snapshot_count);
   } else if (profile->snapshot_count > 0) {
      return true;
   } else if (scan_word(&text, "Command:")) {
      profile->command = profile_text(profile, scan_past_blanks(text));
   } else if (scan_word(&text, "Massif arguments:")) {
      massif_builder_describe(reader->builder, scan_past_blanks(text));
   } else if (scan_word(&text, "Detailed snapshots:")) {
      read_detailed_list(reader, text);
   }
   return true;
}

static void
read_row(struct ms_print_reader *reader, const struct ms_print_line *line)
{
   struct profile *profile = reader->profile;
   forget_rootless_tree(reader);
   end_tree(reader);
   if (reader->after_ellipsis)
      massif_builder_mark_partial(reader->builder, "snapshots are left out");
   reader->after_ellipsis = false;
   if (profile->snapshot_count &&
       line->index <= profile->snapshots[profile->snapshot_count - 1].index)
      profile_note(profile, "Snapshot numbers repeat or go back: the text may hold several runs.");

   struct snapshot *snapshot = profile_add_snapshot(profile, line->index, line->bytes);
   snapshot->time = line->time;
   snapshot->overhead_bytes = line->overhead_bytes;
   snapshot->stack_bytes = line->stack_bytes;
   snapshot->marked_peak = line->index == reader->peak_index;
}

static bool
open_node(struct ms_print_reader *reader, const struct ms_print_line *line)
{
   reader->after_spacer = reader->after_blank = reader->after_ellipsis = false;
   return massif_builder_open(reader->builder, line->bytes, line->text, line->bars);
}

static bool
read_root(struct ms_print_reader *reader, const struct ms_print_line *line)
{
   forget_rootless_tree(reader);
   end_tree(reader);
   if (!reader->after_row)
      massif_builder_add_bare_snapshot(reader->builder, line->bytes);
   reader->tree_quotes = line->quotes;
   return open_node(reader, line);
}

static void
supply_root(struct ms_print_reader *reader, const struct ms_print_line *line)
{
   struct massif_builder *builder = reader->builder;
   if (reader->after_row) {
      const struct profile *profile = reader->profile;
      massif_builder_open(builder, profile->snapshots[profile->snapshot_count - 1].heap_bytes, "",
                          0);
   } else {
      massif_builder_supply_root(builder, 0);
      reader->rootless_line = input_line_number(reader->input);
   }
   reader->tree_quotes = line->quotes;
   reader->after_spacer = false;
   reader->after_ellipsis = line->bars > 0;
}

/* The open node that a node with that many bars follows, as its depth, or 0 if it is under all. */
static uint32_t
find_sibling(const struct ms_print_reader *reader, const struct ms_print_line *line)
{
   const struct massif_builder *builder = reader->builder;
   uint32_t depth = builder->depth;
   if (depth == 1 || line->bars > builder->path[depth - 1].mark)
      return 0;
   if (line->bars == builder->path[depth - 1].mark && !reader->after_spacer) {
      /* An ellipsis may have swallowed the spacer. The last of siblings leaves no room for more. */
      bool fits_beside = line->bytes <= builder->path[depth - 2].unclaimed_bytes ||
                         (builder->rootless && depth == 2);
      return reader->after_ellipsis && fits_beside ? depth : 0;
   }
   while (depth > 2 && builder->path[depth - 1].mark > line->bars &&
          builder->path[depth - 2].mark >= line->bars)
      depth--;
   return depth;
}

static bool
read_node(struct ms_print_reader *reader, const struct ms_print_line *line)
{
   struct massif_builder *builder = reader->builder;
   if (builder->depth == 0 && (reader->after_row || !reader->profile->snapshot_count))
      supply_root(reader, line);
   if (builder->depth == 0 || line->quotes != reader->tree_quotes) {
      if (!reader->first_stray_line)
         reader->first_stray_line = input_line_number(reader->input);
      return true;
   }

   uint32_t depth = builder->depth, sibling = find_sibling(reader, line);
   if (line->bars > builder->path[depth - 1].mark + (depth > 1) && !reader->after_ellipsis)
      return input_fail(reader->input, "the node has too many bars; lines above it are missing");
   if (reader->after_ellipsis || !sibling == reader->after_spacer)
      massif_builder_mark_partial(builder, "lines are missing from a tree");

   builder->gap_pending = sibling ? builder->path[sibling - 1].after_gap && line->bars
                                  : reader->after_ellipsis && (depth > 1 || line->bars);
   if (sibling)
      massif_builder_close_to(builder, sibling - 1);
   return open_node(reader, line);
}

/* After a tree's last spacer, it stands for rows. Anywhere else in a tree, it stands for frames. */
static void
read_ellipsis(struct ms_print_reader *reader)
{
   reader->after_ellipsis = true;
   if (reader->builder->depth && (!reader->after_blank || tree_expects_more(reader)))
      massif_builder_mark_partial(reader->builder, "lines are missing from a tree");
}

static bool
read_line(struct ms_print_reader *reader, const struct ms_print_line *line)
{
   switch (line->kind) {
   case MS_PRINT_BLANK:
      reader->after_blank |= line->quotes == reader->tree_quotes;
      return true;
   case MS_PRINT_SPACER:
      reader->after_spacer |= line->quotes == reader->tree_quotes;
      return true;
   case MS_PRINT_TEXT:
      /* A damaged node must not pass for prose, which would silently drop it from its stacks. */
      if (line->quotes == reader->tree_quotes && reader->builder->depth &&
          (tree_expects_more(reader) || !reader->after_blank) && strstr(line->text, "% (") &&
          strstr(line->text, "B) "))
         break;
      if (line->quotes == reader->tree_quotes && !tree_expects_more(reader))
         end_tree(reader);
      return read_text(reader, line->text);
   case MS_PRINT_ELLIPSIS:
      read_ellipsis(reader);
      return true;
   case MS_PRINT_ROW:
      read_row(reader, line);
      return true;
   case MS_PRINT_ROOT:
      return read_root(reader, line);
   case MS_PRINT_NODE:
      return read_node(reader, line);
   case MS_PRINT_BROKEN:
      break;
   }
   return input_fail(reader->input, "expected a node, as in \"->12.50%% (4,096B) LABEL\"");
}

static void
check_whole(struct ms_print_reader *reader)
{
   struct profile *profile = reader->profile;
   if (reader->first_stray_line)
      profile_note(profile,
                   "Nodes with no root above them were left out, first on line %" PRIu64 ".",
                   reader->first_stray_line);
   if (profile->snapshot_count == 0)
      return;

   const struct snapshot *last = &profile->snapshots[profile->snapshot_count - 1];
   if (profile->snapshot_count < reader->snapshot_count ||
       (last->index == reader->last_detailed_index && !last->has_rows))
      massif_builder_mark_partial(reader->builder, "snapshots are missing when the report ends");
}

struct profile *
ms_print_read(const void *context, struct input *input)
{
   struct massif_builder *builder = massif_builder_create(context, input);
   struct ms_print_reader reader = {
      .input = input,
      .builder = builder,
      .profile = builder->profile,
      .peak_index = NO_INDEX,
      .last_detailed_index = NO_INDEX,
   };

   char *buffer = FORMAT(builder, "%s", "");
   for (struct ms_print_line line; ms_print_line_next(input, &buffer, &line);) {
      if (line.unfinished && input_line_is_torn(input)) {
         massif_builder_mark_partial(builder, "the file is cut off");
         break;
      }
      if (!read_line(&reader, &line))
         break;
      if (line.kind != MS_PRINT_BLANK)
         reader.after_row = line.kind == MS_PRINT_ROW;
   }
   end_tree(&reader);
   check_whole(&reader);
   return massif_builder_finish(builder);
}
