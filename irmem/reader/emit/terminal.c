#include "reader/emit/terminal.h"

#include <string.h>

#include "reader/model/memory.h"
#include "reader/model/names.h"
#include "reader/model/text.h"

#define NARROWEST_FUNCTION 20

/* Prose is hard to read in longer lines, however wide the terminal. */
#define WIDEST_PARAGRAPH 100

static void
put_bytes(struct terminal *terminal, enum style style, const char *text, size_t length)
{
   static const char *const codes[] = {NULL, "1", "2", "1;31", "33", "32", "36"};
   bool styled = terminal->colour && codes[style] && length;
   if (styled)
      fprintf(terminal->file, "\033[%sm", codes[style]);
   fwrite(text, 1, length, terminal->file);
   if (styled)
      fputs("\033[0m", terminal->file);
}

void
terminal_put(struct terminal *terminal, enum style style, const char *text)
{
   put_bytes(terminal, style, text, strlen(text));
}

void
terminal_wrap(struct terminal *terminal, enum style style, unsigned indent, unsigned hang,
              const char *text)
{
   unsigned width = MIN(terminal->width, WIDEST_PARAGRAPH);
   for (unsigned margin = indent; *text; margin = indent + hang) {
      size_t length = text_prefix_length(text, width - margin);
      const char *space = text[length] ? memrchr(text, ' ', length + 1) : text + length;
      length = space && space > text ? (size_t)(space - text) : 1 + strcspn(text + 1, " ");
      const char *next = text + length + strspn(text + length, " ");
      while (length && text[length - 1] == ' ')
         length--;

      fprintf(terminal->file, "%*s", (int)margin, "");
      put_bytes(terminal, style, text, length);
      fputc('\n', terminal->file);
      text = next;
   }
}

const char *
site_fit(const void *context, const char *function, const char *location, unsigned width)
{
   if (!location)
      return text_fit(context, function, width);

   unsigned brackets = (unsigned)strlen(" ()"), taken = text_width(function) + brackets;
   location = path_fit(location, MAX(width, taken) - taken);
   taken = text_width(location) + brackets;
   return FORMAT(context, "%s (%s)",
                 text_fit(context, function, MAX(width, taken + NARROWEST_FUNCTION) - taken),
                 location);
}
