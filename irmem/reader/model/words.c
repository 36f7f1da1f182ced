#include "reader/model/words.h"

#include <ctype.h>
#include <string.h>

#include "reader/model/memory.h"

const char *
words_number(const void *context, uint64_t number)
{
   char text[32], *at = text + sizeof(text);
   *--at = '\0';
   for (unsigned digits = 0; number || !digits; digits++, number /= 10) {
      if (digits && digits % 3 == 0)
         *--at = ',';
      *--at = (char)('0' + number % 10);
   }
   return FORMAT(context, "%s", at);
}

const char *
words_count(const void *context, uint64_t count, const char *noun)
{
   return FORMAT(context, "%s %s%s", words_number(context, count), noun, count == 1 ? "" : "s");
}

const char *
words_size(const void *context, uint64_t bytes)
{
   if (bytes < 1000)
      return FORMAT(context, "%u B", (unsigned)bytes);

   const char *unit = bytes < 999500 ? "kB" : bytes < 9999500000 ? "MB" : "GB";
   double value = (double)bytes / (*unit == 'k' ? 1e3 : *unit == 'M' ? 1e6 : 1e9);
   if (value < 99.95)
      return FORMAT(context, "%.1f %s", value, unit);
   return FORMAT(context, "%s %s", words_number(context, (uint64_t)(value * 2 + 1) / 2), unit);
}

const char *
words_change(const void *context, uint64_t before, uint64_t after,
             const char *(*spell)(const void *, uint64_t))
{
   if (before == after)
      return FORMAT(context, "0");
   return after > before ? FORMAT(context, "+%s", spell(context, after - before))
                         : FORMAT(context, "-%s", spell(context, before - after));
}

const char *
words_growth(const void *context, uint64_t before, uint64_t after)
{
   if (before == after)
      return FORMAT(context, "0.0%%");
   if (!before)
      return FORMAT(context, "new");
   if (after / 10 >= before)
      return FORMAT(context, "x%s", words_number(context, after / before));
   return FORMAT(context, "%+.1f%%", ((double)after - (double)before) * 100 / (double)before);
}

const char *
words_share(const void *context, uint64_t part, uint64_t whole)
{
   return FORMAT(context, "%.1f%%", whole ? (double)part * 100 / (double)whole : 0.0);
}

const char *
words_duration(const void *context, uint64_t milliseconds)
{
   return milliseconds < 1000 ? FORMAT(context, "%u ms", (unsigned)milliseconds)
                              : FORMAT(context, "%.1f s", (double)milliseconds / 1000);
}

const char *
words_sentence(const void *context, const char *text)
{
   char *sentence =
      FORMAT(context, "%s%s", text, *text && text[strlen(text) - 1] == '.' ? "" : ".");
   sentence[0] = (char)toupper((unsigned char)sentence[0]);
   return sentence;
}

const char *
words_join(const void *context, const char *list, const char *separator, const char *item)
{
   return list ? FORMAT(context, "%s%s%s", list, separator, item) : item;
}

const char *
words_time_unit(const char *unit)
{
   static const char *const names[][2] = {{"i", "instructions"},
                                          {"B", "bytes allocated and freed"},
                                          {"ms", "milliseconds"},
                                          {"s", "seconds"}};
   for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
      if (!strcmp(unit, names[i][0]))
         return names[i][1];
   }
   return unit;
}
