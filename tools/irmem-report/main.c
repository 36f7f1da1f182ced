/* irmem-report: reads profiles, writes one report, and judges it if asked to. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "inputs.h"
#include "output.h"
#include "reader/model/memory.h"
#include "reader/model/source.h"
#include "reader/verdict/budget.h"
#include "reader/verdict/suppress.h"
#include "stale.h"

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
   char *text;
   size_t size;
   FILE *file = memory_check(open_memstream(&text, &size));
   if (arguments->source) {
      const char *cause = source_write(report->profile, arguments->source, file);
      if (cause)
         refuse("%s: %s", report->profile->path, cause);
   } else {
      arguments->format->write(report, file);
   }
   memory_check(ferror(file) || fclose(file) != 0 ? NULL : text);
   output_write(arguments->output, text, size);
   free(text);

   if (report->profile->incomplete && arguments->format->is_export)
      warnx("%s is incomplete: %s", report->profile->path, report->profile->incomplete);
}

/* Drops the reference. */
static void
write_json(const void *context, const char *path, json_t *document)
{
   char *json = memory_check(json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(15)));
   output_write(path, FORMAT(context, "%s\n", json), strlen(json) + 1);
   free(json);
   json_decref(document);
}

static void
write_budget(const struct arguments *arguments, const struct report *report,
             struct check_result *judgement)
{
   json_t *budget = budget_from_report(judgement, report);
   if (budget)
      write_json(judgement, arguments->new_budget, budget);
   else
      judgement_add(judgement, OUTCOME_CANNOT_TELL, "%s was not written", arguments->new_budget);
}

static enum status
judge(const struct arguments *arguments, const struct report *report, json_t *budget)
{
   struct check_result *judgement = NEW(arguments, struct check_result);
   if (arguments->check)
      check_rules(judgement, report, arguments->checked_rules.items,
                  arguments->checked_rules.count);
   if (budget)
      budget_check(judgement, report, budget);
   if (arguments->new_budget)
      write_budget(arguments, report, judgement);
   if (arguments->new_suppressions) {
      write_json(judgement, arguments->new_suppressions, suppressions_from_report(report));
      judgement_need_complete(judgement, report->profile);
   }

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
   leave_out_stale_profiles(&arguments->files);
   leave_out_stale_profiles(&arguments->bases);

   struct report *report = read_report(arguments);
   json_t *budget = arguments->budget ? read_budget(arguments, report->profile) : NULL;

   write_report(arguments, report);
   enum status status = judge(arguments, report, budget);
   talloc_free(arguments);
   return (int)status;
}
