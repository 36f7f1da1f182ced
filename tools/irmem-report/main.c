/* irmem-report: reads profiles, writes one report, and judges it if asked to. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "inputs.h"
#include "model/memory.h"
#include "output.h"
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

   char *text;
   size_t size;
   FILE *file = memory_check(open_memstream(&text, &size));
   if (arguments->source) {
      const char *cause = shaders_write_source(arguments, report->profile, arguments->source, file);
      if (cause)
         refuse("%s: %s", report->profile->path, cause);
   } else {
      writers[arguments->format](report, file);
   }
   memory_check(ferror(file) || fclose(file) != 0 ? NULL : text);
   output_write(arguments->output, text, size);
   free(text);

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
   char *json = memory_check(json_dumps(budget, JSON_INDENT(2)));
   output_write(arguments->new_budget, FORMAT(judgement, "%s\n", json), strlen(json) + 1);
   free(json);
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
   output_check(arguments);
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
   talloc_free(arguments);
   return (int)status;
}
