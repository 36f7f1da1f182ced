#include "shared/base/json.h"
#include "shared/base/utf8.h"

#include <string.h>

enum {
   LONGEST_NUMBER = 20 /* with its sign */
};

static struct output *target;
static char buffer[1 << 18];
static size_t length;
static bool needs_comma;

static void
write_buffer(void)
{
   output_append(target, buffer, length);
   length = 0;
}

void
json_flush(void)
{
   write_buffer();
   output_close(target);
}

static inline char *
room_for(size_t size)
{
   if (length + size > sizeof(buffer))
      write_buffer();
   return buffer + length;
}

static inline void
put(const char *bytes, size_t size)
{
   memcpy(room_for(size), bytes, size);
   length += size;
}

static void
begin_value(const char *key)
{
   if (needs_comma)
      put(",", 1);
   needs_comma = true;
   if (key) {
      put("\"", 1);
      put(key, strlen(key));
      put("\":", 2);
   }
}

void
json_begin_record(struct output *output, const char *kind)
{
   target = output;
   needs_comma = false;
   json_open(NULL, '{');
   json_text("record", kind);
}

void
json_end_record(void)
{
   put("}\n", 2);
}

void
json_open(const char *key, char bracket)
{
   begin_value(key);
   put(&bracket, 1);
   needs_comma = false;
}

void
json_close(char bracket)
{
   put(&bracket, 1);
   needs_comma = true;
}

/* Returns the end of the number. A profile has millions, for which printf is too slow. */
static inline char *
format_number(char *out, int64_t value)
{
   char digits[LONGEST_NUMBER], *first = digits + sizeof(digits);
   uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

   do
      *--first = (char)('0' + rest % 10);
   while (rest /= 10);
   if (value < 0)
      *--first = '-';
   while (first < digits + sizeof(digits))
      *out++ = *first++;
   return out;
}

void
json_number(const char *key, int64_t value)
{
   begin_value(key);
   length = format_number(room_for(LONGEST_NUMBER), value) - buffer;
}

void
json_nothing(void)
{
   begin_value(NULL);
   put("null", 4);
}

void
json_flag(const char *key, bool value)
{
   begin_value(key);
   put(value ? "true" : "false", value ? 4 : 5);
}

void
json_bytes(const char *key, const char *text, size_t size)
{
   static const char hex[] = "0123456789abcdef";

   begin_value(key);
   put("\"", 1);
   for (size_t i = 0; i < size; i++) {
      unsigned char c = text[i];
      size_t sequence = utf8_decode(text + i, size - i, &(uint32_t){0});
      if (!sequence || !c) {
         put("\\ufffd", 6);
      } else if (c < ' ' || c == '"' || c == '\\') {
         put((char[]){'\\', 'u', '0', '0', hex[c >> 4], hex[c & 15]}, 6);
      } else {
         put(text + i, sequence);
         i += sequence - 1;
      }
   }
   put("\"", 1);
}

void
json_text(const char *key, const char *text)
{
   json_bytes(key, text, strlen(text));
}

void
json_numbers(const int64_t *values, size_t count)
{
   char *out = room_for(count * (LONGEST_NUMBER + 1) + 2);

   *out = ',';
   out += needs_comma;
   for (size_t i = 0; i < count; i++) {
      *out = i ? ',' : '[';
      out = format_number(out + 1, values[i]);
   }
   *out++ = ']';
   length = out - buffer;
   needs_comma = true;
}
