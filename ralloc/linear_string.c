/* Strings in a linear context, of either API. */
#include "block.h"
#include "text.h"

#include <ralloc.h>
#include <string.h>

/* Replaces *str with a new string: its first `kept` bytes, then `tail`. */
static inline bool
linear_join(linear_ctx *ctx, char **str, size_t kept, const char *tail, size_t tail_length)
{
   if (kept > RALLOC_MAX_SIZE)
      return false;
   char *both = linear_alloc_typed(ctx, kept + tail_length + 1, RALLOC_STRING_TYPE);
   if (!both)
      return false;
   if (kept)
      memcpy(both, *str, kept);
   memcpy(both + kept, tail, tail_length + 1);
   *str = both;
   return true;
}

char *
linear_strdup(linear_ctx *ctx, const char *str)
{
   char *copy = NULL;
   if (str)
      linear_join(ctx, &copy, 0, str, strlen(str));
   return copy;
}

bool
linear_strcat(linear_ctx *ctx, char **dest, const char *str)
{
   return *dest && str && linear_join(ctx, dest, strlen(*dest), str, strlen(str));
}

bool
linear_vasprintf_rewrite_tail(linear_ctx *ctx, char **str, size_t *start, const char *fmt,
                              va_list args)
{
   struct ralloc_text text;
   if (!ralloc_text_format(&text, fmt, args))
      return false;

   const size_t kept = *str ? *start : 0;
   const bool done = linear_join(ctx, str, kept, text.chars, text.length);
   if (done)
      *start = kept + text.length;
   ralloc_text_finish(&text);
   return done;
}

bool
linear_vasprintf_append(linear_ctx *ctx, char **str, const char *fmt, va_list args)
{
   size_t length = *str ? strlen(*str) : 0;
   return linear_vasprintf_rewrite_tail(ctx, str, &length, fmt, args);
}

char *
linear_vasprintf(linear_ctx *ctx, const char *fmt, va_list args)
{
   char *str = NULL;
   linear_vasprintf_append(ctx, &str, fmt, args);
   return str;
}

char *
linear_asprintf(linear_ctx *ctx, const char *fmt, ...)
{
   va_list args;
   va_start(args, fmt);
   char *str = linear_vasprintf(ctx, fmt, args);
   va_end(args);
   return str;
}

bool
linear_asprintf_rewrite_tail(linear_ctx *ctx, char **str, size_t *start, const char *fmt, ...)
{
   va_list args;
   va_start(args, fmt);
   const bool done = linear_vasprintf_rewrite_tail(ctx, str, start, fmt, args);
   va_end(args);
   return done;
}

bool
linear_asprintf_append(linear_ctx *ctx, char **str, const char *fmt, ...)
{
   va_list args;
   va_start(args, fmt);
   const bool done = linear_vasprintf_append(ctx, str, fmt, args);
   va_end(args);
   return done;
}
