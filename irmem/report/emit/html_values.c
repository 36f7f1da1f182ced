#include "report/emit/html.h"

#include <stdlib.h>
#include <string.h>

#include "model/memory.h"

#define MAX_TEXT_BYTES 400

json_t *
html_text(const char *text)
{
   size_t length = text ? strnlen(text, MAX_TEXT_BYTES) : 0;
   if (!text || !text[length])
      return json_string(text);
   while ((text[length] & 0xc0) == 0x80)
      length--;
   return json_sprintf("%.*s\xe2\x80\xa6", (int)length, text);
}

/* In JSON a '<' can stand only inside a string, where its escape means the same. Without any, the
 * data can neither end its script element nor open a comment in it. */
size_t
html_dump(const json_t *value, FILE *file)
{
   static const char escape[] = "\\u003c";
   char *text = memory_check(json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15)));
   size_t size = 0;
   for (const char *at = text; *at;) {
      bool escaped = *at == '<';
      size_t length = escaped ? strlen(escape) : strcspn(at, "<");
      if (file)
         fwrite(escaped ? escape : at, 1, length, file);
      size += length;
      at += escaped ? 1 : length;
   }
   free(text);
   return size;
}
