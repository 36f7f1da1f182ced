#include "reader/load/input.h"
#include "reader/load/load.h"
#include "reader/model/memory.h"

#define LARGEST_DOCUMENT ((size_t)16 << 20)

json_t *
load_json(const void *context, const char *path, char **error)
{
   struct input *input = input_open(context, path);
   input_limit(input, LARGEST_DOCUMENT, LARGEST_DOCUMENT);
   char *text = FORMAT(input, "%s", "");
   for (const char *line; (line = input_next(input, NULL));)
      text = memory_check(talloc_asprintf_append_buffer(text, "%s\n", line));

   if (input_cut_reason(input))
      input_fail_file(input, "%s", input_cut_reason(input));

   json_error_t cause = {0};
   json_t *document = input_error(input) ? NULL : json_loads(text, JSON_REJECT_DUPLICATES, &cause);
   if (input_error(input))
      *error = FORMAT(context, "%s", input_error(input));
   else if (!document)
      *error =
         FORMAT(context, "%s:%d: not valid JSON: %s", input_name(input), cause.line, cause.text);
   talloc_free(input);
   return memory_own_json(context, document);
}
