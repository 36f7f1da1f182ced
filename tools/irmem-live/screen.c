#include "screen.h"

#include "reader/emit/text.h"
#include "reader/model/memory.h"
#include "reader/model/words.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
   PIPED_WIDTH = 100,
   PIPED_ROWS = 20,
   /* The head has two lines, and each table a blank line, its headings and a remainder. */
   OTHER_LINES = 2 + 3 * 3 + 1,
};

static void
write_table(struct terminal *terminal, const struct watch *watch, const char *heading,
            json_t *records, const char *order, unsigned rows)
{
   const struct column columns[] = {
      {.type = COLUMN_CODE, .key = "name"},
      {.type = COLUMN_BYTES, .key = "bytes", .heading = "live"},
      {.type = COLUMN_SHARE, .key = "bytes", .heading = "share"},
      {.type = COLUMN_COUNT, .key = "count", .heading = "count", .min_width = 80},
      {.type = COLUMN_CHANGE,
       .key = watch->looks > 2 ? "change" : "none",
       .heading = "just now",
       .dash_for_zero = true},
      {.type = COLUMN_CHANGE,
       .key = "growth",
       .heading = FORMAT(terminal, "in %.0f s", watch->seconds),
       .dash_for_zero = true},
      {0},
   };
   struct table *table = NEW(terminal, struct table);
   *table =
      (struct table){.heading = heading, .whole = watch->heap_bytes, .rows.terminal_limit = rows};
   table_add_columns(table, columns);

   const char *name;
   json_t *record;
   json_object_foreach(records, name, record) {
      const json_int_t rank = json_integer_value(json_object_get(record, order));
      if (rank > 0)
         table_add_row(table, NULL, record)->rank = rank;
   }
   table_sort(&table->rows);
   text_write_table(terminal, table);
}

static void
write_all(struct terminal *terminal, const struct watch *watch, unsigned rows)
{
   const char *title = FORMAT(terminal, "Process %d: %s", (int)watch->pid, watch->command);
   const char *figures =
      FORMAT(terminal, "Heap %s, peak %s, %s allocations. Types are learned from samples.",
             words_size(terminal, watch->heap_bytes), words_size(terminal, watch->peak_bytes),
             words_number(terminal, watch->allocations));

   terminal_put(terminal, STYLE_BOLD, text_fit(terminal, title, terminal->width));
   fprintf(terminal->file, "\n%s\n", text_fit(terminal, figures, terminal->width));
   write_table(terminal, watch, "Type", watch->types, "bytes", rows);
   write_table(terminal, watch, "Allocating function", watch->functions, "bytes", rows);
   write_table(terminal, watch, "Growing", watch->functions, "growth", rows);
}

void
screen_show(const struct watch *watch, bool is_terminal)
{
   struct winsize size = {.ws_col = PIPED_WIDTH, .ws_row = OTHER_LINES + 3 * PIPED_ROWS};
   struct winsize window = {0};
   if (is_terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col)
      size = window;

   char *text;
   size_t length;
   const char *no_colour = getenv("NO_COLOR");
   struct terminal *terminal = NEW(NULL, struct terminal);
   *terminal = (struct terminal){memory_check(open_memstream(&text, &length)), size.ws_col,
                                 is_terminal && !(no_colour && *no_colour)};
   write_all(terminal, watch, MAX(size.ws_row - OTHER_LINES, 3) / 3);
   memory_check(fclose(terminal->file) == 0 ? text : NULL);

   /* Each line is written over the old one, since clearing the screen first would flicker. */
   fputs(is_terminal ? "\033[H" : "", stdout);
   for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1)
      printf("%s%.*s\n", is_terminal ? "\033[K" : "", (int)(end - line), line);
   fputs(is_terminal ? "\033[J" : "", stdout);
   fflush(stdout);
   free(text);
   talloc_free(terminal);
}
