#include "arguments.h"

#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "folders.h"
#include "reader/model/memory.h"
#include "reader/model/metric.h"
#include "reader/model/options.h"
#include "reader/model/text.h"
#include "reader/model/words.h"

static const char help[] =
   "Usage: irmem-report [OPTIONS] FILE...\n"
   "Explain a profile from irmem-run, a massif.out or ms_print's text, compressed or\n"
   "not. A FILE of - is standard input. Several files, or a folder's, are added up.\n"
   "\n"
   "What to show\n"
   "  --by KEY[,KEY...]     a tree by type, site, holder, owner, shader, pass,\n"
   "                        region, thread or compile\n"
   "  --snapshot WHICH      peak, last, largest, exit, a number or a label\n"
   "  --compile N           one compile, at its own peak\n"
   "  --metric METRIC       live (the default), allocated, allocations, temporary or mapped\n"
   "  --focus REGEX         only memory with a matching function or type\n"
   "  --ignore REGEX        leave out memory with a matching function or type\n"
   "  --all                 unfold long tables and nameless frames\n"
   "  --threshold PERCENT   fold smaller entries (default: 1, in trees only); with\n"
   "                        --diff, the most that a compile's noise can be\n"
   "  --diff BASE           what changed since BASE, a profile or a folder of them\n"
   "  --since WHICH         what changed since that snapshot of the same run\n"
   "  --source SHADER       print a shader's source, by GL name or source hash\n"
   "  --format FORMAT       one of those below (default: text, or what the name\n"
   "                        of -o says, as in report.html)\n"
   "  -o, --output FILE     write there, not to standard output\n"
   "\n"
   "Checks\n"
   "  --check[=RULE,...]    fail on errors, or on the rules named; with --diff, only\n"
   "                        on those that grew\n"
   "  --suppress FILE       leave out findings that are accepted\n"
   "  --no-default-suppressions\n"
   "                        show what well-known libraries only seem to leak\n"
   "  --write-suppressions FILE\n"
   "                        write the suppressions that accept today's findings\n"
   "  --budget FILE         fail past the limits in FILE\n"
   "  --write-budget FILE   write the limits that this profile just meets\n"
   "\n"
   "Names\n"
   "  --debug-dir DIR       look there too for separate debug files\n"
   "  --sysroot DIR         the root folder of the machine that made the profile\n"
   "  --debuginfod          ask the servers in DEBUGINFOD_URLS for debug files\n"
   "  --shaders DIR         name shaders after the files there that hold them\n"
   "  --rules FILE          more rules from function names to types and passes\n"
   "\n"
   "  -h, --help            show this help\n"
   "  --version             show the version\n"
   "\n"
   "Exit status: 0 all is well; 1 a check failed or a budget is exceeded; 2 bad usage\n"
   "or input; 3 a check or budget cannot tell.\n"
   "\n"
   "Examples:\n"
   "  irmem-report irmem.out.1234\n"
   "  irmem-report --by type,site irmem.out.1234\n"
   "  irmem-report --snapshot peak --by pass,site irmem.out.1234\n"
   "  irmem-report --focus builtin_variable_generator massif.out.5678\n"
   "  irmem-report --diff before.irmem --format commit after.irmem\n"
   "  irmem-report --check --budget budget.json irmem.out.*\n"
   "  irmem-report -o report.html irmem.out.1234\n";

static const struct option options[] = {
   {"by", required_argument, NULL, 'b'},
   {"snapshot", required_argument, NULL, 's'},
   {"focus", required_argument, NULL, 'f'},
   {"threshold", required_argument, NULL, 't'},
   {"diff", required_argument, NULL, 'd'},
   {"source", required_argument, NULL, 'S'},
   {"format", required_argument, NULL, 'F'},
   {"output", required_argument, NULL, 'o'},
   {"check", optional_argument, NULL, 'c'},
   {"suppress", required_argument, NULL, 'x'},
   {"budget", required_argument, NULL, 'B'},
   {"write-budget", required_argument, NULL, 'W'},
   {"debug-dir", required_argument, NULL, 'D'},
   {"sysroot", required_argument, NULL, 'R'},
   {"debuginfod", no_argument, NULL, 'I'},
   {"rules", required_argument, NULL, 'r'},
   {"help", no_argument, NULL, 'h'},
   {"write-suppressions", required_argument, NULL, 'X'},
   {"no-default-suppressions", no_argument, NULL, 'N'},
   {"compile", required_argument, NULL, 'C'},
   {"shaders", required_argument, NULL, 'H'},
   {"since", required_argument, NULL, 'e'},
   {"metric", required_argument, NULL, 'm'},
   {"ignore", required_argument, NULL, 'i'},
   {"all", no_argument, NULL, 'a'},
   {"version", no_argument, NULL, 'V'},
   {0},
};

void
refuse(const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   char *message = memory_check(talloc_vasprintf(NULL, format, arguments));
   va_end(arguments);
   errx(STATUS_BAD_INPUT, "%s", text_clean(message, message));
}

static void
add(struct arguments *arguments, struct list *list, const char *item)
{
   *APPEND(arguments, list->items, list->count) = item;
}

static unsigned
choose(const void *context, const char *option, const char *word, const char *const *names,
       unsigned count)
{
   const char *list = NULL;
   for (unsigned i = 0; i < count; i++) {
      if (!strcmp(word, names[i]))
         return i;
      list = words_join(context, list, ", ", names[i]);
   }
   refuse("%s does not know '%s'; choose from %s", option, word, list);
}

static void
parse_format(struct arguments *arguments, const char *word)
{
   const char *names[ARRAY_SIZE(formats)];
   for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
      names[i] = formats[i]->name;
   arguments->format = formats[choose(arguments, "--format", word, names, ARRAY_SIZE(formats))];
}

static const struct format *
format_of_file(const char *path)
{
   for (size_t i = 0; path && i < ARRAY_SIZE(formats); i++) {
      const char *names = formats[i]->file_names;
      if (names && fnmatch(names, basename(path), FNM_EXTMATCH | FNM_CASEFOLD) == 0)
         return formats[i];
   }
   return formats[0];
}

static void
parse_keys(struct arguments *arguments, char *words)
{
   struct report_options *report = &arguments->report;
   report->key_count = 0;
   for (const char *word; (word = strsep(&words, ","));) {
      enum report_key key = choose(arguments, "--by", word, report_key_names, KEY_COUNT);
      for (unsigned i = 0; i < report->key_count; i++) {
         if (report->keys[i] == key)
            refuse("--by has '%s' twice", word);
      }
      report->keys[report->key_count++] = key;
   }
}

static void
parse_rules(struct arguments *arguments, char *words)
{
   arguments->check = arguments->report.with_evidence = true;
   for (const char *word; (word = strsep(&words, ","));) {
      const char *cause = rule_check_name(arguments, word);
      if (cause)
         refuse("--check: %s", cause);
      add(arguments, &arguments->checked_rules, word);
   }
}

static void
parse_threshold(struct report_options *report, const char *text)
{
   char *end;
   report->threshold = strtod(text, &end);
   report->threshold_given = true;
   if (end == text || (*end && strcmp(end, "%") != 0) ||
       !(report->threshold >= 0 && report->threshold <= 100))
      refuse("--threshold takes a percentage from 0 to 100, not '%s'", text);
}

static void
parse_compile(struct arguments *arguments, const char *text)
{
   arguments->compile = text[strspn(text, "0123456789")] ? 0 : strtoull(text, NULL, 10);
   if (!arguments->compile)
      refuse("--compile takes a number from the table of --by compile, not '%s'", text);
}

/* The shell's completion takes the names of the formats and the rules from here. */
static void
print_help(void)
{
   printf("%s\nFormats:\n", help);
   for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
      printf("  %-21s %s\n", formats[i]->name, formats[i]->summary);
   puts("\nRules:");
   for (enum rule_id id = 0; id < RULE_COUNT; id++) {
      const struct rule_traits *rule = rule_traits(id);
      printf("  %-21s %s\n", rule->name, rule->summary);
   }
}

static void
take_option(struct arguments *arguments, int option, char *value)
{
   switch (option) {
   case 'b':
      parse_keys(arguments, value);
      break;
   case 's':
      arguments->report.snapshot = value;
      break;
   case 'f':
      arguments->report.focus = text_clean(arguments, value);
      break;
   case 'i':
      arguments->report.ignore = text_clean(arguments, value);
      break;
   case 'a':
      arguments->report.whole = true;
      break;
   case 'C':
      parse_compile(arguments, value);
      break;
   case 'H':
      add(arguments, &arguments->shader_folders, value);
      break;
   case 'e':
      arguments->since = value;
      break;
   case 'm':
      arguments->metric = choose(arguments, "--metric", value, metric_names, METRIC_COUNT);
      break;
   case 't':
      parse_threshold(&arguments->report, value);
      break;
   case 'd':
      add_profiles(arguments, &arguments->bases, value);
      break;
   case 'S':
      arguments->source = value;
      break;
   case 'F':
      parse_format(arguments, value);
      break;
   case 'o':
      arguments->output = strcmp(value, "-") != 0 ? value : NULL;
      break;
   case 'c':
      parse_rules(arguments, value);
      break;
   case 'x':
      add(arguments, &arguments->suppression_files, value);
      break;
   case 'N':
      arguments->no_default_suppressions = true;
      break;
   case 'X':
      arguments->new_suppressions = value;
      break;
   case 'B':
      arguments->budget = value;
      break;
   case 'W':
      arguments->new_budget = value;
      break;
   case 'D':
      if (access(value, X_OK) != 0)
         refuse("--debug-dir %s: %s", value, strerror(errno));
      arguments->symbols.debug_dir = value;
      arguments->report.sought_debug_files = true;
      break;
   case 'R':
      if (access(value, X_OK) != 0)
         refuse("--sysroot %s: %s", value, strerror(errno));
      arguments->symbols.sysroot = value;
      break;
   case 'I':
      arguments->symbols.debuginfod = true;
      arguments->report.sought_debug_files = true;
      break;
   case 'r':
      add(arguments, &arguments->rule_files, value);
      break;
   case 'h':
      print_help();
      exit(STATUS_GOOD);
   case 'V':
      puts("irmem-report " IRMEM_VERSION);
      exit(STATUS_GOOD);
   default:
      exit(STATUS_BAD_INPUT);
   }
}

bool
arguments_have_key(const struct arguments *arguments, enum report_key key)
{
   for (unsigned i = 0; i < arguments->report.key_count; i++) {
      if (arguments->report.keys[i] == key)
         return true;
   }
   return false;
}

static void
check_since(const struct arguments *arguments)
{
   if (arguments->since && arguments->bases.count)
      refuse("--since compares two moments of one run, and --diff two runs; choose one");
   if (arguments->since && arguments->files.count > 1)
      refuse("--since needs one profile, since separate runs share no clock");
   if (arguments->since && arguments->check)
      refuse("--check judges whole runs, so it goes with --diff and not with --since");
}

static void
check_metric(const struct arguments *arguments)
{
   const char *name = metric_names[arguments->metric];
   if (arguments->metric == METRIC_LIVE)
      return;
   if (arguments->report.snapshot || arguments->since)
      refuse("--metric %s is of the whole run, so it takes no --snapshot or --since", name);
   if (arguments->format == &commit_format || arguments->budget || arguments->new_budget)
      refuse("budgets and --format commit are of the live heap, so they take no --metric %s", name);
   static const enum report_key unknown[] = {KEY_TYPE, KEY_HOLDER, KEY_OWNER, KEY_SHADER,
                                             KEY_COMPILE};
   for (size_t i = 0; i < ARRAY_SIZE(unknown); i++) {
      if (arguments_have_key(arguments, unknown[i]))
         refuse("--metric %s is known by site, pass, region and thread, and not by %s", name,
                report_key_names[unknown[i]]);
   }
}

static void
check_compile(const struct arguments *arguments)
{
   const char *option = arguments->compile ? "--compile" : "--by compile";
   if (!arguments->compile && !arguments_have_key(arguments, KEY_COMPILE))
      return;
   if (arguments->report.snapshot || arguments->since || arguments->metric != METRIC_LIVE)
      refuse("%s shows a compile's own peak, so it takes no --snapshot, --since or --metric",
             option);
   if (arguments->format == &commit_format || arguments->new_budget)
      refuse("--write-budget and --format commit are of the whole heap, so they take no %s",
             option);
   if (arguments_have_key(arguments, KEY_HOLDER) || arguments_have_key(arguments, KEY_OWNER) ||
       arguments_have_key(arguments, KEY_SHADER))
      refuse("only a census knows holders, owners and shaders, so those keys do not go with %s",
             option);
   if (arguments->compile && (arguments->files.count > 1 || arguments->bases.count > 1))
      refuse("--compile needs one profile, since each numbers its own compiles");
}

struct arguments *
arguments_parse(int argc, char **argv)
{
   /* Static, so that a leak checker still finds it when the program exits early. */
   static struct arguments *arguments;
   arguments = NEW(NULL, struct arguments);
   arguments->report.threshold = 1;

   const char *last_value = NULL, *last_option = NULL;
   for (int option; (option = options_next(argc, argv, ":ho:", options, help)) != -1;) {
      if (optarg == argv[optind - 1]) {
         last_option = argv[optind - 2];
         last_value = optarg;
      }
      take_option(arguments, option, optarg);
   }
   for (int i = optind; i < argc; i++)
      add_profiles(arguments, &arguments->files, argv[i]);

   if (!arguments->files.count && last_value)
      refuse("no profile was named, since '%s' is the argument of %s", last_value, last_option);
   if (!arguments->files.count)
      refuse("no profile was named; see --help");
   if (!arguments->format)
      arguments->format = format_of_file(arguments->source ? NULL : arguments->output);
   const struct format *format = arguments->format;
   bool is_diff = arguments->bases.count || arguments->since;
   if (format->refusal && format->refusal(is_diff))
      refuse("%s", format->refusal(is_diff));
   check_since(arguments);
   check_metric(arguments);
   check_compile(arguments);
   if (arguments->symbols.debuginfod && symbols_debuginfod_refusal())
      refuse("%s", symbols_debuginfod_refusal());
   return arguments;
}
