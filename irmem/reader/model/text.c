#include "reader/model/text.h"

#include <stdbool.h>
#include <string.h>

#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "shared/base/utf8.h"

struct text_pool {
   struct index *index;
   const char **texts;
   uint32_t count;
};

/* The length of the printable character at `text`, or 0. */
static size_t
printable_length(const char *text, size_t left)
{
   uint32_t code;
   size_t length = utf8_decode(text, left, &code);
   bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
   bool moves_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
   return is_control || moves_text ? 0 : length;
}

/* The ASCII characters in `keep` stay as they are. */
static char *
clean_copy(const void *context, const char *text, size_t length, const char *keep)
{
   char *clean = memory_check(talloc_size(context, length + 1));
   memcpy(clean, text, length);
   clean[length] = '\0';
   for (size_t at = 0; at < length;) {
      size_t step = printable_length(clean + at, length - at);
      if (!step && (!clean[at] || !strchr(keep, clean[at])))
         clean[at] = '?';
      at += step ? step : 1;
   }
   return clean;
}

char *
text_clean(const void *context, const char *text)
{
   return clean_copy(context, text, strlen(text), "");
}

char *
text_clean_lines(const void *context, const char *text)
{
   char *clean = clean_copy(context, text, strlen(text), "\t\r\n"), *out = clean;
   for (const char *at = clean; *at; at++) {
      if (*at != '\r')
         *out++ = *at;
      else if (at[1] != '\n')
         *out++ = '\n';
   }
   *out = '\0';
   return clean;
}

static bool
continues_character(char byte)
{
   return (byte & 0xc0) == 0x80;
}

unsigned
text_width(const char *text)
{
   unsigned width = 0;
   for (; *text; text++)
      width += !continues_character(*text);
   return width;
}

size_t
text_prefix_length(const char *text, unsigned width)
{
   const char *at = text;
   for (; *at && (width || continues_character(*at)); at++)
      width -= !continues_character(*at);
   return (size_t)(at - text);
}

struct text_pool *
text_pool_create(const void *context)
{
   struct text_pool *pool = NEW(context, struct text_pool);
   pool->index = index_create(pool);
   return pool;
}

const char *
text_pool_add(struct text_pool *pool, const char *text, size_t length)
{
   char *clean = clean_copy(pool, text, length, "");
   uint32_t *id = index_at_text(pool->index, clean, 0);
   if (*id)
      talloc_free(clean);
   else
      *FIND_OR_APPEND(pool, pool->texts, pool->count, id) = clean;
   return pool->texts[*id - 1];
}

const char *
text_fit(const void *context, const char *text, unsigned width)
{
   if (text_width(text) <= width)
      return text;
   return FORMAT(context, "%.*s...", (int)text_prefix_length(text, MAX(width, 4) - 3), text);
}
