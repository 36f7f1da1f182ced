#include "report/document.h"

#include <string.h>

#include "model/memory.h"

char *
document_check_version(const void *context, const json_t *document)
{
   json_int_t version = json_integer_value(json_object_get(document, "version"));
   if (version < 1)
      return FORMAT(context, "expected an object with \"version\": %d", DOCUMENT_VERSION);
   if (version > DOCUMENT_VERSION)
      return FORMAT(context,
                    "the file has version %" JSON_INTEGER_FORMAT
                    ", and this irmem-report reads up to %d: use a newer irmem",
                    version, DOCUMENT_VERSION);
   return NULL;
}

char *
document_check_keys(const void *context, json_t *object, const char *const *known)
{
   char *list = FORMAT(context, "%s", known[0]);
   for (size_t i = 1; known[i]; i++)
      list = FORMAT(context, "%s, %s", list, known[i]);
   if (!json_is_object(object))
      return FORMAT(context, "expected an object with some of the keys %s", list);

   const char *key;
   json_t *value;
   json_object_foreach(object, key, value) {
      size_t i = 0;
      while (known[i] && strcmp(known[i], key) != 0)
         i++;
      if (!known[i])
         return FORMAT(context, "unknown key \"%s\"; the keys are %s", key, list);
   }
   return NULL;
}
