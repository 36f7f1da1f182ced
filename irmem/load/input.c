#include "load/input.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/memory.h"

enum {
   READ_BYTES = 64 * 1024
};

struct input {
   const char *name;
   int fd; /* to close, or -1 */
   struct archive *archive;
   size_t max_line_bytes;
   uint64_t max_bytes, bytes;

   /* From malloc, since talloc refuses blocks as large as the longest line. */
   char *buffer;
   size_t capacity, start, end;
   bool drained;

   char *line;
   size_t length;
   uint64_t number;
   bool torn, unread;

   const char *cut_reason, *error;
};

static int
close_input(struct input *input)
{
   archive_read_free(input->archive);
   if (input->fd >= 0)
      close(input->fd);
   free(input->buffer);
   return 0;
}

static struct input *
new_input(const void *context, const char *name)
{
   struct input *input = NEW(context, struct input);
   input->name = FORMAT(input, "%s", name);
   input->fd = -1;
   input->max_line_bytes = INPUT_MAX_LINE_BYTES;
   input->max_bytes = INPUT_MAX_BYTES;
   input->archive = memory_check(archive_read_new());
   talloc_set_destructor(input, close_input);

   archive_read_support_filter_gzip(input->archive);
   archive_read_support_filter_bzip2(input->archive);
   archive_read_support_filter_xz(input->archive);
   archive_read_support_filter_zstd(input->archive);
   archive_read_support_format_raw(input->archive);
   archive_read_support_format_empty(input->archive);
   return input;
}

static const char *
describe_failure(struct input *input)
{
   /* libarchive leaves some failures, such as a cut xz stream, without a text. */
   const char *cause = archive_error_string(input->archive);
   return FORMAT(input, "cannot decompress: %s", cause ? cause : "the data is cut off");
}

static void
start_reading(struct input *input, int status)
{
   struct archive_entry *entry;
   if (status == ARCHIVE_OK)
      status = archive_read_next_header(input->archive, &entry);

   if (status == ARCHIVE_EOF)
      input->drained = true;
   else if (status != ARCHIVE_OK && archive_errno(input->archive) == EISDIR)
      input_fail_file(input, "%s", strerror(EISDIR));
   else if (status != ARCHIVE_OK)
      input_fail_file(input, "%s", describe_failure(input));
}

struct input *
input_open(const void *context, const char *path)
{
   bool is_stdin = strcmp(path, "-") == 0;
   struct input *input = new_input(context, is_stdin ? "standard input" : path);
   if (!is_stdin && (input->fd = open(path, O_RDONLY | O_CLOEXEC)) < 0) {
      input_fail_file(input, "%s", strerror(errno));
      return input;
   }
   int fd = is_stdin ? STDIN_FILENO : input->fd;
   start_reading(input, archive_read_open_fd(input->archive, fd, READ_BYTES));
   return input;
}

struct input *
input_open_memory(const void *context, const char *name, const void *data, size_t size)
{
   struct input *input = new_input(context, name);
   start_reading(input, archive_read_open_memory(input->archive, data, size));
   return input;
}

void
input_limit(struct input *input, size_t line_bytes, uint64_t bytes)
{
   input->max_line_bytes = line_bytes;
   input->max_bytes = bytes;
}

/* Makes room for one read and a terminator behind the unread bytes. */
static void
make_room(struct input *input)
{
   if (input->start > 0) {
      memmove(input->buffer, input->buffer + input->start, input->end - input->start);
      input->end -= input->start;
      input->start = 0;
   }
   if (input->capacity - input->end > READ_BYTES)
      return;

   size_t capacity = 2 * (input->end + READ_BYTES);
   input->buffer = memory_check(realloc(input->buffer, capacity));
   input->capacity = capacity;
}

static bool
read_more(struct input *input)
{
   make_room(input);
   la_ssize_t count = archive_read_data(input->archive, input->buffer + input->end, READ_BYTES);
   if (count <= 0) {
      input->drained = true;
      input->cut_reason = count < 0 ? describe_failure(input) : NULL;
      if (input->cut_reason && input->number == 0)
         return input_fail_file(input, "%s", input->cut_reason);
      return true;
   }
   input->end += (size_t)count;
   input->bytes += (uint64_t)count;
   if (input->bytes > input->max_bytes)
      return input_fail_file(input, "larger than the limit of %" PRIu64 " MiB, uncompressed",
                             input->max_bytes >> 20);
   return true;
}

/* Buffers the next line, or more of it than the limit allows, and returns its length. */
static size_t
buffer_line(struct input *input)
{
   size_t searched = 0;
   for (;;) {
      size_t available = input->end - input->start;
      if (available > searched) {
         const char *line = input->buffer + input->start;
         const char *newline = memchr(line + searched, '\n', available - searched);
         if (newline)
            return (size_t)(newline - line);
      }
      searched = available;
      if (input->drained || searched > input->max_line_bytes || !read_more(input))
         return searched;
   }
}

static bool
take_line(struct input *input)
{
   size_t length = buffer_line(input);
   if (input->error || input->start == input->end)
      return false;

   char *line = input->buffer + input->start;
   input->number++;
   input->torn = input->start + length == input->end;
   input->start += length + !input->torn;

   if (input->number > INPUT_MAX_LINES)
      return input_fail_file(input, "more lines than the limit of %d", INPUT_MAX_LINES);
   if (memchr(line, '\0', length))
      return input_fail(input, "a NUL byte: the file is binary or UTF-16, not UTF-8 text");
   if (length > input->max_line_bytes)
      return input_fail(input, "the line is longer than the limit of %zu MiB",
                        input->max_line_bytes >> 20);

   while (length > 0 && line[length - 1] == '\r')
      length--;
   line[length] = '\0';
   if (input->number == 1 && input->torn && strchr(line, '\r'))
      return input_fail_file(input, "lines end in CR alone; convert them with tr '\\r' '\\n'");
   size_t mark = input->number == 1 && strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
   input->line = line + mark;
   input->length = length - mark;
   return true;
}

char *
input_next(struct input *input, size_t *length)
{
   if (input->error || (!input->unread && !take_line(input)))
      return NULL;
   input->unread = false;
   if (length)
      *length = input->length;
   return input->line;
}

void
input_unread(struct input *input)
{
   input->unread = true;
}

bool
input_line_is_torn(const struct input *input)
{
   return input->torn && !input->unread;
}

const char *
input_cut_reason(const struct input *input)
{
   return input->cut_reason;
}

uint64_t
input_line_number(const struct input *input)
{
   return input->number - input->unread;
}

const char *
input_name(const struct input *input)
{
   return input->name;
}

static void
record_error(struct input *input, uint64_t line, const char *format, va_list arguments)
{
   if (input->error)
      return;
   char *place = line ? FORMAT(input, "%s:%" PRIu64 ": ", input->name, line)
                      : FORMAT(input, "%s: ", input->name);
   input->error = memory_check(talloc_vasprintf_append(place, format, arguments));
}

bool
input_fail(struct input *input, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   record_error(input, input_line_number(input), format, arguments);
   va_end(arguments);
   return false;
}

bool
input_fail_file(struct input *input, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   record_error(input, 0, format, arguments);
   va_end(arguments);
   return false;
}

const char *
input_error(const struct input *input)
{
   return input->error;
}
