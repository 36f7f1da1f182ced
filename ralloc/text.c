#include "text.h"

#include <stdio.h>
#include <stdlib.h>

static int
ralloc_text_print(char *to, size_t size, const char *fmt, va_list args)
{
   va_list copy;
   va_copy(copy, args);
   const int length = vsnprintf(to, size, fmt, copy);
   va_end(copy);
   return length;
}

bool
ralloc_text_format(struct ralloc_text *text, const char *fmt, va_list args)
{
   const int length = ralloc_text_print(text->room, sizeof(text->room), fmt, args);
   if (length < 0)
      return false;
   text->chars = text->room;
   text->length = (size_t)length;
   if (text->length < sizeof(text->room))
      return true;

   text->chars = malloc(text->length + 1);
   if (text->chars && ralloc_text_print(text->chars, text->length + 1, fmt, args) == length)
      return true;
   free(text->chars);
   return false;
}

void
ralloc_text_finish(struct ralloc_text *text)
{
   if (text->chars != text->room)
      free(text->chars);
}
