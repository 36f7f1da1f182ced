/* The suppressions that apply unless the user turns them off. Each is for blocks that a correct
 * program cannot free, and leaves the program's own leaks of that library's objects in sight. */
#include "reader/model/memory.h"
#include "reader/verdict/suppress.h"

static const struct suppression known[] = {
   {{[SUPPRESS_RULE] = "leak",
     [SUPPRESS_MODULE] = "libfontconfig.so*",
     [SUPPRESS_EXCEPT] = "FcPatternCreate"},
    .comment = "fontconfig links the parts of a pattern by offsets, which are no pointers"},
   {{[SUPPRESS_RULE] = "leak", [SUPPRESS_FUNCTION] = "g_malloc", [SUPPRESS_MODULE] = "ld-*.so*"},
    .comment = "GLib abandons the tables that it starts with, since other threads may read them"},
   {{[SUPPRESS_RULE] = "leak",
     [SUPPRESS_FUNCTION] = "g_quark_from_*string",
     [SUPPRESS_MODULE] = "libglib-2.0.so*"},
    .comment = "GLib abandons its table of quarks as it grows, since other threads may read it"},
};

void
suppressions_add_defaults(struct suppressions *suppressions)
{
   for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
      struct suppression *entry = APPEND(suppressions, suppressions->entries, suppressions->count);
      *entry = known[i];
      entry->is_default = true;
   }
}
