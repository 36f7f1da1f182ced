#include "sources.h"

#include "options.h"
#include "report.h"

#include <dirent.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
   SPIRV_MAGIC = 0x07230203,
   SPIRV_GENERATOR_WORD = 2,
   SPIRV_HEADER_SIZE = 5 * sizeof(uint32_t),
};

const struct stage_list stages_of[KIND_COUNT] = {
   [KIND_COMPUTE] = {1, {{VK_SHADER_STAGE_COMPUTE_BIT, ".comp"}}},
   [KIND_GRAPHICS] = {2,
                      {{VK_SHADER_STAGE_VERTEX_BIT, ".vert"},
                       {VK_SHADER_STAGE_FRAGMENT_BIT, ".frag"}}},
   [KIND_RAY_TRACING] = {3,
                         {{VK_SHADER_STAGE_RAYGEN_BIT_KHR, ".rgen"},
                          {VK_SHADER_STAGE_MISS_BIT_KHR, ".rmiss"},
                          {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, ".rchit"}}},
};

/* A program is found by the file of its first stage. */
static bool
parse_file_name(const char *file, struct source *source)
{
   for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
      char ending[16];
      const int length = (int)strlen(file) - snprintf(ending, sizeof(ending), "%s.spv",
                                                      stages_of[kind].stages[0].suffix);
      if (length > 0 && strcmp(file + length, ending) == 0) {
         snprintf(source->name, sizeof(source->name), "%.*s", length, file);
         source->kind = kind;
         return true;
      }
   }
   return false;
}

static int
compare_sources(const void *left, const void *right)
{
   const struct source *a = left, *b = right;
   const int order = strcmp(a->name, b->name);
   return order ? order : (int)a->kind - (int)b->kind;
}

struct source *
sources_find(size_t *count)
{
   DIR *folder = opendir(options.folder);
   if (!folder)
      fail("%s: %s", options.folder, strerror(errno));

   struct source *sources = NULL, source;
   *count = 0;
   for (const struct dirent *entry; (entry = readdir(folder));) {
      if (!parse_file_name(entry->d_name, &source))
         continue;
      struct source *grown = realloc(sources, (*count + 1) * sizeof(*sources));
      if (!grown)
         fail("out of memory");
      sources = grown;
      sources[(*count)++] = source;
   }
   closedir(folder);
   if (!sources)
      fail("no program in %s", options.folder);
   qsort(sources, *count, sizeof(*sources), compare_sources);
   return sources;
}

VkShaderModuleCreateInfo
sources_read(const struct source *source, uint32_t stage, size_t pass)
{
   char path[4096];
   snprintf(path, sizeof(path), "%s/%s%s.spv", options.folder, source->name,
            stages_of[source->kind].stages[stage].suffix);
   struct stat status;
   FILE *file = fopen(path, "rb");
   if (!file || fstat(fileno(file), &status) != 0)
      fail("%s: %s", path, strerror(errno));

   const size_t size = status.st_size;
   uint32_t *code = allocate(size / sizeof(*code) + 1, sizeof(*code));
   if (size < SPIRV_HEADER_SIZE || fread(code, 1, size, file) != size || code[0] != SPIRV_MAGIC)
      fail("%s is not SPIR-V", path);
   fclose(file);

   /* The low half is the generator's version, which changes the hash but not the shader. */
   if (options.vary)
      code[SPIRV_GENERATOR_WORD] += pass;
   return (VkShaderModuleCreateInfo){
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = size,
      .pCode = code,
   };
}
