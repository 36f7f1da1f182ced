/* irmem-live: shows the heap of a program that is being profiled, or marks a moment in its profile.
 */
#include "reader/model/memory.h"
#include "reader/model/options.h"
#include "reader/model/text.h"
#include "screen.h"
#include "shared/base/system.h"

#include <err.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
   STATUS_FAILED = 2,
   LONGEST_INTERVAL = 3600,
   /* A look at a large heap takes time, which the program may need. */
   PAUSE_PER_LOOK = 3,
};

static const char help[] =
   "Usage: irmem-live [OPTION]... PID\n"
   "Show the heap of a running program by type and function, and what is growing.\n"
   "PID is a process that irmem is profiling, or the irmem-run that started it.\n"
   "On a terminal it is refreshed until Ctrl-C. When piped, it is printed once.\n"
   "\n"
   "      --snapshot LABEL    add the heap as it is now to the profile, and exit\n"
   "      --interval SECONDS  the time between two looks (default: 1)\n"
   "  -h, --help              show this help\n"
   "      --version           show the version\n"
   "\n"
   "Examples:\n"
   "  irmem-live $(pgrep -o irmem-run)\n"
   "  irmem-live --snapshot menu 4242 && irmem-report --since menu game.irmem\n";

struct live_options {
   const char *label;
   double interval;
   pid_t pid;
};

static _Noreturn void
refuse_usage(const char *reason)
{
   if (reason)
      warnx("%s", reason);
   fputs("Try 'irmem-live --help'.\n", stderr);
   exit(STATUS_FAILED);
}

static struct live_options
parse_options(int argc, char **argv)
{
   static const struct option known[] = {
      {"snapshot", required_argument, NULL, 's'},
      {"interval", required_argument, NULL, 'i'},
      {"help", no_argument, NULL, 'h'},
      {"version", no_argument, NULL, 'v'},
      {0},
   };
   struct live_options options = {.interval = 1};
   char *end;
   for (int option; (option = options_next(argc, argv, ":h", known, help)) != -1;) {
      switch (option) {
      case 's':
         if (!*(options.label = optarg))
            refuse_usage("the label is empty");
         break;
      case 'i':
         options.interval = strtod(optarg, &end);
         if (end == optarg || *end ||
             !(options.interval >= 0 && options.interval <= LONGEST_INTERVAL))
            refuse_usage("--interval takes seconds, from 0 to 3600");
         break;
      case 'h':
         fputs(help, stdout);
         exit(0);
      case 'v':
         puts("irmem-live " IRMEM_VERSION);
         exit(0);
      default:
         refuse_usage(NULL);
      }
   }

   const long pid = optind + 1 == argc ? strtol(argv[optind], &end, 10) : 0;
   if (pid <= 0 || pid > INT_MAX || *end)
      refuse_usage("give the id of one process");
   options.pid = (pid_t)pid;
   return options;
}

static _Noreturn void
refuse(const struct live_options *options, const char *cause)
{
   errx(STATUS_FAILED, "process %d: %s", (int)options->pid, text_clean(NULL, cause));
}

static void
mark(void *ctx, const struct live_options *options)
{
   const char *error, *path;
   struct target *target = target_find(ctx, options->pid, &error);

   if (!target || (error = target_mark(target, options->label, &path)))
      refuse(options, error);
   printf("Added '%s' to %s\n", text_clean(ctx, options->label), text_clean(ctx, path));
}

/* False if the program has ended since the last look. */
static bool
look(void *ctx, const struct live_options *options, struct watch **watch)
{
   const char *error;
   struct target *target = target_find(ctx, options->pid, &error);

   if (target && (!*watch || (*watch)->run != target->run)) {
      talloc_free(*watch);
      *watch = watch_create(ctx, target);
   }
   if (target)
      error = watch_look(*watch, target);
   if (error && (!*watch || !(*watch)->looks))
      refuse(options, error);
   talloc_free(target);
   return !error;
}

static void
show(void *ctx, const struct live_options *options)
{
   const char *terminal = getenv("TERM");
   const bool is_terminal = isatty(STDOUT_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
   struct watch *watch = NULL;

   /* It takes two looks to tell what is growing. */
   for (int looks = 1;; looks++) {
      const uint64_t start = system_nanoseconds();
      const bool is_running = look(ctx, options, &watch);
      const bool is_last = !is_running || (!is_terminal && looks == 2);
      const double look_seconds = looks > 1 ? (double)(system_nanoseconds() - start) / 1e9 : 0;

      if (is_terminal || is_last)
         screen_show(watch, is_terminal);
      if (!is_running)
         warnx("process %d is no longer being profiled", (int)watch->pid);
      if (is_last)
         return;
      poll(NULL, 0, (int)(1000 * MAX(options->interval, PAUSE_PER_LOOK * look_seconds)));
   }
}

int
main(int argc, char **argv)
{
   const struct live_options options = parse_options(argc, argv);
   void *ctx = NEW(NULL, char);

   (options.label ? mark : show)(ctx, &options);
   talloc_free(ctx);
   if (fflush(stdout) != 0 || ferror(stdout))
      err(STATUS_FAILED, "cannot write to standard output");
   return 0;
}
