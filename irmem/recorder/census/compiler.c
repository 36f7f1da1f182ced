#include "recorder/census/compiler.h"

#include "recorder/stacks/modules.h"

void
compiler_note_site(uint32_t site)
{
   const uint32_t module = compiler_module_of(site);

   if (module)
      modules_get(module)->is_compiler = true;
}

bool
compiler_has_frame(uint32_t frame)
{
   uint32_t module = frame ? tables_frame(frame)->module : 0;
   return module && modules_get(module)->is_compiler;
}

bool
compiler_made(uint32_t site)
{
   for (uint32_t id = site ? tables_site(site)->stack : 0; id; id = tables_stack(id)->caller) {
      if (compiler_has_frame(tables_stack(id)->frame))
         return true;
   }
   return false;
}
