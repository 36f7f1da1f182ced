#include "report/html.h"

#include <string.h>

#include "model/embed.h"
#include "model/memory.h"
#include "report/html_data.h"

EMBED_TEXT(html_page, HTML_PAGE_PATH);

static const char data_mark[] = "@DATA@";

bool
html_is_built(void)
{
   return html_page[0] != '\0';
}

void
html_write(const struct report *report, FILE *file)
{
   void *context = memory_check(talloc_new(NULL));
   json_t *data = html_summary(context, report);
   json_object_set_new(data, "advice", html_advice(context, report));
   json_object_set_new(data, "timeline", html_timeline(context, report));
   json_object_set_new(data, "tables", html_tables(context, report));
   json_object_set_new(data, "graphs", html_graphs(context, report));

   const char *mark = strstr(html_page, data_mark);
   fwrite(html_page, 1, (size_t)(mark - html_page), file);
   html_dump(data, file);
   fputs(mark + strlen(data_mark), file);

   json_decref(data);
   talloc_free(context);
}
