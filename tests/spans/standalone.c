/* A compiler with no API, whose shaders start as Mesa's gl_shader does and go within one call. */
#include <ralloc.h>
#include <stdint.h>

struct shader {
   uint32_t type, stage;
   char *log;
   char rest[256];
};

int
main(void)
{
   for (int i = 0; i < 10; i++) {
      struct shader *shader = rzalloc(NULL, struct shader);
      shader->type = 0x8B31;
      shader->log = ralloc_strdup(shader, "");
      ralloc_free(shader);
   }
   return 0;
}
