#include "reader/model/schema.h"

#include <string.h>

#include "reader/model/memory.h"

char *
schema_check_version(const void *context, const json_t *document)
{
   json_int_t version = json_integer_value(json_object_get(document, "version"));
   if (version < 1)
      return FORMAT(context, "expected an object with \"version\": %d", SCHEMA_VERSION);
   if (version > SCHEMA_VERSION)
      return FORMAT(context,
                    "the file has version %" JSON_INTEGER_FORMAT
                    ", and this irmem-report reads up to %d: use a newer irmem",
                    version, SCHEMA_VERSION);
   return NULL;
}

char *
schema_unpack(const void *context, json_t *object, const char *format, ...)
{
   json_error_t error;
   va_list arguments;
   va_start(arguments, format);
   int status = json_vunpack_ex(object, &error, 0, format, arguments);
   va_end(arguments);
   if (status == 0)
      return NULL;
   /* jansson says "1 object item(s) left unpacked: KEY". */
   if (json_error_code(&error) == json_error_end_of_input_expected)
      return FORMAT(context, "unknown key \"%s\"", strchr(error.text, ':') + 2);

   /* For a wrong type it gives a place in the format, and each key before that had two arguments.
    */
   va_start(arguments, format);
   const char *key = va_arg(arguments, const char *);
   for (int i = 0; i < error.position && format[i]; i++) {
      if (format[i] == ' ' && va_arg(arguments, void *))
         key = va_arg(arguments, const char *);
   }
   va_end(arguments);
   return json_is_object(object) ? FORMAT(context, "\"%s\": %s", key, error.text)
                                 : FORMAT(context, "%s", error.text);
}
