#include "reader/model/options.h"

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "reader/model/memory.h"
#include "reader/model/text.h"

static bool
is_option(const char *word, const char *letters)
{
   return word[0] == '-' && (word[1] == '-' || (word[1] && !word[2] && strchr(letters, word[1])));
}

static void
say_missing(const struct option *known, int option, const char *help)
{
   while (known->val != option)
      known++;
   char usage[64];
   snprintf(usage, sizeof(usage), "--%s ", known->name);
   const char *line = strstr(help, usage);
   while (line && (line[strlen(usage)] < 'A' || line[strlen(usage)] > 'Z'))
      line = strstr(line + 1, usage);
   const char *argument = line ? line + strlen(usage) : "argument";
   warnx("%sis missing its %.*s", usage, (int)strcspn(argument, " [\n"), argument);
}

int
options_next(int argc, char **argv, const char *letters, const struct option *known,
             const char *help)
{
   const int option = getopt_long(argc, argv, letters, known, NULL);
   if (option == '?') {
      const char *word = argv[optind - 1], letter[] = {'-', (char)optopt, '\0'};
      void *scratch = NEW(NULL, char);
      warnx("there is no option '%s'",
            text_clean(scratch, strncmp(word, "--", 2) != 0 && optopt ? letter : word));
      talloc_free(scratch);
   } else if (option == ':' ||
              (option != -1 && optarg == argv[optind - 1] && is_option(optarg, letters))) {
      say_missing(known, option == ':' ? optopt : option, help);
      return '?';
   }
   return option;
}
