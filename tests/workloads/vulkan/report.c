#include "report.h"

#include "options.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct totals totals;

void
report_totals(void)
{
   printf("modules: %u\npipelines: %u\nlibraries: %u\nshader objects: %u\ncalls: %u\n",
          totals.modules, totals.pipelines, totals.libraries, totals.shader_objects, totals.calls);
   if (options.cache)
      printf("cache hits: %u\n", totals.cache_hits);
   if (options.dispatch)
      printf("dispatches: %u\nchecksum: %016" PRIx64 "\n", totals.dispatches, totals.checksum);
}

void
fail(const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   fputs("pipeline-loader: ", stderr);
   vfprintf(stderr, format, arguments);
   fputc('\n', stderr);
   va_end(arguments);
   exit(1);
}

void
fail_on_error(const char *function, VkResult result)
{
   if (result != VK_SUCCESS)
      fail("%s returned %d", function, result);
}

void *
allocate(size_t count, size_t size)
{
   void *memory = calloc(count, size);
   if (!memory)
      fail("out of memory");
   return memory;
}
