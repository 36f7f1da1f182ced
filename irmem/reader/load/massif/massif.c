/* Like ms_print, this goes by child counts and ignores comments and blank lines. Indentation counts
 * only in a tree from which lines were left out, whose counts no longer hold. */
#include "reader/load/massif/builder.h"
#include "reader/load/massif/label.h"
#include "reader/load/massif/paste.h"
#include "reader/load/readers.h"
#include "reader/load/scan.h"
#include "reader/model/memory.h"

#define RULE "#-----------"

/* Valgrind 3.3.0 cuts a line soon after this column, and loses its newline. */
#define OLD_CUT_COLUMN 1000

/* The lines of a snapshot, in their order. */
enum massif_field {
   FIELD_SNAPSHOT,
   FIELD_TIME,
   FIELD_HEAP,
   FIELD_EXTRA,
   FIELD_STACKS,
   FIELD_TREE_KIND,
   FIELD_NODE,
};

static const char *const field_keys[] = {
   "snapshot=", "time=", "mem_heap_B=", "mem_heap_extra_B=", "mem_stacks_B=", "heap_tree=",
};

struct massif_reader {
   struct input *input;
   struct massif_builder *builder; /* a node's mark is the number of children still to come */
   struct profile *profile;
   enum massif_field expected;
   bool after_rule;

   char *description, *command;
   char **unfinished; /* one of the two, while a newline in an argument can still continue it */
   bool header_came_first;

   uint64_t index;
   double time;
   struct snapshot *snapshot;

   size_t indent, root_indent; /* of this line, and of the tree's root */
   bool is_indented;           /* each node of the tree so far, by its depth */
   bool by_indent;
   uint64_t prose_line; /* the first line in this snapshot that is not Massif's, or 0 */
};

static const char *
past_quotes(const char *line)
{
   return line + strspn(line, "> \t");
}

static bool
scan_node_head(const char **cursor, uint64_t *children)
{
   const char *at = *cursor;
   if (!scan_word(&at, "n") || !scan_number(&at, children) || !scan_word(&at, ":"))
      return false;
   *cursor = scan_past_blanks(at);
   return true;
}

static bool
is_node(const char *line)
{
   uint64_t children;
   return scan_node_head(&line, &children) && (scan_is_digit(*line) || *line == '-');
}

bool
massif_recognises(const char *line)
{
   line = past_quotes(line);
   return scan_starts_with(line, "desc:") || scan_starts_with(line, "cmd:") ||
          scan_starts_with(line, "time_unit:") || scan_starts_with(line, "snapshot=") ||
          scan_starts_with(line, "mem_heap_B=") || is_node(line);
}

static void
continue_text(struct massif_reader *reader, char **text, const char *more)
{
   more = scan_past_blanks(more);
   *text = *text ? memory_check(talloc_asprintf_append_buffer(*text, " %s", more))
                 : FORMAT(reader, "%s", more);
   reader->unfinished = text;
}

/* heaptrack 1.4 writes the header last. */
static bool
read_header_line(struct massif_reader *reader, const char *line)
{
   if (reader->profile->snapshot_count == 0)
      reader->header_came_first = true;
   else if (reader->header_came_first)
      return input_fail(reader->input, "a second Massif file starts here; name each one by itself");

   if (scan_word(&line, "desc:")) {
      continue_text(reader, &reader->description, line);
   } else if (scan_word(&line, "cmd:")) {
      continue_text(reader, &reader->command, line);
   } else if (scan_word(&line, "time_unit:")) {
      reader->profile->time_unit = profile_text(reader->profile, scan_past_blanks(line));
      reader->unfinished = NULL;
   } else if (reader->unfinished) {
      continue_text(reader, reader->unfinished, line);
   }

   if (talloc_get_size(reader->description) + talloc_get_size(reader->command) >
       MASSIF_MAX_LINE_BYTES)
      return input_fail(reader->input, "the header is longer than the limit of %zu MiB",
                        MASSIF_MAX_LINE_BYTES >> 20);
   return true;
}

static bool
read_tree_kind(struct massif_reader *reader, const char *kind)
{
   bool empty = !strcmp(kind, "empty");
   reader->snapshot->marked_peak = !strcmp(kind, "peak");
   if (!empty && !reader->snapshot->marked_peak && strcmp(kind, "detailed") != 0)
      return input_fail(reader->input, "heap_tree is not empty, detailed or peak");
   reader->expected = empty ? FIELD_SNAPSHOT : FIELD_NODE;
   return true;
}

static bool
scan_value(struct massif_reader *reader, const char **value)
{
   switch (reader->expected) {
   case FIELD_SNAPSHOT:
      return scan_number(value, &reader->index) && reader->index <= INT64_MAX;
   case FIELD_TIME:
      return scan_decimal(value, &reader->time);
   case FIELD_EXTRA:
      return massif_builder_scan_bytes(reader->builder, value, &reader->snapshot->overhead_bytes);
   case FIELD_STACKS:
      return massif_builder_scan_bytes(reader->builder, value, &reader->snapshot->stack_bytes);
   default:
      break;
   }

   uint64_t heap_bytes;
   if (!massif_builder_scan_bytes(reader->builder, value, &heap_bytes))
      return false;
   reader->snapshot = profile_add_snapshot(reader->profile, reader->index, heap_bytes);
   reader->snapshot->time = reader->time;
   return true;
}

static bool
fail_for_want_of_field(struct massif_reader *reader, uint64_t line)
{
   return input_fail_at(
      reader->input, line,
      reader->expected == FIELD_NODE
         ? "expected a node, as in \"n2: 4096 LABEL\""
         : FORMAT(reader, "expected a line that starts with \"%s\"", field_keys[reader->expected]));
}

static bool
read_field(struct massif_reader *reader, const char *line)
{
   reader->unfinished = NULL;
   if (!reader->profile->snapshot_count && reader->expected == FIELD_SNAPSHOT &&
       scan_starts_with(line, field_keys[FIELD_HEAP]))
      reader->expected = FIELD_HEAP;
   const char *key = field_keys[reader->expected];
   if (!scan_word(&line, key))
      return fail_for_want_of_field(reader, input_line_number(reader->input));

   line = scan_past_blanks(line);
   if (reader->expected == FIELD_TREE_KIND)
      return read_tree_kind(reader, line);
   if (!scan_value(reader, &line) || *line)
      return input_fail(reader->input, "\"%s\" needs a number that fits 64 bits", key);
   reader->expected++;
   return true;
}

static void
end_tree(struct massif_reader *reader)
{
   massif_builder_close_to(reader->builder, 0);
   reader->expected = FIELD_SNAPSHOT;
   reader->by_indent = false;
}

/* An excerpt can be a tree alone, with or without its root. */
static bool
start_bare_tree(struct massif_reader *reader, uint64_t bytes, const char *label)
{
   bool is_root = *label == '(' && strstr(label, " allocation ");
   if (!is_root && reader->profile->snapshot_count)
      return input_fail(reader->input, "a node outside any tree; a child count above is wrong");
   reader->expected = FIELD_NODE;
   if (is_root) {
      massif_builder_add_bare_snapshot(reader->builder, bytes);
   } else {
      massif_builder_supply_root(reader->builder, UINT64_MAX);
      reader->root_indent = reader->indent - 1;
      reader->is_indented = true;
   }
   return true;
}

/* Closes the open nodes that are indented as far as this line, or further. */
static void
place_by_indent(struct massif_reader *reader)
{
   struct massif_builder *builder = reader->builder;
   uint32_t depth = builder->depth;
   while (depth > 1 && builder->path[depth - 1].mark >= reader->indent)
      depth--;
   massif_builder_close_to(builder, depth);
   builder->gap_pending = reader->indent > builder->path[depth - 1].mark + 1;
}

static bool
read_node(struct massif_reader *reader, const char *line)
{
   struct massif_builder *builder = reader->builder;
   uint64_t children, bytes;
   if (!scan_node_head(&line, &children) || !massif_builder_scan_bytes(builder, &line, &bytes) ||
       (*line && line == scan_past_blanks(line)))
      return fail_for_want_of_field(reader, input_line_number(reader->input));
   line = scan_past_blanks(line);
   if (reader->expected == FIELD_SNAPSHOT && !start_bare_tree(reader, bytes, line))
      return false;
   if (reader->by_indent) {
      if (!reader->is_indented)
         return input_fail(reader->input, "the tree has lost both lines and its indentation");
      place_by_indent(reader);
      return massif_builder_open(builder, bytes, line, reader->indent);
   }

   if (builder->depth > 0) {
      builder->path[builder->depth - 1].mark--;
   } else {
      reader->root_indent = reader->indent;
      reader->is_indented = true;
   }
   reader->is_indented &= reader->indent == reader->root_indent + builder->depth;
   if (!massif_builder_open(builder, bytes, line, children))
      return false;

   uint32_t depth = builder->depth;
   while (depth > 0 && builder->path[depth - 1].mark == 0)
      depth--;
   massif_builder_close_to(builder, depth);
   if (depth == 0)
      end_tree(reader);
   return true;
}

/* From here on, a node's mark is its indentation. */
static void
read_ellipsis(struct massif_reader *reader)
{
   struct massif_builder *builder = reader->builder;
   massif_builder_mark_partial(builder, "lines are left out");
   for (uint32_t i = 0; !reader->by_indent && i < builder->depth; i++)
      builder->path[i].mark = reader->root_indent + i;
   reader->by_indent = builder->depth > 0;
}

static bool
is_massif_line(const char *line)
{
   for (size_t i = 0; i < ARRAY_SIZE(field_keys); i++) {
      if (scan_starts_with(line, field_keys[i]))
         return true;
   }
   return massif_recognises(line);
}

static bool
read_line(struct massif_reader *reader, const char *whole_line)
{
   const char *line = past_quotes(whole_line);
   reader->indent = (size_t)(line - whole_line) + 1;
   if (!*line)
      return true;
   reader->after_rule = scan_starts_with(line, "#-");
   if (*line == '#')
      return true;

   bool starts_snapshot = scan_starts_with(line, field_keys[FIELD_SNAPSHOT]);
   bool between_snapshots = reader->expected == FIELD_SNAPSHOT;
   if (between_snapshots && !starts_snapshot && reader->unfinished)
      return read_header_line(reader, line);
   if (!is_massif_line(line)) {
      /* Other text is harmless around snapshots, and ends an excerpt. Inside one it is damage. */
      if (paste_is_ellipsis(line))
         read_ellipsis(reader);
      else if (!reader->prose_line)
         reader->prose_line = input_line_number(reader->input);
      return true;
   }
   if (reader->prose_line && !(between_snapshots && massif_recognises(line)))
      return fail_for_want_of_field(reader, reader->prose_line);
   reader->prose_line = 0;

   if (starts_snapshot &&
       (reader->by_indent || (reader->builder->rootless && reader->builder->depth)))
      end_tree(reader);
   if (is_node(line) && (between_snapshots || reader->expected == FIELD_NODE))
      return read_node(reader, line);
   if (reader->expected == FIELD_NODE && reader->builder->depth > 0)
      return input_fail(reader->input, "the tree above lacks nodes that its child counts promise");
   if (reader->expected == FIELD_NODE)
      return fail_for_want_of_field(reader, input_line_number(reader->input));
   if (between_snapshots && !starts_snapshot && !scan_starts_with(line, field_keys[FIELD_HEAP]) &&
       massif_recognises(line))
      return read_header_line(reader, line);
   return read_field(reader, line);
}

/* Where the next line starts inside a node's line that lost its newline, or NULL. */
static char *
find_glued_line(char *line)
{
   if (strnlen(line, OLD_CUT_COLUMN) < OLD_CUT_COLUMN)
      return NULL;
   for (char *at = line + OLD_CUT_COLUMN; (at = strpbrk(at, "n#")); at++) {
      const char *rest = at;
      uint64_t number;
      if (!strcmp(at, RULE) || (scan_node_head(&rest, &number) && scan_number(&rest, &number) &&
                                (scan_starts_with(rest, " 0x") || scan_starts_with(rest, " in "))))
         return at;
   }
   return NULL;
}

static bool
read_glued_lines(struct massif_reader *reader, char *line)
{
   for (char *next; reader->expected == FIELD_NODE && (next = find_glued_line(line)); line = next) {
      char first = *next;
      *next = '\0';
      if (!read_line(reader, line))
         return false;
      *next = first;
   }
   return read_line(reader, line);
}

/* A last line without a newline counts only if more text could not have changed it. */
static bool
is_whole(const struct massif_reader *reader, const char *line)
{
   line = past_quotes(line);
   if (reader->expected == FIELD_NODE || is_node(line))
      return massif_label_is_whole(line + strspn(line, "n0123456789: "));
   /* A word such as "thanks" is no start of "snapshot=", nor of the rule above that. */
   if (reader->expected == FIELD_SNAPSHOT && !is_massif_line(line) && *line != '#' &&
       strncmp(line, field_keys[FIELD_SNAPSHOT], strlen(line)) != 0 && !reader->unfinished)
      return true;
   return !*line || !strcmp(line, "heap_tree=empty") || scan_starts_with(line, "time_unit: ") ||
          (line[0] == '#' && line[1] && line[1] != '-');
}

static void
finish_header(struct massif_reader *reader)
{
   struct profile *profile = reader->profile;
   profile->command = profile_text(profile, reader->command);
   if (!reader->description)
      return;
   massif_builder_describe(reader->builder, reader->description);
   if (!strcmp(reader->description, "heaptrack") && !reader->builder->has_frames)
      profile_note(profile, "Who allocated the heap: heaptrack's export has sizes but no stacks.");
}

struct profile *
massif_read(const void *context, struct input *input)
{
   struct massif_builder *builder = massif_builder_create(context, input);
   struct massif_reader *reader = NEW(builder, struct massif_reader);
   *reader =
      (struct massif_reader){.input = input, .builder = builder, .profile = builder->profile};

   bool torn = false;
   size_t length;
   for (char *line; (line = input_next(input, &length));) {
      scan_trim_end(line, length);
      torn = input_line_is_torn(input) && !is_whole(reader, line);
      if (torn || !read_glued_lines(reader, line))
         break;
   }

   if (torn || reader->after_rule || reader->expected != FIELD_SNAPSHOT)
      massif_builder_mark_partial(builder, "the file is cut off");
   finish_header(reader);
   return massif_builder_finish(builder);
}
