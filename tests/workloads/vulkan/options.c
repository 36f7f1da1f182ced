#include "options.h"

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
   "usage: pipeline-loader [OPTION]... FOLDER\n"
   "A program is NAME.comp.spv, NAME.{vert,frag}.spv or NAME.{rgen,rmiss,rchit}.spv.\n"
   "  --limit N         use only the first N programs\n"
   "  --repeat N        load them N times, destroying everything between passes\n"
   "  --vary            change the SPIR-V's header in each pass, so that no cache hits\n"
   "  --threads N       share them among N threads\n"
   "  --batch N         take N at a time, and make those of one kind in one call\n"
   "  --delete-modules  destroy the modules of each pipeline once it is made\n"
   "  --delete-at-once  destroy the pipeline too, as Fossilize does\n"
   "  --teardown        destroy everything at the end, newest first\n"
   "  --forget          never destroy a pipeline or shader object, even before its device\n"
   "  --label           name each object after its file, with VK_EXT_debug_utils\n"
   "  --cache           use a VkPipelineCache, and count its hits\n"
   "  --libraries       link each graphics pipeline from four libraries\n"
   "  --inline-spirv    make no modules: each stage carries its SPIR-V\n"
   "  --shader-objects  make shader objects in place of compute and graphics pipelines\n"
   "  --dispatch        run each compute program, and print a checksum of the results\n"
   "  --ballast N       keep N MB of the program's own, in blocks of 1 MB\n";

struct options options = {.limit = SIZE_MAX, .repeat = 1, .threads = 1, .batch = 1};

static _Noreturn void
refuse(void)
{
   fputs(usage, stderr);
   exit(2);
}

static size_t
parse_count(const char *text, unsigned long most)
{
   char *end;
   const unsigned long count = strtoul(text, &end, 10);
   if (*end || count == 0 || count > most) {
      fprintf(stderr, "pipeline-loader: %s is not a count from 1 to %lu\n", text, most);
      exit(2);
   }
   return count;
}

void
options_parse(int argc, char **argv)
{
   const struct option known[] = {
      {"limit", required_argument, NULL, 'l'},
      {"repeat", required_argument, NULL, 'r'},
      {"threads", required_argument, NULL, 't'},
      {"batch", required_argument, NULL, 'b'},
      {"ballast", required_argument, NULL, 'm'},
      {"vary", no_argument, &options.vary, true},
      {"delete-modules", no_argument, &options.delete_modules, true},
      {"delete-at-once", no_argument, &options.delete_at_once, true},
      {"teardown", no_argument, &options.teardown, true},
      {"forget", no_argument, &options.forget, true},
      {"label", no_argument, &options.label, true},
      {"cache", no_argument, &options.cache, true},
      {"libraries", no_argument, &options.libraries, true},
      {"inline-spirv", no_argument, &options.inline_spirv, true},
      {"shader-objects", no_argument, &options.shader_objects, true},
      {"dispatch", no_argument, &options.dispatch, true},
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
      case 'b':
         options.batch = parse_count(optarg, MAX_BATCH);
         break;
      case 'm':
         options.ballast_mb = parse_count(optarg, 1000000);
         break;
      case 'h':
         fputs(usage, stdout);
         exit(0);
      default:
         refuse();
      }
   }
   if (optind != argc - 1)
      refuse();
   options.folder = argv[optind];
}
