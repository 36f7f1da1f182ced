#include "reader/load/massif/ms_print_line.h"

#include "reader/load/massif/label.h"
#include "reader/load/massif/paste.h"
#include "reader/load/scan.h"
#include "reader/model/memory.h"

/* Enough for a list of 1,000 detailed snapshots, and it keeps the time linear. */
#define MAX_PIECES 128
#define MAX_JOINED_BYTES 16384

/* Counts and skips a run of `mark`, which may have blanks in it. */
static unsigned
scan_marks(const char **cursor, char mark)
{
   unsigned count = 0;
   for (; *(*cursor = scan_past_blanks(*cursor)) == mark; ++*cursor)
      count++;
   return count;
}

static void
parse_node(struct ms_print_line *line, const char *at, bool has_arrow)
{
   double percent;
   if (!scan_decimal(&at, &percent) || !scan_word(&at, "%"))
      return;

   at = scan_past_blanks(at);
   if (scan_word(&at, "(") && scan_number(&at, &line->bytes) && line->bytes <= INT64_MAX &&
       scan_word(&at, "B)")) {
      line->kind = has_arrow ? MS_PRINT_NODE : MS_PRINT_ROOT;
      line->text = scan_past_blanks(at);
      line->unfinished = !massif_label_is_whole(line->text);
   } else if (has_arrow) {
      line->kind = MS_PRINT_BROKEN;
      line->unfinished = true;
   }
}

/* The total tells a row from any other six numbers. */
static void
parse_row(struct ms_print_line *line, const char *at)
{
   if (!scan_number(&at, &line->index) || line->index > INT64_MAX)
      return;
   at = scan_past_blanks(at);
   if (!scan_decimal(&at, &line->time))
      return;

   uint64_t total = 0;
   uint64_t *columns[] = {&total, &line->bytes, &line->overhead_bytes, &line->stack_bytes};
   for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
      at = scan_past_blanks(at);
      line->unfinished = !*at && i > 0;
      if (!scan_number(&at, columns[i]) || *columns[i] > INT64_MAX / 4)
         return;
   }
   if (!*at && total == line->bytes + line->overhead_bytes + line->stack_bytes)
      line->kind = MS_PRINT_ROW;
}

struct ms_print_line
ms_print_line_parse(char *text)
{
   scan_trim_end(text, strlen(text));
   const char *at = text;
   struct ms_print_line line = {.kind = MS_PRINT_TEXT, .quotes = scan_marks(&at, '>')};
   line.text = at;
   line.bars = scan_marks(&at, '|');

   if (!*at) {
      line.kind = line.bars ? MS_PRINT_SPACER : MS_PRINT_BLANK;
   } else if (paste_is_ellipsis(at + strspn(at, "->"))) {
      line.kind = MS_PRINT_ELLIPSIS;
   } else if (scan_word(&at, "->")) {
      parse_node(&line, at, true);
   } else if (scan_starts_with(line.text, "Detailed snapshots:")) {
      line.unfinished = !strchr(at, ']');
   } else if (!line.bars) {
      parse_node(&line, at, false);
      if (line.kind == MS_PRINT_TEXT)
         parse_row(&line, at);
   }
   return line;
}

/* Appends the next line to `*buffer` if it can be the rest of the one there. */
static bool
join_next(struct input *input, char **buffer, unsigned quotes)
{
   char *text = input_next(input, NULL);
   if (!text)
      return false;
   struct ms_print_line next = ms_print_line_parse(text);
   if (next.kind != MS_PRINT_TEXT || next.bars || scan_starts_with(next.text, "--------")) {
      input_unread(input);
      return false;
   }

   /* Any further '>' closes a template's arguments. */
   const char *rest = scan_past_blanks(text);
   for (unsigned i = 0; i < quotes && *rest == '>'; i++)
      rest = scan_past_blanks(rest + 1);
   *buffer = memory_check(talloc_asprintf_append_buffer(*buffer, " %s", rest));
   return true;
}

bool
ms_print_line_next(struct input *input, char **buffer, struct ms_print_line *line)
{
   char *text = input_next(input, NULL);
   if (!text)
      return false;
   *line = ms_print_line_parse(text);
   if (!line->unfinished)
      return true;
   if (line->kind != MS_PRINT_TEXT && text[strlen(text) - 1] == '=' && !input_line_is_torn(input))
      return input_fail(input, "the mail is in quoted-printable encoding; save its decoded text");

   char *copy = FORMAT(talloc_parent(*buffer), "%s", text);
   talloc_free(*buffer);
   *buffer = copy;
   for (unsigned pieces = 1;; pieces++) {
      *line = ms_print_line_parse(*buffer);
      if (!line->unfinished || pieces == MAX_PIECES || strlen(*buffer) > MAX_JOINED_BYTES ||
          !join_next(input, buffer, line->quotes))
         return true;
   }
}
