#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
   "usage: shader-loader [OPTION]... FILE_OR_FOLDER...\n"
   "  --limit N         use only N of the .shader_test files, spread evenly over them\n"
   "  --repeat N        load them N times, deleting everything between passes\n"
   "  --forget          but delete nothing between passes\n"
   "  --threads N       share them among N threads with a context each\n"
   "  --delete-shaders  detach and delete the shaders of each program once it is linked\n"
   "  --detach          detach them, and never delete them\n"
   "  --delete-at-once  compile, link and delete, as shader-db does\n"
   "  --delete-at-end   delete the programs and their shaders at the end, newest first\n"
   "  --teardown        destroy the contexts and close the display at the end\n"
   "  --label           label each program and shader after its file\n"
   "  --draw            draw with each program, and print a checksum of the pixels\n"
   "  --library PATH    the libOSMesa or libEGL to load\n"
   "  --renderer GLOB   fail unless GL_RENDERER matches\n";

struct options options = {.limit = SIZE_MAX, .repeat = 1, .threads = 1, .renderer = "*"};

static size_t
parse_count(const char *text, size_t most)
{
   char *end;
   size_t count = strtoul(text, &end, 10);
   if (*end || count == 0 || count > most)
      errx(2, "%s is not a count from 1 to %zu", text, most);
   return count;
}

void
options_parse(int argc, char **argv)
{
   const struct option known[] = {
      {"limit", required_argument, NULL, 'l'},
      {"repeat", required_argument, NULL, 'r'},
      {"threads", required_argument, NULL, 't'},
      {"library", required_argument, NULL, 'L'},
      {"renderer", required_argument, NULL, 'R'},
      {"forget", no_argument, &options.forget, true},
      {"delete-shaders", no_argument, &options.delete_shaders, true},
      {"detach", no_argument, &options.detach, true},
      {"delete-at-once", no_argument, &options.delete_at_once, true},
      {"delete-at-end", no_argument, &options.delete_at_end, true},
      {"teardown", no_argument, &options.teardown, true},
      {"label", no_argument, &options.label, true},
      {"draw", no_argument, &options.draw, true},
      {"help", no_argument, NULL, 'h'},
      {0},
   };
   for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
      switch (option) {
      case 0:
         break;
      case 'l':
         options.limit = parse_count(optarg, INT32_MAX);
         break;
      case 'r':
         options.repeat = parse_count(optarg, INT32_MAX);
         break;
      case 't':
         options.threads = parse_count(optarg, MAX_THREADS);
         break;
      case 'L':
         options.library = optarg;
         break;
      case 'R':
         options.renderer = optarg;
         break;
      case 'h':
         fputs(usage, stdout);
         exit(0);
      default:
         errx(2, "%s", usage);
      }
   }
   if (optind == argc)
      errx(2, "%s", usage);
   if (options.detach && options.delete_shaders)
      errx(2, "--detach keeps the shaders that --delete-shaders would delete");
   options.paths = argv + optind;
}
