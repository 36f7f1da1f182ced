#include "reader/load/load.h"

#include <stdio.h>

#include "reader/load/input.h"
#include "reader/load/massif/paste.h"
#include "reader/load/readers.h"
#include "reader/load/scan.h"
#include "reader/model/memory.h"

/* How much of a mail or a log may come before the profile. */
#define MAX_LEADING_LINES 100000

typedef struct profile *reader(const void *context, struct input *input);

/* heaptrack's files start with its version and that of their format, in hexadecimal. */
static bool
is_heaptrack(const char *line)
{
   int end = 0;
   sscanf(line, "v%*1[ ]%*[0-9a-f]%*1[ ]%*[0-9a-f]%n", &end);
   return end && !line[end];
}

/* Skips to the first line that a reader knows, and leaves that line unread. */
static reader *
find_reader(struct input *input)
{
   bool after_prose = false;
   paste_strip(input);
   for (char *line;
        input_line_number(input) < MAX_LEADING_LINES && (line = input_next(input, NULL));) {
      const char *text = scan_past_blanks(line);
      if (!after_prose && scan_starts_with(text, "JOB ")) {
         input_fail(input, "a .hp file from before Valgrind 3.3, which has no stacks to read");
         return NULL;
      }
      if (!after_prose && is_heaptrack(text)) {
         input_fail_file(input, "this is heaptrack's own format; convert it to Massif's with "
                                "`heaptrack_print -f FILE -M massif.out`, and read that");
         return NULL;
      }

      reader *read = NULL;
      if (!after_prose && *text == '{')
         read = irmem_profile_read;
      else if (massif_recognises(line) &&
               !(after_prose && scan_starts_with(text + strspn(text, "> "), "cmd:")))
         read = massif_read;
      else if (ms_print_recognises(line))
         read = ms_print_read;

      if (read == irmem_profile_read)
         input_set_filter(input, NULL, NULL);
      if (read) {
         input_unread(input);
         return read;
      }
      after_prose |= *text && *text != '#';
   }

   if (input_cut_reason(input))
      input_fail(input, "%s", input_cut_reason(input));
   else if (input_line_number(input) == 0)
      input_fail_file(input, "the file is empty");
   else
      input_fail(input, "no irmem profile, massif.out or ms_print report begins by this line");
   return NULL;
}

struct profile *
load_input(const void *context, struct input *input)
{
   reader *read = find_reader(input);
   return read ? read(context, input) : NULL;
}

struct profile *
load_file(const void *context, const char *path, char **error)
{
   struct input *input = input_open(context, path);
   struct profile *profile = load_input(context, input);
   if (!profile)
      *error = FORMAT(context, "%s", input_error(input));
   talloc_free(input);
   return profile;
}

bool
load_recognises(const char *path)
{
   struct input *input = input_open(NULL, path);
   bool recognised = find_reader(input);
   talloc_free(input);
   return recognised;
}
