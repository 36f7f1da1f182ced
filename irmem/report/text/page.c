#include "report/text/page.h"

#include <stdarg.h>
#include <string.h>

#include "model/memory.h"

#define NARROWEST_PAGE 60
#define NARROWEST_FUNCTION 20

/* Prose is hard to read in longer lines, however wide the terminal. */
#define WIDEST_PARAGRAPH 100

struct page *
page_create(FILE *file, unsigned width, bool colour)
{
   struct page *page = NEW(NULL, struct page);
   *page = (struct page){file, MAX(width, NARROWEST_PAGE), colour};
   return page;
}

static void
put_bytes(struct page *page, enum style style, const char *text, size_t length)
{
   static const char *const codes[] = {NULL, "1", "2", "1;31", "33", "32", "36"};
   bool styled = page->colour && codes[style] && length;
   if (styled)
      fprintf(page->file, "\033[%sm", codes[style]);
   fwrite(text, 1, length, page->file);
   if (styled)
      fputs("\033[0m", page->file);
}

void
page_put(struct page *page, enum style style, const char *text)
{
   put_bytes(page, style, text, strlen(text));
}

static bool
continues_character(char byte)
{
   return (byte & 0xc0) == 0x80;
}

/* The number of bytes in the first `width` characters. */
static size_t
prefix_length(const char *text, unsigned width)
{
   const char *at = text;
   for (; *at && (width || continues_character(*at)); at++)
      width -= !continues_character(*at);
   return (size_t)(at - text);
}

void
page_wrap(struct page *page, enum style style, unsigned indent, unsigned hang, const char *text)
{
   unsigned width = MIN(page->width, WIDEST_PARAGRAPH);
   for (unsigned margin = indent; *text; margin = indent + hang) {
      size_t length = prefix_length(text, width - margin);
      const char *space = text[length] ? memrchr(text, ' ', length + 1) : text + length;
      length = space && space > text ? (size_t)(space - text) : 1 + strcspn(text + 1, " ");
      const char *next = text + length + strspn(text + length, " ");
      while (length && text[length - 1] == ' ')
         length--;

      fprintf(page->file, "%*s", (int)margin, "");
      put_bytes(page, style, text, length);
      fputc('\n', page->file);
      text = next;
   }
}

void
page_say(struct page *page, enum style style, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   page_wrap(page, style, 0, 0, memory_check(talloc_vasprintf(page, format, arguments)));
   va_end(arguments);
}

void
page_gap(struct page *page)
{
   fputc('\n', page->file);
}

unsigned
text_width(const char *text)
{
   unsigned width = 0;
   for (; *text; text++)
      width += !continues_character(*text);
   return width;
}

const char *
text_fit(const void *context, const char *text, unsigned width)
{
   if (text_width(text) <= width)
      return text;
   return FORMAT(context, "%.*s...", (int)prefix_length(text, MAX(width, 4) - 3), text);
}

const char *
path_fit(const char *location, unsigned width)
{
   const char *slash;
   while (text_width(location) > width && (slash = strchr(location, '/')))
      location = slash + 1;
   return location;
}

const char *
site_fit(const void *context, const char *function, const char *location, unsigned width)
{
   if (!location)
      return text_fit(context, function, width);

   unsigned frame = (unsigned)strlen(" ()"), taken = text_width(function) + frame;
   location = path_fit(location, MAX(width, taken) - taken);
   taken = text_width(location) + frame;
   return FORMAT(context, "%s (%s)",
                 text_fit(context, function, MAX(width, taken + NARROWEST_FUNCTION) - taken),
                 location);
}
