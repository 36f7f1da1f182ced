#include "load/symbols_append.h"

#include "load/symbols.h"
#include "model/memory.h"
#include "model/text.h"

#include <err.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
   ROWS_PER_RECORD = 1024
};

struct module {
   const char *path, *build_id;
   /* NULL until a frame needs it. */
   struct symbols_module *symbols;
   struct stat as_opened;
   bool is_in_use; /* and not only read ahead */
};

struct symbols_appender {
   struct symbols_options options;
   struct module **modules;
   size_t module_count;
   struct contents *contents; /* of the profile that was read last */
};

struct frame {
   json_int_t id;
   struct module *module;
   uint64_t offset;
};

/* The little that is needed of one profile. */
struct contents {
   const char *path, *header;
   pid_t pid;
   bool ended;
   off_t whole_lines_size;
   struct module_id {
      json_int_t id;
      struct module *module;
   } * module_ids;
   size_t module_id_count;
   struct frame *frames;
   size_t frame_count;
};

struct symbols_appender *
symbols_appender_create(void *ctx, bool debuginfod)
{
   struct symbols_appender *appender = NEW(ctx, struct symbols_appender);
   appender->options.debuginfod = debuginfod;
   return appender;
}

static struct module *
intern_module(struct symbols_appender *appender, const char *path, const char *build_id)
{
   for (size_t i = 0; i < appender->module_count; i++) {
      struct module *module = appender->modules[i];
      if (strcmp(module->path, path) == 0 && strcmp(module->build_id, build_id) == 0)
         return module;
   }
   struct module *module = NEW(appender, struct module);
   module->path = FORMAT(module, "%s", path);
   module->build_id = FORMAT(module, "%s", build_id);
   *APPEND(appender, appender->modules, appender->module_count) = module;
   return module;
}

static void
read_module(struct symbols_appender *appender, struct contents *contents, json_t *record)
{
   json_int_t id;
   const char *path, *build_id;
   if (json_unpack(record, "{sI ss ss}", "id", &id, "path", &path, "build_id", &build_id) == 0) {
      *APPEND(contents, contents->module_ids, contents->module_id_count) =
         (struct module_id){id, intern_module(appender, path, build_id)};
   }
}

static struct module *
find_module(const struct contents *contents, json_int_t id)
{
   for (size_t i = 0; i < contents->module_id_count; i++) {
      if (contents->module_ids[i].id == id)
         return contents->module_ids[i].module;
   }
   return NULL;
}

static void
read_frames(struct contents *contents, json_t *record)
{
   const json_int_t first = json_integer_value(json_object_get(record, "first"));
   size_t i;
   json_t *row;
   json_array_foreach(json_object_get(record, "rows"), i, row) {
      struct module *module = find_module(contents, json_integer_value(json_array_get(row, 0)));
      if (module) {
         *APPEND(contents, contents->frames, contents->frame_count) = (struct frame){
            first + (json_int_t)i, module, json_integer_value(json_array_get(row, 1))};
      }
   }
}

/* The recorder writes a record's name first, which spares parsing the bulk of the profile. */
#define IS_RECORD(line, name)                                                                      \
   (strncmp(line, "{\"record\":\"" name "\"", strlen("{\"record\":\"" name "\"")) == 0)

static void
read_line(struct symbols_appender *appender, struct contents *contents, const char *line)
{
   json_t *record = NULL;
   if (IS_RECORD(line, "header")) {
      record = json_loads(line, 0, NULL);
      contents->pid = (pid_t)json_integer_value(json_object_get(record, "pid"));
   } else if (IS_RECORD(line, "module")) {
      record = json_loads(line, 0, NULL);
      read_module(appender, contents, record);
   } else if (IS_RECORD(line, "frames")) {
      record = json_loads(line, 0, NULL);
      read_frames(contents, record);
   } else if (IS_RECORD(line, "end")) {
      contents->ended = true;
   }
   json_decref(record);
}

/* Goes on from where it last stopped. */
static bool
read_contents(struct symbols_appender *appender, struct contents *contents, FILE *file)
{
   char *line = NULL;
   size_t capacity = 0;
   ssize_t length;

   if (fseeko(file, contents->whole_lines_size, SEEK_SET) != 0)
      return false;
   while ((length = getline(&line, &capacity, file)) > 0 && line[length - 1] == '\n') {
      contents->whole_lines_size += length;
      read_line(appender, contents, line);
   }
   free(line);
   return !ferror(file);
}

/* What has been read of a profile so far. Another process, or an exec, can have replaced it with
 * one that has another header. */
static struct contents *
contents_of(struct symbols_appender *appender, const char *path, FILE *file)
{
   const struct contents *known = appender->contents;
   char *line = NULL;
   const char *header = getline(&line, &(size_t){0}, file) > 0 ? line : "";

   if (!known || strcmp(known->path, path) != 0 || strcmp(known->header, header) != 0 ||
       fseeko(file, 0, SEEK_END) != 0 || ftello(file) < known->whole_lines_size) {
      talloc_free(appender->contents);
      appender->contents = NEW(appender, struct contents);
      appender->contents->path = FORMAT(appender->contents, "%s", path);
      appender->contents->header = FORMAT(appender->contents, "%s", header);
   }
   free(line);
   return appender->contents;
}

static bool
has_changed(const struct module *module)
{
   struct stat now;
   return stat(module->path, &now) != 0 || now.st_ino != module->as_opened.st_ino ||
          memcmp(&now.st_ctim, &module->as_opened.st_ctim, sizeof(now.st_ctim)) != 0;
}

static struct symbols_module *
open_module(struct symbols_appender *appender, struct module *module)
{
   if (!module->symbols) {
      stat(module->path, &module->as_opened);
      module->symbols = symbols_open(module, module->path, module->build_id, &appender->options);
   }
   return module->symbols;
}

static struct symbols_module *
use_module(struct symbols_appender *appender, struct module *module)
{
   if (!module->is_in_use) {
      module->is_in_use = true;
      if (has_changed(module))
         TALLOC_FREE(module->symbols);
      const char *warning = symbols_warning(open_module(appender, module));
      if (warning)
         warnx("%s", text_clean(module, warning, strlen(warning), ""));
   }
   return module->symbols;
}

void
symbols_read_ahead(struct symbols_appender *appender, const char *path)
{
   FILE *file = fopen(path, "re");
   if (!file)
      return;

   struct contents *contents = contents_of(appender, path, file);
   size_t next = contents->frame_count;
   read_contents(appender, contents, file);
   fclose(file);

   /* Whether a module with no build ID is the right one is told by the finished profile's age. */
   for (; next < contents->frame_count; next++) {
      const struct frame *frame = &contents->frames[next];
      const struct symbols_place *places;
      if (*frame->module->build_id)
         symbols_lookup(open_module(appender, frame->module), frame->offset, &places);
   }
}

/* JSON must be UTF-8, which a file's name need not be. */
static json_t *
encode_text(const char *text)
{
   char *clean = text_clean(NULL, text, strlen(text), "");
   json_t *string = json_string_nocheck(clean);
   talloc_free(clean);
   return string;
}

static void
add_row(struct symbols_appender *appender, const struct frame *frame, json_t *rows)
{
   const struct symbols_place *places;
   const size_t count = symbols_lookup(use_module(appender, frame->module), frame->offset, &places);
   if (count == 0)
      return;

   json_t *list = json_array();
   for (const struct symbols_place *place = places; place < places + count; place++) {
      json_array_append_new(list, json_pack("[ooII]", encode_text(place->function),
                                            encode_text(place->file), (json_int_t)place->line,
                                            (json_int_t)place->column));
   }
   json_array_append_new(rows, json_pack("[Io]", frame->id, list));
}

static void
write_symbols(struct symbols_appender *appender, const struct contents *contents, FILE *file)
{
   for (size_t next = 0; next < contents->frame_count && !ferror(file);) {
      json_t *rows = json_array();
      while (next < contents->frame_count && json_array_size(rows) < ROWS_PER_RECORD)
         add_row(appender, &contents->frames[next++], rows);
      if (json_array_size(rows) > 0) {
         fputs("{\"record\":\"symbols\",\"rows\":", file);
         json_dumpf(rows, file, JSON_COMPACT);
         fputs("}\n", file);
      }
      json_decref(rows);
   }
}

static bool
append_to_file(struct symbols_appender *appender, const char *path, FILE *file)
{
   struct stat status;
   if (fstat(fileno(file), &status) != 0)
      return false;
   appender->options.recorded = status.st_mtime;

   struct contents *contents = contents_of(appender, path, file);
   bool ok = read_contents(appender, contents, file);
   if (ok && !contents->ended && contents->pid > 0 && kill(contents->pid, 0) == 0) {
      warnx("process %d is still running, so %s has no symbols", contents->pid, path);
   } else if (ok && contents->frame_count > 0) {
      const off_t size = contents->whole_lines_size;
      ok = ftruncate(fileno(file), size) == 0 && fseeko(file, size, SEEK_SET) == 0;
      if (ok)
         write_symbols(appender, contents, file);
   }
   return ok && !ferror(file);
}

void
symbols_append(struct symbols_appender *appender, const char *path)
{
   FILE *file = fopen(path, "r+e");
   const bool appended = file && append_to_file(appender, path, file);
   if ((file && fclose(file) != 0) || !appended)
      warn("cannot add symbols to %s", path);
}
