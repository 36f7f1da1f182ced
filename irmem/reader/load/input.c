/* The bytes pass through zlib and then libarchive, each of which lets through what it does not
 * know. libarchive could read gzip too, but it does not verify the checksum. */
#include "reader/load/input.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
   READ_BYTES = 64 * 1024
};

struct input {
   const char *name;
   gzFile file;
   char block[READ_BYTES]; /* from zlib, for libarchive */
   bool file_ended;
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
   input_filter *filter;
   void *filter_data;

   const char *cut_reason, *error;
};

static int
close_input(struct input *input)
{
   archive_read_free(input->archive);
   gzclose(input->file);
   free(input->buffer);
   return 0;
}

static la_ssize_t
read_block(struct archive *archive, void *data, const void **block)
{
   (void)archive;
   struct input *input = data;
   int count = gzread(input->file, input->block, sizeof(input->block));
   input->file_ended = count <= 0;
   *block = input->block;
   return MAX(count, 0);
}

/* A stream that fails for want of more bytes is cut off, and what came before is good. One that
 * fails in any other way is damaged, and none of it can be trusted. */
static void
stop_reading(struct input *input, bool archive_failed)
{
   int status;
   const char *cause = gzerror(input->file, &status);
   input->drained = true;
   if (status == Z_OK && !archive_failed)
      return;

   /* zlib's text is "<fd:3>: CAUSE". libarchive leaves some failures without one. */
   cause = status != Z_OK && strchr(cause, ' ') ? strchr(cause, ' ') + 1
                                                : archive_error_string(input->archive);
   if (status == Z_ERRNO)
      input_fail_file(input, "%s", cause);
   else if (status == Z_BUF_ERROR || (status == Z_OK && input->file_ended))
      input->cut_reason = "the compressed data is cut off";
   else
      input_fail_file(input, "cannot decompress: the file is damaged or cut off (%s)",
                      cause ? cause : "no cause given");
   if (input->cut_reason && !input->bytes)
      input_fail_file(input, "cannot decompress: %s", input->cut_reason);
}

struct input *
input_open_fd(const void *context, const char *name, int fd)
{
   const char *failure = fd < 0 ? strerror(errno) : NULL;
   struct input *input = NEW(context, struct input);
   input->name = FORMAT(input, "%s", name);
   input_limit(input, INPUT_MAX_LINE_BYTES, INPUT_MAX_BYTES);
   if (failure) {
      input_fail_file(input, "%s", failure);
      return input;
   }

   input->file = memory_check(gzdopen(fd, "r"));
   input->archive = memory_check(archive_read_new());
   talloc_set_destructor(input, close_input);
   archive_read_support_filter_bzip2(input->archive);
   archive_read_support_filter_xz(input->archive);
   archive_read_support_filter_zstd(input->archive);
   archive_read_support_format_raw(input->archive);
   archive_read_support_format_empty(input->archive);

   struct archive_entry *entry;
   int status = archive_read_open(input->archive, input, NULL, read_block, NULL);
   if (status == ARCHIVE_OK)
      status = archive_read_next_header(input->archive, &entry);
   if (status != ARCHIVE_OK)
      stop_reading(input, status != ARCHIVE_EOF);
   return input;
}

struct input *
input_open(const void *context, const char *path)
{
   return strcmp(path, "-") != 0 ? input_open_fd(context, path, open(path, O_RDONLY | O_CLOEXEC))
                                 : input_open_fd(context, "standard input", dup(STDIN_FILENO));
}

void
input_limit(struct input *input, size_t line_bytes, uint64_t bytes)
{
   input->max_line_bytes = line_bytes;
   input->max_bytes = bytes;
}

void
input_set_filter(struct input *input, input_filter *filter, void *data)
{
   input->filter = filter;
   input->filter_data = data;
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
      stop_reading(input, count < 0);
      return !input->error;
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
   if (input->filter) {
      input->line = input->filter(input->filter_data, input->line, input->length);
      input->length = strlen(input->line);
   }
   return !input->error;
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

bool
input_fail_at(struct input *input, uint64_t line, const char *cause)
{
   if (!input->error)
      input->error = line ? FORMAT(input, "%s:%" PRIu64 ": %s", input->name, line, cause)
                          : FORMAT(input, "%s: %s", input->name, cause);
   return false;
}

const char *
input_error(const struct input *input)
{
   return input->error;
}
