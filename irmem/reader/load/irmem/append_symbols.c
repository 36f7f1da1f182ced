#include "reader/load/irmem/append_symbols.h"

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reader/load/irmem/reader.h"
#include "reader/model/memory.h"
#include "reader/model/text.h"
#include "reader/symbols/symbols.h"

enum {
   ROWS_PER_RECORD = 1024
};

/* A program or library, which stays open from one profile to the next. */
struct binary {
   const char *path, *build_id;
   struct symbols_module *symbols; /* NULL until a frame needs it */
   struct stat as_opened;
   bool is_in_use; /* and not only read ahead */
   bool has_warned;
};

/* What has been read so far of a profile that may still be growing. */
struct profile_contents {
   const char *path, *header;
   struct reader *reader;
   const char *error;
   off_t whole_lines_size;
   struct binary **binaries; /* by the profile's module ids */
   uint32_t binary_count;
};

struct symbols_appender {
   struct symbols_options options;
   struct binary **binaries;
   size_t binary_count;
   struct profile_contents *contents; /* of the profile that was read last */
};

struct symbols_appender *
symbols_appender_create(void *ctx, bool debuginfod)
{
   struct symbols_appender *appender = NEW(ctx, struct symbols_appender);
   appender->options.debuginfod = debuginfod;
   return appender;
}

static struct binary *
find_binary(struct symbols_appender *appender, const struct module *module)
{
   for (size_t i = 0; i < appender->binary_count; i++) {
      struct binary *binary = appender->binaries[i];
      if (!strcmp(binary->path, module->path) && !strcmp(binary->build_id, module->build_id))
         return binary;
   }
   struct binary *binary = NEW(appender, struct binary);
   binary->path = FORMAT(binary, "%s", module->path);
   binary->build_id = FORMAT(binary, "%s", module->build_id);
   return *APPEND(appender, appender->binaries, appender->binary_count) = binary;
}

/* Goes on from where it last stopped. */
static bool
read_contents(struct symbols_appender *appender, struct profile_contents *contents, FILE *file)
{
   char *line = NULL;
   size_t capacity = 0;
   ssize_t length;

   if (fseeko(file, contents->whole_lines_size, SEEK_SET) != 0)
      return false;
   while (!contents->error && (length = getline(&line, &capacity, file)) > 0 &&
          line[length - 1] == '\n') {
      contents->whole_lines_size += length;
      line[length - 1] = '\0';
      contents->error = reader_add_line(contents->reader, line, (size_t)length - 1);
   }
   /* getline also stops for want of memory, and sets no error on the stream then. */
   const bool is_whole = contents->error || feof(file);
   free(line);

   const struct profile *profile = contents->reader->profile;
   for (uint32_t id = contents->binary_count; id < profile->module_count; id++)
      *APPEND(contents, contents->binaries, contents->binary_count) =
         find_binary(appender, &profile->modules[id]);
   return is_whole;
}

/* Starts afresh if another process, or an exec, has replaced the profile since it was last read. */
static struct profile_contents *
contents_of(struct symbols_appender *appender, const char *path, FILE *file)
{
   const struct profile_contents *known = appender->contents;
   char *line = NULL;
   const char *header = getline(&line, &(size_t){0}, file) > 0 ? line : "";

   if (!known || strcmp(known->path, path) != 0 || strcmp(known->header, header) != 0 ||
       fseeko(file, 0, SEEK_END) != 0 || ftello(file) < known->whole_lines_size) {
      talloc_free(appender->contents);
      struct profile_contents *contents = appender->contents =
         NEW(appender, struct profile_contents);
      contents->path = FORMAT(contents, "%s", path);
      contents->header = FORMAT(contents, "%s", header);
      contents->reader = reader_create(contents, profile_create(contents, path), true);
   }
   free(line);
   return appender->contents;
}

static bool
has_changed(const struct binary *binary)
{
   struct stat now;
   return stat(binary->path, &now) != 0 || now.st_ino != binary->as_opened.st_ino ||
          memcmp(&now.st_ctim, &binary->as_opened.st_ctim, sizeof(now.st_ctim)) != 0;
}

static struct symbols_module *
open_binary(struct symbols_appender *appender, struct binary *binary)
{
   if (!binary->symbols) {
      stat(binary->path, &binary->as_opened);
      binary->symbols = symbols_open(binary, binary->path, binary->build_id, &appender->options);
   }
   return binary->symbols;
}

static struct symbols_module *
use_binary(struct symbols_appender *appender, struct binary *binary)
{
   if (!binary->is_in_use) {
      binary->is_in_use = true;
      if (has_changed(binary))
         TALLOC_FREE(binary->symbols);
   }
   return open_binary(appender, binary);
}

static void
warn_once(struct binary *binary)
{
   const char *warning = binary->has_warned ? NULL : symbols_warning(binary->symbols);
   if (warning) {
      warnx("%s", text_clean(binary, warning));
      binary->has_warned = true;
   }
}

void
symbols_read_ahead(struct symbols_appender *appender, const char *path)
{
   FILE *file = fopen(path, "re");
   if (!file)
      return;

   struct profile_contents *contents = contents_of(appender, path, file);
   const struct profile *profile = contents->reader->profile;
   uint32_t next = profile->frame_count;
   read_contents(appender, contents, file);
   fclose(file);

   /* Whether a module with no build ID is the right one is told by the finished profile's age. */
   for (; next < profile->frame_count; next++) {
      const struct frame *frame = &profile->frames[next];
      struct binary *binary = contents->binaries[frame->module];
      const struct symbols_place *places;
      if (*binary->build_id)
         symbols_lookup(open_binary(appender, binary), frame->offset, &places);
   }
}

/* JSON must be UTF-8, which a file's name need not be. */
static json_t *
encode_text(const char *text)
{
   char *clean = text_clean(NULL, text);
   json_t *string = json_string_nocheck(clean);
   talloc_free(clean);
   return string;
}

static void
add_row(struct symbols_appender *appender, uint32_t id, json_t *rows)
{
   const struct frame *frame = &appender->contents->reader->profile->frames[id];
   struct binary *binary = appender->contents->binaries[frame->module];
   const struct symbols_place *places;
   if (!frame->module)
      return;
   size_t count = symbols_lookup(use_binary(appender, binary), frame->offset, &places);
   warn_once(binary);
   if (count == 0)
      return;

   json_t *list = json_array();
   for (const struct symbols_place *place = places; place < places + count; place++) {
      json_array_append_new(list, json_pack("[ooII]", encode_text(place->function),
                                            encode_text(place->file), (json_int_t)place->line,
                                            (json_int_t)place->column));
   }
   json_array_append_new(rows, json_pack("[Io]", (json_int_t)(id - FRAME_ID_SHIFT), list));
}

static void
write_symbols(struct symbols_appender *appender, uint32_t frame_count, FILE *file)
{
   for (uint32_t next = FRAME_CODE; next < frame_count && !ferror(file);) {
      json_t *rows = json_array();
      while (next < frame_count && json_array_size(rows) < ROWS_PER_RECORD)
         add_row(appender, next++, rows);
      if (json_array_size(rows) > 0) {
         char *text = memory_check(json_dumps(rows, JSON_COMPACT));
         fprintf(file, "{\"record\":\"symbols\",\"rows\":%s}\n", text);
         free(text);
      }
      json_decref(rows);
   }
}

static bool
append_to_file(struct symbols_appender *appender, const char *path, FILE *file, pid_t *writer)
{
   struct stat status;
   if (fstat(fileno(file), &status) != 0)
      return false;
   appender->options.recorded = status.st_mtime;

   struct profile_contents *contents = contents_of(appender, path, file);
   bool ok = read_contents(appender, contents, file);
   const struct reader *reader = contents->reader;
   const pid_t pid = (pid_t)reader->pid;
   if (contents->error) {
      warnx("cannot add symbols to %s: %s", path, contents->error);
   } else if (ok && !reader->has_end && pid > 0 && kill(pid, 0) == 0) {
      *writer = pid;
   } else if (ok && reader->profile->frame_count > FRAME_CODE) {
      const off_t size = contents->whole_lines_size;
      ok = ftruncate(fileno(file), size) == 0 && fseeko(file, size, SEEK_SET) == 0;
      if (ok)
         write_symbols(appender, reader->profile->frame_count, file);
   }
   return ok && !ferror(file);
}

pid_t
symbols_append(struct symbols_appender *appender, const char *path)
{
   FILE *file = fopen(path, "r+e");
   pid_t writer = 0;
   const bool appended = file && append_to_file(appender, path, file, &writer);
   if ((file && fclose(file) != 0) || !appended)
      warn("cannot add symbols to %s", path);
   return writer;
}
