/* The formats of --format. To add one, define it in a file of this folder and list it here. */
#ifndef IRMEM_READER_EMIT_FORMATS_H
#define IRMEM_READER_EMIT_FORMATS_H

#include <stdio.h>

#include "reader/verdict/report.h"

struct format {
   const char *name, *summary;

   /* An extended shell pattern for the names with which -o asks for it, or NULL. */
   const char *file_names;

   /* The caller looks for errors in the stream. */
   void (*write)(const struct report *report, FILE *file);

   /* A regular expression for the start of its output, by which -o knows what it may replace. */
   const char *signature;

   /* Why it cannot be written, or NULL if it can. The function may be NULL too. */
   const char *(*refusal)(bool is_diff);

   bool is_export; /* it has no room for warnings, which go to standard error */
   bool is_binary; /* its signature sees a space for each NUL, and no terminal gets it */
};

extern const struct format text_format, json_format, html_format, massif_format, folded_format,
   pprof_format, commit_format, tree_format;

/* The first is the default. */
static const struct format *const formats[] = {
   &text_format,   &json_format,  &html_format,   &massif_format,
   &folded_format, &pprof_format, &commit_format, &tree_format,
};

#endif
