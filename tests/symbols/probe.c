/* symbols-probe PATH BUILD_ID < OFFSETS: prints what reader/symbols/symbols.h says of each offset.
 * The options come from PROBE_DEBUG_DIR, PROBE_SYSROOT, PROBE_DEBUGINFOD and PROBE_RECORDED.
 */
#include "reader/symbols/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <talloc.h>

/* When a separate debug file stands in for a missing program, libdw opens it twice and closes it
 * once. */
const char *
__lsan_default_suppressions(void)
{
   return "leak:libelf.so";
}

int
main(int argc, char **argv)
{
   if (argc != 3)
      return 2;
   const char *recorded = getenv("PROBE_RECORDED");
   const struct symbols_options options = {
      .debug_dir = getenv("PROBE_DEBUG_DIR"),
      .sysroot = getenv("PROBE_SYSROOT"),
      .debuginfod = getenv("PROBE_DEBUGINFOD") != NULL,
      .recorded = recorded ? strtol(recorded, NULL, 10) : 0,
   };
   struct symbols_module *module = symbols_open(NULL, argv[1], argv[2], &options);
   for (char line[32]; fgets(line, sizeof(line), stdin);) {
      const struct symbols_place *places;
      const size_t count = symbols_lookup(module, strtoull(line, NULL, 16), &places);
      if (count == 0)
         puts("unknown");
      for (size_t i = 0; i < count; i++)
         printf("%s|%s|%u|%u\n", places[i].function, places[i].file, places[i].line,
                places[i].column);
   }
   if (symbols_warning(module))
      printf("warning: %s\n", symbols_warning(module));
   talloc_free(module);
   return 0;
}
