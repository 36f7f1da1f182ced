#include "recorder/decode/mesa/version.h"

#include "recorder/decode/hints.h"

#include <stdio.h>

static char driver_text[VERSION_BUFFER_SIZE];

/* As in "4.5 (Core Profile) Mesa 24.1.0-devel (git-9820c4b12f)". What a distribution adds, as in
 * "22.3.6-1+deb12u1", is left out. */
static bool
read_version(struct graph *graph, const char *text)
{
   static const char digits[] = "0123456789";
   const char *name = strstr(text, " Mesa "), *commit = strstr(text, "(git-");
   if (!name || !strspn(name + 6, digits))
      return false;

   const char *end = name + 6 + strspn(name + 6, ".0123456789");
   if (!strncmp(end, "-devel", 6))
      end += 6;
   else if (!strncmp(end, "-rc", 3))
      end += 3 + strspn(end + 3, digits);
   snprintf(graph->compiler, sizeof(graph->compiler), "%.*s", (int)(end - name - 1), name + 1);
   if (commit)
      snprintf(graph->compiler_commit, sizeof(graph->compiler_commit), "%.*s",
               (int)strspn(commit + 5, "0123456789abcdef"), commit + 5);
   return true;
}

void
version_note_driver(const char *text)
{
   snprintf(driver_text, sizeof(driver_text), " %s", text);
}

void
version_find(struct graph *graph)
{
   hints_foreach(graph, HINT_VERSION, id) {
      char text[VERSION_BUFFER_SIZE];
      graph_read_text(graph, graph_object(graph, id)->start, text, sizeof(text));
      if (read_version(graph, text))
         return;
   }
   read_version(graph, driver_text);
}
