/* Which modules are the compiler: those that allocate with ralloc. */
#ifndef IRMEM_RECORDER_CENSUS_COMPILER_H
#define IRMEM_RECORDER_CENSUS_COMPILER_H

#include "recorder/stacks/tables.h"

/* The module that called malloc, or called a shared libralloc. 0 if it is not known. */
static inline uint32_t
compiler_module_of(uint32_t site)
{
   return site ? tables_site(site)->module : 0;
}

/* The site's blocks are ralloc's. */
void compiler_note_site(uint32_t site);

/* Whether the frame, or any of the site's, is in such a module. */
bool compiler_has_frame(uint32_t frame);
bool compiler_made(uint32_t site);

#endif
