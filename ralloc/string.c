/* Strings that are blocks. */
#include "block.h"
#include "text.h"

#include <ralloc.h>
#include <string.h>

static char *
ralloc_string(const void *ctx, const char *chars, size_t length)
{
   char *copy = ralloc_block(ctx, length + 1, RALLOC_PLAIN,
                             (struct ralloc_label){IRMEM_HOOK_BLOCK, 0, RALLOC_STRING_TYPE});
   if (copy) {
      memcpy(copy, chars, length);
      copy[length] = '\0';
   }
   return copy;
}

char *
ralloc_strdup(const void *ctx, const char *str)
{
   return str ? ralloc_string(ctx, str, strlen(str)) : NULL;
}

char *
ralloc_strndup(const void *ctx, const char *str, size_t n)
{
   return str ? ralloc_string(ctx, str, strnlen(str, n)) : NULL;
}

bool
ralloc_str_append(char **dest, const char *str, size_t existing_length, size_t str_size)
{
   if (!*dest || existing_length > RALLOC_MAX_SIZE || str_size > RALLOC_MAX_SIZE)
      return false;

   /* A part of the string itself moves with it. */
   const size_t offset = (uintptr_t)str - (uintptr_t)*dest;
   char *both =
      reralloc_size_typed(NULL, *dest, existing_length + str_size + 1, RALLOC_STRING_TYPE);
   if (!both)
      return false;
   if (str_size)
      memmove(both + existing_length, offset < existing_length ? both + offset : str, str_size);
   both[existing_length + str_size] = '\0';
   *dest = both;
   return true;
}

bool
ralloc_strcat(char **dest, const char *str)
{
   return *dest && str && ralloc_str_append(dest, str, strlen(*dest), strlen(str));
}

bool
ralloc_strncat(char **dest, const char *str, size_t n)
{
   return *dest && str && ralloc_str_append(dest, str, strlen(*dest), strnlen(str, n));
}

char *
ralloc_vasprintf(const void *ctx, const char *fmt, va_list args)
{
   struct ralloc_text text;
   if (!ralloc_text_format(&text, fmt, args))
      return NULL;
   char *str = ralloc_string(ctx, text.chars, text.length);
   ralloc_text_finish(&text);
   return str;
}

bool
ralloc_vasprintf_rewrite_tail(char **str, size_t *start, const char *fmt, va_list args)
{
   struct ralloc_text text;
   if (!ralloc_text_format(&text, fmt, args))
      return false;

   const size_t kept = *str ? *start : 0;
   const bool done = *str ? ralloc_str_append(str, text.chars, kept, text.length)
                          : (*str = ralloc_string(NULL, text.chars, text.length)) != NULL;
   if (done)
      *start = kept + text.length;
   ralloc_text_finish(&text);
   return done;
}

bool
ralloc_vasprintf_append(char **str, const char *fmt, va_list args)
{
   size_t length = *str ? strlen(*str) : 0;
   return ralloc_vasprintf_rewrite_tail(str, &length, fmt, args);
}

char *
ralloc_asprintf(const void *ctx, const char *fmt, ...)
{
   va_list args;
   va_start(args, fmt);
   char *str = ralloc_vasprintf(ctx, fmt, args);
   va_end(args);
   return str;
}

bool
ralloc_asprintf_rewrite_tail(char **str, size_t *start, const char *fmt, ...)
{
   va_list args;
   va_start(args, fmt);
   const bool done = ralloc_vasprintf_rewrite_tail(str, start, fmt, args);
   va_end(args);
   return done;
}

bool
ralloc_asprintf_append(char **str, const char *fmt, ...)
{
   va_list args;
   va_start(args, fmt);
   const bool done = ralloc_vasprintf_append(str, fmt, args);
   va_end(args);
   return done;
}
