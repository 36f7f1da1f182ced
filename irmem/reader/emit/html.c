/* --format html: one page that works offline. Its sources are in reader/page/. */
#include "reader/emit/html.h"

#include <string.h>

#include "reader/emit/formats.h"
#include "reader/model/embed.h"
#include "reader/model/memory.h"
#include "reader/views/document.h"

/* The whole file stays under this. The tables come first, and the heaps' rows get what is left. */
#define MAX_PAGE_BYTES 4900000
#define LEAST_ROW_BYTES 500000

EMBED_TEXT(html_page, HTML_PAGE_PATH);

static const char data_mark[] = "@DATA@";

static json_t *
pack_keys(const struct report_options *options)
{
   json_t *keys = json_array();
   for (unsigned i = 0; i < options->key_count; i++)
      json_array_append_new(keys, json_string(report_key_names[options->keys[i]]));
   return keys;
}

static void
write_html(const struct report *report, FILE *file)
{
   const struct profile *profile = report->profile;
   struct document *document = document_build(report, TOPICS_WHOLE);
   json_t *data = memory_own_json(document, json_object());
   json_object_set_new(data, "title",
                       html_text(profile->command ? profile->command : profile->path));
   json_object_set_new(data, "file", html_text(profile->path));
   json_object_set_new(data, "compiler", html_text(profile->compiler));
   json_object_set_new(data, "compiler_commit", html_text(profile->compiler_commit));
   json_object_set_new(data, "is_diff", json_boolean(report->base));
   json_object_set_new(data, "has_focus", json_boolean(report->focus));
   json_object_set_new(data, "by", pack_keys(report->options));
   json_object_set_new(data, "mesa_files", html_mesa_files(document, profile));

   struct html_heaps heaps = html_choose_heaps(document, report);
   json_object_set_new(data, "head", html_section(document, &heaps, SECTION_HEAD));
   json_object_set_new(data, "findings", html_section(document, &heaps, SECTION_FINDINGS));
   json_object_set_new(data, "totals", html_section(document, &heaps, SECTION_TOTALS));
   json_object_set_new(data, "unchecked", html_section(document, &heaps, SECTION_UNCHECKED));
   json_object_set_new(data, "timeline", html_timeline(document, &heaps));
   json_object_set_new(data, "process", html_process(&profile->process));
   json_object_set_new(data, "compiles", html_compiles(document, &heaps));
   size_t used = MIN(strlen(html_page) + html_dump(data, NULL), MAX_PAGE_BYTES - LEAST_ROW_BYTES);
   json_object_set_new(data, "packed_rows", html_rows(document, &heaps, MAX_PAGE_BYTES - used));

   const char *mark = strstr(html_page, data_mark);
   fwrite(html_page, 1, (size_t)(mark - html_page), file);
   html_dump(data, file);
   fputs(mark + strlen(data_mark), file);
   talloc_free(document);
}

static const char *
refuse_html(bool is_diff)
{
   (void)is_diff;
   return html_page[0] ? NULL
                       : "this irmem-report was built without the HTML page, which needs npm";
}

const struct format html_format = {
   .name = "html",
   .summary = "one page that works offline",
   .file_names = "*.htm?(l)",
   .write = write_html,
   .signature = "^<!DOCTYPE html>.*<title>irmem</title>",
   .refusal = refuse_html,
};
