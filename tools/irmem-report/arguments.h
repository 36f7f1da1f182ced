/* irmem-report's command line. */
#ifndef IRMEM_REPORT_ARGUMENTS_H
#define IRMEM_REPORT_ARGUMENTS_H

#include "reader/emit/formats.h"
#include "reader/symbols/symbols.h"

enum status {
   STATUS_GOOD,
   STATUS_FAILED,
   STATUS_BAD_INPUT,
   STATUS_CANNOT_TELL,
};

struct list {
   const char **items;
   uint32_t count;
};

/* A talloc context. A string is NULL if its option was not given. */
struct arguments {
   struct list files, bases, rule_files, suppression_files, shader_folders;
   struct report_options report;
   struct symbols_options symbols;
   const struct format *format;
   const char *since, *output, *source, *budget, *new_budget, *new_suppressions;
   enum metric metric;
   uint64_t compile; /* its number, or 0 */
   bool check, no_default_suppressions;
   struct list checked_rules;
};

/* Exits on --help, --version and bad usage. */
struct arguments *arguments_parse(int argc, char **argv);

bool arguments_have_key(const struct arguments *arguments, enum report_key key);

/* Says why, with the text made safe for a terminal, and exits with STATUS_BAD_INPUT. */
_Noreturn void refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
