/* Which source files are in Mesa's repository.
 *
 * A few files that are never generated show where a module's src/ was. Whatever lies under that is
 * Mesa's. The application's own src/ is in another module, and what the build generates lies under
 * the build folder, so neither gets a link that leads nowhere. */
#include <regex.h>
#include <string.h>

#include "reader/emit/html.h"
#include "reader/model/index.h"
#include "reader/model/names.h"

#define MAX_FILES 2000
#define MAX_PATH_BYTES 200

#define LANDMARKS                                                                                  \
   "(^|/)src/((util|glsl)/(ralloc|hash_table|set|u_queue)\\.c|compiler/nir/nir\\.c|"               \
   "(compiler/)?glsl/(ast_to_hir|builtin_variables|glsl_parser_extras)\\.cpp|"                     \
   "mesa/main/context\\.c|egl/main/eglapi\\.c|glx/glxext\\.c|vulkan/util/vk_alloc\\.[ch])$"

/* Before Meson, Mesa could be built among its sources. */
#define GENERATED                                                                                  \
   "/(glsl_(lexer|parser)\\.cpp|glcpp-(lex|parse)\\.c|nir_(opt_algebraic|constant_expressions)\\." \
   "c|"                                                                                            \
   "nir_builder_opcodes\\.h|marshal_generated[0-9]*\\.c)$"

/* Without "." and inner "..". Leading ones, whose number depends on the caller's folder, become
 * one.
 */
static char *
normalise(const void *context, const char *path)
{
   char *result = NEW_ARRAY(context, char, strlen(path) + 2), *root = result;
   if (*path == '/')
      *root++ = '/';
   for (char *end = root; *(path += strspn(path, "/")); path += strcspn(path, "/")) {
      size_t length = strcspn(path, "/");
      bool is_parent = length == 2 && !strncmp(path, "..", 2);
      if (is_parent && end > root) {
         for (*--end = '\0'; end > root && end[-1] != '/';)
            *--end = '\0';
      } else if (is_parent && root == result) {
         root = end = stpcpy(end, "../");
      } else if (!is_parent && (length > 1 || *path != '.')) {
         end = mempcpy(end, path, length + (path[length] == '/'));
      }
   }
   return result;
}

struct file {
   const char *written, *path;
   uint32_t module;
};

/* Each once for each module. */
static struct file *
list_files(const void *context, const struct profile *profile, uint32_t *count)
{
   struct index *seen = index_create(context);
   struct file *files = NULL;
   for (const struct frame *frame = profile->frames; frame < profile->frames + profile->frame_count;
        frame++) {
      for (uint32_t i = 0; i < frame->place_count; i++) {
         const char *file = frame->places[i].file;
         if (!(*index_at(seen, (uintptr_t)file, frame->module))++ && strlen(file) < MAX_PATH_BYTES)
            *APPEND(context, files, *count) =
               (struct file){file, normalise(context, file), frame->module};
      }
   }
   return files;
}

json_t *
html_mesa_files(const void *context, const struct profile *profile)
{
   regex_t landmarks, generated;
   memory_check(regcomp(&landmarks, LANDMARKS, REG_EXTENDED) ||
                      regcomp(&generated, GENERATED, REG_EXTENDED | REG_NOSUB)
                   ? NULL
                   : &landmarks);
   uint32_t count = 0;
   const struct file *files = list_files(context, profile, &count);
   const char **roots = NEW_ARRAY(context, const char *, profile->module_count);
   for (uint32_t i = 0; i < count; i++) {
      regmatch_t match[2];
      if (!roots[files[i].module] && regexec(&landmarks, files[i].path, 2, match, 0) == 0)
         roots[files[i].module] = FORMAT(context, "%.*ssrc/", (int)match[1].rm_eo, files[i].path);
   }

   json_t *result = json_object();
   for (uint32_t i = 0; i < count && json_object_size(result) < MAX_FILES; i++) {
      const char *root = roots[files[i].module], *path = files[i].path;
      if (root && !strncmp(path, root, strlen(root)) && regexec(&generated, path, 0, NULL, 0) != 0)
         json_object_set_new(result, files[i].written,
                             json_string(path + strlen(root) - strlen("src/")));
   }
   regfree(&landmarks);
   regfree(&generated);
   return result;
}
