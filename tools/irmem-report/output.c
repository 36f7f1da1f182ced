#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reader/load/load.h"
#include "reader/model/memory.h"

/* Regular expressions for the start of a file, like the signature of each format. */
#define BUDGET_SIGNATURE                                                                           \
   "^[^{]{0,3}\\{.*\"version\".*\"(tolerance_percent|peak_heap_bytes|types|findings|compiles)\""
#define SUPPRESSIONS_SIGNATURE "^[^{]{0,3}\\{.*\"suppressions\": \\[(]|.*\"accepted with )"
#define SOURCE_SIGNATURE "#[ \t]*version|[;}][ \t]*(\n|$)"
#define PROFILE_SIGNATURE "\"record\" *: *\"header\""

/* One of the files that a run can write. */
struct report_output {
   const char *path, *noun;
   const char *signature; /* NULL for the report, which has that of any format */
};

static bool
matches(const char *signature, const char *text)
{
   regex_t regex;
   if (regcomp(&regex, signature, REG_EXTENDED | REG_NOSUB) != 0)
      return false;
   bool found = regexec(&regex, text, 0, NULL, 0) == 0;
   regfree(&regex);
   return found;
}

static bool
is_earlier_output(const struct arguments *arguments, const struct report_output *output)
{
   const char *path = output->path;
   static char start[1 << 20]; /* a folded stack can be a very long line */
   FILE *file = fopen(path, "re");
   if (!file)
      refuse("cannot tell what %s is, so it will not be overwritten: %s", path, strerror(errno));
   size_t size = fread(start, 1, sizeof(start) - 1, file);
   fclose(file);
   start[size] = '\0';
   bool is_binary = strlen(start) < size;
   for (char *nul = start; (nul = memchr(nul, '\0', (size_t)(start + size - nul)));)
      *nul = ' ';
   if ((is_binary && output->signature) || matches(PROFILE_SIGNATURE, start))
      return false;

   if (output->signature)
      return matches(output->signature, start);
   if (arguments->source && !is_binary && matches(SOURCE_SIGNATURE, start) &&
       !load_recognises(path))
      return true;
   for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
      if (formats[i]->is_binary == is_binary && matches(formats[i]->signature, start))
         return true;
   }
   return false;
}

/* Whether `path`, which is standard input for "-", leads to the file. */
static bool
is_same_file(const char *path, const struct stat *file)
{
   struct stat other;
   return path && stat(strcmp(path, "-") != 0 ? path : "/dev/stdin", &other) == 0 &&
          other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static void
check_path(const struct arguments *arguments, const struct report_output *output)
{
   const char *path = output->path;
   struct stat file;
   if (!path || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
      return;

   const struct list *lists[] = {&arguments->files, &arguments->bases, &arguments->rule_files,
                                 &arguments->suppression_files};
   bool is_input = is_same_file(arguments->budget, &file);
   for (size_t list = 0; list < ARRAY_SIZE(lists); list++) {
      for (uint32_t i = 0; i < lists[list]->count; i++)
         is_input |= is_same_file(lists[list]->items[i], &file);
   }
   if (is_input)
      refuse("%s is one of the inputs, and will not be overwritten", path);
   if (file.st_size && !is_same_file("/dev/stdout", &file) && !is_earlier_output(arguments, output))
      refuse("%s is not an earlier %s, and will not be overwritten; remove it or name another file",
             path, output->noun);
}

static void
check_apart(const struct report_output *first, const struct report_output *second)
{
   struct stat file;
   if (first->path && second->path &&
       (!strcmp(first->path, second->path) ||
        (stat(first->path, &file) == 0 && S_ISREG(file.st_mode) &&
         is_same_file(second->path, &file))))
      refuse("%s cannot hold both the %s and the %s", second->path, first->noun, second->noun);
}

void
output_check(const struct arguments *arguments)
{
   if (arguments->format->is_binary && !arguments->output && isatty(STDOUT_FILENO))
      refuse("--format %s is binary; name a file with -o", arguments->format->name);

   const struct report_output outputs[] = {
      {arguments->output, "report", NULL},
      {arguments->new_budget, "budget", BUDGET_SIGNATURE},
      {arguments->new_suppressions, "list of accepted findings", SUPPRESSIONS_SIGNATURE},
   };
   for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
      for (size_t j = i + 1; j < ARRAY_SIZE(outputs); j++)
         check_apart(&outputs[i], &outputs[j]);
   }
   for (size_t i = 0; i < ARRAY_SIZE(outputs); i++)
      check_path(arguments, &outputs[i]);
}

/* An old file is written over in place, which keeps its links and its owner. Room for the new
 * content is reserved first, so that a full disk leaves the old content as it was. */
static FILE *
open_output(const char *path, off_t size)
{
   struct stat old;
   if (stat(path, &old) != 0 || !S_ISREG(old.st_mode))
      return fopen(path, "we");
   if (is_same_file("/dev/stdout", &old))
      return stdout;

   int fd = open(path, O_RDWR | O_CLOEXEC);
   if (fd < 0)
      return NULL;
   int error = size ? posix_fallocate(fd, 0, size) : 0;
   if (ftruncate(fd, error ? old.st_size : size) != 0 || (errno = error))
      return NULL;
   return fdopen(fd, "w");
}

void
output_write(const char *path, const char *text, size_t size)
{
   FILE *file = path ? open_output(path, (off_t)size) : stdout;
   if (!file || fwrite(text, 1, size, file) != size ||
       (file == stdout ? fflush : fclose)(file) != 0)
      refuse("cannot write %s: %s", path ? path : "the report", strerror(errno));
}
