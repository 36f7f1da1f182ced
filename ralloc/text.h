/* Formatted text on its way into a string. It is complete before that string is touched, so the
 * string may be one of the format's arguments. */
#ifndef RALLOC_TEXT_H
#define RALLOC_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

struct ralloc_text {
   char *chars;
   size_t length;
   char room[512];
};

#pragma GCC visibility push(hidden)

/* Leaves `args` as it was. After success, the caller calls ralloc_text_finish(). */
bool ralloc_text_format(struct ralloc_text *text, const char *fmt, va_list args);
void ralloc_text_finish(struct ralloc_text *text);

#pragma GCC visibility pop

#endif
