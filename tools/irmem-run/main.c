/* irmem-run: runs a command with the recorder preloaded, then adds symbols to its profiles. */
#include "child.h"
#include "environment.h"
#include "keeper.h"
#include "profiles.h"
#include "program.h"
#include "reader/model/memory.h"
#include "reader/model/options.h"
#include "reader/symbols/symbols.h"
#include "status.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
   "Usage: irmem-run [OPTION]... [--] COMMAND [ARGUMENT]...\n"
   "Run COMMAND and record its memory, by IR type and backtrace, for irmem-report.\n"
   "Mesa's shader cache is turned off, so that every shader is compiled.\n"
   "\n"
   "  -o, --output FILE  write the profile to FILE, in which %p is the process id\n"
   "                     (default: irmem.out.%p)\n"
   "      --sources      put the sources of shaders into the profile\n"
   "      --keep-cache   leave the shader cache as it is, and count the compiles that it skips\n"
   "      --no-children  profile COMMAND alone, and not the processes that it starts\n"
   "      --debuginfod   fetch missing debug files from the servers in DEBUGINFOD_URLS\n"
   "  -h, --help         show this help\n"
   "      --version      show the version\n"
   "\n"
   "Examples:\n"
   "  irmem-run glretrace -b game.trace\n"
   "  irmem-run -o before.irmem glretrace -b game.trace && irmem-report before.irmem\n"
   "  DEBUGINFOD_URLS=https://debuginfod.debian.net irmem-run --debuginfod glmark2\n"
   "\n"
   "The exit status is that of COMMAND, or 125 if irmem-run fails, 126 if COMMAND\n"
   "cannot be run, and 127 if it is not found.\n";

struct options {
   const char *output;
   bool sources, keep_cache, no_children, debuginfod;
   char **command;
};

static _Noreturn void
refuse_usage(const char *reason)
{
   if (reason)
      warnx("%s", reason);
   fputs("Try 'irmem-run --help'.\n", stderr);
   exit(STATUS_FAILED);
}

static bool
is_set(const char *text)
{
   return text && *text;
}

static struct options
parse_options(int argc, char **argv)
{
   static const struct option known[] = {
      {"output", required_argument, NULL, 'o'}, {"sources", no_argument, NULL, 's'},
      {"keep-cache", no_argument, NULL, 'k'},   {"debuginfod", no_argument, NULL, 'd'},
      {"help", no_argument, NULL, 'h'},         {"no-children", no_argument, NULL, 'c'},
      {"version", no_argument, NULL, 'v'},      {0},
   };
   const char *inherited = getenv("IR_MEM_OUT");
   struct options options = {.output = is_set(inherited) ? inherited : "irmem.out.%p"};
   for (int option; (option = options_next(argc, argv, "+:o:h", known, help)) != -1;) {
      switch (option) {
      case 'o':
         options.output = optarg;
         break;
      case 's':
         options.sources = true;
         break;
      case 'k':
         options.keep_cache = true;
         break;
      case 'c':
         options.no_children = true;
         break;
      case 'd':
         options.debuginfod = true;
         break;
      case 'h':
         fputs(help, stdout);
         exit(0);
      case 'v':
         puts("irmem-run " IRMEM_VERSION);
         exit(0);
      default:
         refuse_usage(NULL);
      }
   }

   options.command = argv + optind;
   if (!options.command[0])
      refuse_usage("no command to run");
   if (!is_set(options.output))
      refuse_usage("the profile's name is empty");
   if (options.debuginfod && symbols_debuginfod_refusal())
      refuse_usage(symbols_debuginfod_refusal());
   return options;
}

int
main(int argc, char **argv)
{
   const struct options options = parse_options(argc, argv);
   void *ctx = NEW(NULL, char);
   const char *program = program_find(ctx, options.command[0]);
   environment_prepare(ctx, options.keep_cache);
   if (options.sources)
      setenv("IR_MEM_SOURCES", "1", 1);
   if (options.no_children)
      setenv("IR_MEM_NO_CHILDREN", "1", 1);
   struct profiles *profiles = profiles_prepare(ctx, options.output, options.debuginfod);
   const struct keeper keeper = keeper_start(profiles);

   const struct command command = child_run(program, options.command, profiles, &keeper);
   keeper_finish(&keeper, profiles, &command);
   talloc_free(ctx);
   child_exit_alike(command.status);
}
