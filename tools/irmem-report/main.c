/* irmem-report: reads profiles, writes one report, and judges it if asked to. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "inputs.h"
#include "model/memory.h"
#include "report/budget.h"
#include "report/diff.h"
#include "report/formats.h"
#include "report/html.h"
#include "report/shaders.h"

#define DEFAULT_WIDTH 100

static void
look_at_terminal(struct arguments *arguments)
{
   bool is_terminal = !arguments->output && isatty(STDOUT_FILENO);
   const char *no_colour = getenv("NO_COLOR"), *name = getenv("TERM"), *columns = getenv("COLUMNS");
   arguments->report.colour =
      is_terminal && !(no_colour && *no_colour) && !(name && !strcmp(name, "dumb"));

   struct winsize size = {0};
   unsigned long width = columns ? strtoul(columns, NULL, 10) : 0;
   if (!width && is_terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
      width = size.ws_col;
   arguments->report.width = width ? (unsigned)MIN(width, 10000) : DEFAULT_WIDTH;
}

/* A profile can take an hour to record. */
static void
protect(const struct list *inputs, const char *output)
{
   struct stat target, input;
   for (uint32_t i = 0; output && stat(output, &target) == 0 && i < inputs->count; i++) {
      if (stat(inputs->items[i], &input) == 0 && S_ISREG(input.st_mode) &&
          input.st_dev == target.st_dev && input.st_ino == target.st_ino)
         refuse("%s is one of the profiles, and will not be overwritten", output);
   }
}

static FILE *
open_output(const struct arguments *arguments, const char *path)
{
   protect(&arguments->files, path);
   protect(&arguments->bases, path);
   FILE *file = path ? fopen(path, "w") : stdout;
   if (!file)
      refuse("cannot write %s: %s", path, strerror(errno));
   return file;
}

static void
close_output(FILE *file, const char *path)
{
   if (fflush(file) != 0 || ferror(file) || (path && fclose(file) != 0))
      refuse("cannot write %s: %s", path ? path : "the report", strerror(errno));
}

static void
write_report(const struct arguments *arguments, const struct report *report)
{
   static void (*const writers[])(const struct report *, FILE *) = {
      [FORMAT_TEXT] = text_write,     [FORMAT_JSON] = json_write,
      [FORMAT_MASSIF] = massif_write, [FORMAT_FOLDED] = folded_write,
      [FORMAT_COMMIT] = commit_write, [FORMAT_HTML] = html_write,
   };
   if (arguments->format == FORMAT_HTML && !html_is_built())
      refuse("this irmem-report was built without the HTML page, which needs npm");

   FILE *file = open_output(arguments, arguments->output);
   if (arguments->source) {
      const char *cause = shaders_write_source(arguments, report->profile, arguments->source, file);
      if (cause)
         refuse("%s: %s", report->profile->path, cause);
   } else {
      writers[arguments->format](report, file);
   }
   close_output(file, arguments->output);

   /* These have no room to say it themselves. */
   if (report->profile->incomplete &&
       (arguments->format == FORMAT_MASSIF || arguments->format == FORMAT_FOLDED))
      warnx("%s is incomplete: %s", report->profile->path, report->profile->incomplete);
}

static void
write_budget(const struct arguments *arguments, const struct report *report,
             struct judgement *judgement)
{
   json_t *budget = budget_from_report(judgement, report);
   if (!budget) {
      judgement_add(judgement, OUTCOME_CANNOT_TELL, "%s was not written", arguments->new_budget);
      return;
   }
   FILE *file = open_output(arguments, arguments->new_budget);
   json_dumpf(budget, file, JSON_INDENT(2));
   fputc('\n', file);
   close_output(file, arguments->new_budget);
   json_decref(budget);
}

static enum status
judge(const struct arguments *arguments, const struct report *report, json_t *budget)
{
   struct judgement *judgement = NEW(arguments, struct judgement);
   if (arguments->check)
      check_rules(judgement, report, arguments->checked_rules.items,
                  arguments->checked_rules.count);
   if (budget)
      budget_check(judgement, report, budget);
   if (arguments->new_budget)
      write_budget(arguments, report, judgement);

   for (uint32_t i = 0; i < judgement->reason_count; i++)
      warnx("%s", judgement->reasons[i]);
   static const enum status statuses[] = {STATUS_GOOD, STATUS_CANNOT_TELL, STATUS_FAILED};
   return statuses[judgement->outcome];
}

int
main(int argc, char **argv)
{
   struct arguments *arguments = arguments_parse(argc, argv);
   look_at_terminal(arguments);
   read_suppressions(arguments);

   struct report *report = read_report(arguments, &arguments->files);
   if (arguments->bases.count) {
      report->base = read_report(arguments, &arguments->bases);
      const char *cause = diff_refusal(arguments, report, report->base);
      if (cause)
         refuse("%s", cause);
   }
   json_t *budget = arguments->budget ? read_budget(arguments, report->profile) : NULL;

   write_report(arguments, report);
   enum status status = judge(arguments, report, budget);
   json_decref(budget);
   talloc_free(arguments);
   return (int)status;
}
