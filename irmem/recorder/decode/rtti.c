#include "recorder/decode/rtti.h"

#include "recorder/census/peek.h"
#include "recorder/decode/hints.h"
#include "recorder/stacks/modules.h"

#include <stdlib.h>

enum {
   NAME_LIMIT = 160,
   DEEPEST_INHERITANCE = 16,
   NO_CLASS = 1 << 16,
   SMALLEST_CONTAINER = 512,
   WORDS_SEARCHED = 2048, /* for a second object in a block */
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
   uintptr_t own_info = modules_find(vtable) ? peek_word(vtable - WORD) : 0;
   kind[own_info ? system_peek(peek_word(own_info + WORD), kind, NAME_LIMIT - 1) : 0] = '\0';
   return !strncmp(kind, "N10__cxxabiv1", 13) && strstr(kind, "class_type_info");
}

static uint16_t
read_type(uintptr_t type_info)
{
   char mangled[NAME_LIMIT], name[2 * NAME_LIMIT];

   mangled[system_peek(peek_word(type_info + WORD), mangled, sizeof(mangled) - 1)] = '\0';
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
      *type_info = peek_word(*type_info + 2 * WORD);
   return steps;
}

static struct rtti_class
read_class(uintptr_t vtable)
{
   char kind[NAME_LIMIT];
   uintptr_t offset_to_top = 1, type_info = peek_word(vtable - WORD), base = type_info;

   system_peek(vtable - 2 * WORD, &offset_to_top, sizeof(offset_to_top));
   if (offset_to_top || !read_kind(type_info, kind))
      return (struct rtti_class){0};
   climb(&base);
   return (struct rtti_class){read_type(type_info), read_type(base)};
}

static bool
is_pointer(uintptr_t word)
{
   return could_be_pointer(word) && word % WORD == 0;
}

static void
forget_unloaded_classes(const struct graph *graph)
{
   (void)graph;
   if (unloads_seen != modules_unloads)
      map_free(&classes);
   unloads_seen = modules_unloads;
}

/* A block of a class that is known gets its type at once, unless it could be a buffer that only
 * starts with such an object. */
static unsigned
hints_of(struct object *block)
{
   const bool is_readable = block->is_ralloc || !peek_start_is_guarded(block->start, block->size);
   const uintptr_t word = is_readable ? object_word(block, 0) : 0;
   const bool could_be_buffer = block->size >= SMALLEST_CONTAINER;

   block->type = is_pointer(word) && !could_be_buffer ? (uint16_t)map_get(&classes, word) : 0;
   if (block->type)
      return HINT_VTABLE;
   return is_pointer(word) && modules_find(word) ? HINT_VTABLE | HINT_NEW_VTABLE : 0;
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

   uintptr_t info = peek_word(vtable - WORD), other_info = peek_word(other - WORD);
   return climb(&info) >= climb(&other_info) ? type : other_type;
}

/* Whether a block that starts with an object of this class holds others too: it is a bump
 * allocator's slab, or an array. Nothing tells how long those objects are, so it gets no type.
 * Allocators choose powers of two, which a large class has only by rare chance. And the objects of
 * one slab are mostly of one family, while an object seldom has its own kin as a member. */
static bool
holds_several(const struct object *block, struct rtti_class class)
{
   static uintptr_t words[WORDS_SEARCHED];
   const size_t length = object_length(block);

   if (block->is_ralloc || length < SMALLEST_CONTAINER)
      return false;
   if (!(length & (length - 1)) || length % SMALLEST_PAGE == 0)
      return true;

   const size_t size = peek_block(block->start, block->size, 0, words, sizeof(words));
   for (size_t i = 1; i < size / WORD; i++) {
      if (rtti_class_of(words[i]).base == class.base)
         return true;
   }
   return false;
}

static void
type_objects(struct graph *graph)
{
   hints_foreach(graph, HINT_NEW_VTABLE, id) {
      struct object *object = graph_object(graph, id);
      const struct rtti_class class =
         rtti_class_of(object->form == FORM_SINGLE ? object_word(object, 0) : 0);
      if (class.type && !holds_several(object, class))
         object_set_type(object, class.type, 0);
   }
}

const struct decoder rtti_decoder = {forget_unloaded_classes, hints_of,
                                     .steps[DECODE_CLASSES] = type_objects};
