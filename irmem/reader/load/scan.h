/* Reading a line from left to right. A scan that fails leaves the cursor where it was. */
#ifndef IRMEM_READER_LOAD_SCAN_H
#define IRMEM_READER_LOAD_SCAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool
scan_is_digit(char c)
{
   return c >= '0' && c <= '9';
}

static inline const char *
scan_past_blanks(const char *text)
{
   while (*text == ' ' || *text == '\t')
      text++;
   return text;
}

/* Drops blanks from the end of a line of `length` bytes. */
static inline void
scan_trim_end(char *line, size_t length)
{
   while (length > 0 && (line[length - 1] == ' ' || line[length - 1] == '\t'))
      line[--length] = '\0';
}

static inline bool
scan_starts_with(const char *text, const char *word)
{
   /* Most tests fail at once, and then cost no call. `word` is never empty. */
   return *text == *word && (!word[1] || strncmp(text, word, strlen(word)) == 0);
}

static inline bool
scan_word(const char **cursor, const char *word)
{
   if (!scan_starts_with(*cursor, word))
      return false;
   *cursor += strlen(word);
   return true;
}

/* A decimal that fits 64 bits, with or without commas between the thousands. */
static inline bool
scan_number(const char **cursor, uint64_t *number)
{
   const char *at = *cursor;
   uint64_t value = 0;
   if (!scan_is_digit(*at))
      return false;
   for (; scan_is_digit(*at); at += 1 + (at[1] == ',' && scan_is_digit(at[2]))) {
      if (__builtin_mul_overflow(value, 10, &value) ||
          __builtin_add_overflow(value, (uint64_t)(*at - '0'), &value))
         return false;
   }
   *cursor = at;
   *number = value;
   return true;
}

/* The same with a fraction, if there is one. */
static inline bool
scan_decimal(const char **cursor, double *number)
{
   uint64_t whole;
   if (!scan_number(cursor, &whole))
      return false;
   double fraction = 0, scale = 1;
   if (scan_word(cursor, ".")) {
      for (; scan_is_digit(**cursor); ++*cursor) {
         fraction = scale < 1e15 ? fraction * 10 + (**cursor - '0') : fraction;
         scale = scale < 1e15 ? scale * 10 : scale;
      }
   }
   *number = (double)whole + fraction / scale;
   return true;
}

#endif
