#include "reader/load/massif/label.h"

#include <stdlib.h>
#include <string.h>

#include "reader/load/massif/paste.h"
#include "reader/load/scan.h"
#include "reader/model/demangle.h"

/* What stands between the label's last brackets. */
struct location {
   const char *bracket; /* the opening one, or NULL if the label has no location */
   const char *path;
   size_t path_length;
   bool is_module;
   uint32_t line;
};

bool
massif_label_is_threshold(const char *label)
{
   return scan_word(&label, "in ") && scan_is_digit(*label) && strstr(label, " threshold");
}

/* Names hold brackets of every kind, so the search goes from the right. */
static const char *
find_last_group(const char *name, const char *end)
{
   if (end == name || end[-1] != ')')
      return NULL;
   size_t depth = 0;
   for (const char *at = end; at > name;) {
      at--;
      depth += *at == ')';
      if (*at == '(' && --depth == 0)
         return at == name || at[-1] == ' ' ? at : NULL;
   }
   return NULL;
}

static struct location
find_location(const char *name)
{
   const char *end = name + strlen(name);
   const char *bracket = find_last_group(name, end);
   if (!bracket)
      return (struct location){0};

   const char *path = bracket + 1, *digits = --end;
   if (scan_word(&path, "in ") || scan_word(&path, "within "))
      return (struct location){bracket, path, (size_t)(end - path), true, 0};

   while (scan_is_digit(digits[-1]))
      digits--;
   if (digits < end && digits[-1] == ':') {
      uint32_t line = (uint32_t)strtoul(digits, NULL, 10);
      return (struct location){bracket, path, (size_t)(digits - 1 - path), false, line};
   }

   /* heaptrack names a module without "in", so only the form of a path tells it from parameters. */
   if (*path == '/' || !strcmp(path, "??\?)") || strstr(path, ".so"))
      return (struct location){bracket, path, (size_t)(end - path), true, 0};
   return (struct location){0};
}

static bool
ends_with(const char *text, const char *end)
{
   size_t length = strlen(text), end_length = strlen(end);
   return length >= end_length && !strcmp(text + length - end_length, end);
}

bool
massif_label_is_whole(const char *label)
{
   if (massif_label_is_threshold(label))
      return ends_with(label, ")");
   return find_location(label).bracket || paste_is_ellipsis(label) || ends_with(label, ": ???") ||
          ends_with(label, ", etc.");
}

/* Valgrind's own test results mask addresses with dots, which read as 0. */
static uint64_t
scan_address(const char **label)
{
   const char *at = *label;
   if (!scan_word(&at, "0x"))
      return 0;
   const char *colon = at + strspn(at, "0123456789ABCDEFabcdef.");
   if (*colon != ':')
      return 0;
   *label = scan_past_blanks(colon + 1);
   return strtoull(at, NULL, 16);
}

/* Which names a file has demangled depends on the tool that wrote it, and on its age. */
static const char *
read_function(struct profile *profile, const char *label, size_t length)
{
   char *written = FORMAT(profile, "%.*s", (int)length, label);
   const char *function = profile_text(profile, name_finish_demangling(written, written));
   talloc_free(written);
   return function;
}

uint32_t
massif_label_add_frame(struct profile *profile, const char *label)
{
   uint64_t address = scan_address(&label);
   struct location location = find_location(label);
   size_t length = location.bracket ? (size_t)(location.bracket - label) : strlen(label);
   while (length > 0 && label[length - 1] == ' ')
      length--;

   const char *function = read_function(profile, label, length);
   const char *path =
      location.bracket ? profile_text_n(profile, location.path, location.path_length) : "";
   function = strcmp(function, "???") != 0 ? function : "";
   path = strcmp(path, "???") != 0 ? path : "";

   const char *file = location.is_module ? "" : path;
   uint32_t module = location.is_module ? profile_add_module(profile, path, "") : 0;
   uint32_t frame = profile_add_frame(profile, module, address);
   if (*function || *file)
      profile_add_place(profile, frame, function, file, location.line, 0);
   return frame;
}
