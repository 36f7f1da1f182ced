#include "reader/emit/html.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "reader/model/memory.h"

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

static json_t *
base64(const void *context, const uint8_t *bytes, size_t size)
{
   static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
   size_t length = (4 * size + 2) / 3;
   char *text = NEW_ARRAY(context, char, length);
   for (size_t i = 0; i < length; i++) {
      size_t at = 6 * i / 8;
      unsigned pair = (unsigned)bytes[at] << 8 | (at + 1 < size ? bytes[at + 1] : 0);
      text[i] = digits[pair >> (10 - 6 * i % 8) & 63];
   }
   return json_stringn_nocheck(text, length);
}

json_t *
html_compress(const json_t *value, size_t max_bytes)
{
   char *text = memory_check(json_dumps(value, JSON_COMPACT));
   size_t length = strlen(text);
   json_t *result = NULL;
   if (length <= max_bytes) {
      uLongf size = compressBound(length);
      uint8_t *bytes = NEW_ARRAY(NULL, uint8_t, size);
      memory_check(compress(bytes, &size, (const Bytef *)text, length) == Z_OK ? bytes : NULL);
      result = base64(bytes, bytes, size);
      talloc_free(bytes);
   }
   free(text);
   return result;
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
