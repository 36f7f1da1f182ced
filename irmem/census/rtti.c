#include "census/rtti.h"

#include "census/hints.h"
#include "census/peek.h"
#include "record/modules.h"

#include <stdlib.h>

enum {
   NAME_LIMIT = 160,
   DEEPEST_INHERITANCE = 16,
   NO_CLASS = 1 << 16
};

/* From a vtable to its class, packed. */
static struct map classes;
static unsigned unloads_seen;

static bool
is_digit(char c)
{
   return c >= '0' && c <= '9';
}

/* Enough of demangling for class names, which has to be done here with libc alone: namespaces are
 * spelled out, and template arguments are left off. `name` has room for twice `mangled`. */
static bool
demangle(const char *mangled, char *name)
{
   char *out = name;

   mangled += *mangled == '*';
   mangled += *mangled == 'N';
   if (!strncmp(mangled, "St", 2)) {
      out = stpcpy(out, "std");
      mangled += 2;
   }
   while (is_digit(*mangled)) {
      char *word;
      size_t length = strtoul(mangled, &word, 10);
      if (!length || strnlen(word, length) < length)
         break;
      out = stpcpy(out, out > name ? "::" : "");
      out =
         strncmp(word, "_GLOBAL__N", 10) ? mempcpy(out, word, length) : stpcpy(out, "(anonymous)");
      mangled = word + length;
   }
   stpcpy(out, *mangled == 'I' ? "<...>" : "");
   return out > name;
}

/* A std::type_info is itself an object, whose class says what else it holds. */
static bool
read_kind(uintptr_t type_info, char kind[NAME_LIMIT])
{
   uintptr_t vtable = modules_find(type_info) ? peek_word(type_info) : 0;
   uintptr_t own_info = modules_find(vtable) ? peek_word(vtable - sizeof(void *)) : 0;
   kind[own_info ? peek(peek_word(own_info + sizeof(void *)), kind, NAME_LIMIT - 1) : 0] = '\0';
   return !strncmp(kind, "N10__cxxabiv1", 13) && strstr(kind, "class_type_info");
}

static uint16_t
read_type(uintptr_t type_info)
{
   char mangled[NAME_LIMIT], name[2 * NAME_LIMIT];

   mangled[peek(peek_word(type_info + sizeof(void *)), mangled, sizeof(mangled) - 1)] = '\0';
   return demangle(mangled, name) ? types_intern(name, TYPE_OBJECT) : 0;
}

/* Moves to the last class up the line of single inheritance. Returns how many steps that is. */
static unsigned
climb(uintptr_t *type_info)
{
   char kind[NAME_LIMIT];
   unsigned steps = 0;

   for (; steps < DEEPEST_INHERITANCE && read_kind(*type_info, kind) && strstr(kind, "__si_");
        steps++)
      *type_info = peek_word(*type_info + 2 * sizeof(void *));
   return steps;
}

static struct rtti_class
read_class(uintptr_t vtable)
{
   char kind[NAME_LIMIT];
   uintptr_t offset_to_top = 1, type_info = peek_word(vtable - sizeof(void *)), base = type_info;

   peek(vtable - 2 * sizeof(void *), &offset_to_top, sizeof(offset_to_top));
   if (offset_to_top || !read_kind(type_info, kind))
      return (struct rtti_class){0};
   climb(&base);
   return (struct rtti_class){read_type(type_info), read_type(base)};
}

static bool
is_pointer(uintptr_t word)
{
   return word >= 1 << 16 && word % sizeof(void *) == 0 && !((uint64_t)word >> 48);
}

void
rtti_begin(void)
{
   if (unloads_seen != modules_unloads)
      map_free(&classes);
   unloads_seen = modules_unloads;
}

uint16_t
rtti_known_type(uintptr_t word)
{
   return is_pointer(word) ? (uint16_t)map_get(&classes, word) : 0;
}

bool
rtti_could_be_vtable(uintptr_t word)
{
   return is_pointer(word) && modules_find(word);
}

struct rtti_class
rtti_class_of(uintptr_t vtable)
{
   if (!is_pointer(vtable))
      return (struct rtti_class){0};

   uint32_t packed = map_get(&classes, vtable);
   if (!packed && modules_find(vtable)) {
      struct rtti_class class = read_class(vtable);
      packed = class.type ? (uint32_t) class.base << 16 | class.type : NO_CLASS;
      *must(map_at(&classes, vtable)) = packed;
   }
   return packed == NO_CLASS ? (struct rtti_class){0} : (struct rtti_class){packed, packed >> 16};
}

uint16_t
rtti_more_derived(uintptr_t vtable, uintptr_t other)
{
   uint16_t type = rtti_class_of(vtable).type, other_type = rtti_class_of(other).type;
   if (!type || !other_type || type == other_type)
      return type ? type : other_type;

   uintptr_t info = peek_word(vtable - sizeof(void *)),
             other_info = peek_word(other - sizeof(void *));
   return climb(&info) >= climb(&other_info) ? type : other_type;
}

void
rtti_apply(struct graph *graph)
{
   struct hinted hinted = {.hint = HINT_NEW_VTABLE};

   for (uint32_t id; (id = hints_next(graph, &hinted));) {
      struct object *object = graph_object(graph, id);
      const uint16_t type = object->is_container ? 0 : rtti_class_of(object_word(object, 0)).type;
      if (type)
         object_set_type(object, type, 0);
   }
}
