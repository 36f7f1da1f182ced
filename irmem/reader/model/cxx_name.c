#include "reader/model/cxx_name.h"

#include <stdbool.h>
#include <string.h>

#include "reader/model/memory.h"

static bool
starts_with(const char *text, const char *prefix)
{
   return !strncmp(text, prefix, strlen(prefix));
}

/* Just past the bracket that closes the one at `at`. */
static const char *
skip_group(const char *at)
{
   int open = (unsigned char)*at, close = open == '<' ? '>' : open == '{' ? '}' : ')';
   for (unsigned depth = 0; *at; at++) {
      depth += *at == open;
      bool is_arrow = *at == '>' && at[-1] == '-' && at[1] == ' '; /* Rust's "fn() -> T" */
      if (*at == close && !is_arrow && --depth == 0)
         return at + 1;
   }
   return at;
}

/* The length of "operator<<", "operator()", "operator new[]" and the like, or 0. */
static size_t
operator_length(const char *name, const char *at)
{
   size_t length = strlen("operator");
   if (!starts_with(at, "operator") || (at > name && !strchr(": ", at[-1])))
      return 0;
   if (starts_with(at + length, "()"))
      return length + 2;
   if (at[length] == ' ')
      return length + strcspn(at + length, "(<");
   return length + strspn(at + length, "<>=!+-*/%&|^~[],");
}

/* Where `word` stands in [at, end) outside any angle brackets, or `end`. */
static const char *
find_outside_brackets(const char *at, const char *end, const char *word)
{
   while (at < end && !starts_with(at, word))
      at = *at == '<' ? skip_group(at) : at + 1;
   return MIN(at, end);
}

/* Rust's "<Type as Trait>::method" or "module::<impl Trait for Type>::method", each with or without
 * a trait, as "Type::method". Gives any other name back. */
static const char *
without_trait(const void *context, const char *name)
{
   const char *group = *name == '<' ? name : strstr(name, "<impl ");
   const char *rest = group ? skip_group(group) : "";
   if (!starts_with(rest, "::"))
      return name;
   const char *end = find_outside_brackets(group + 1, rest - 1, " as ");
   const char *type = find_outside_brackets(group + 1, end, " for ");
   type = type < end ? type + strlen(" for ") : group + (group == name ? 1 : strlen("<impl "));
   return FORMAT(context, "%.*s%s", (int)MAX(end - type, 0), type, rest);
}

static const char *
shorten(const void *context, const char *name, bool keep_parameters)
{
   /* Go's "runtime.(*pageAlloc).init" and Valgrind's "(below main)" are no C++ signatures. */
   if (!strpbrk(name, "(<") || strstr(name, ".(") || (name[0] == '(' && !strstr(name, "::")))
      return name;

   /* The type can itself be a method. */
   name = without_trait(context, without_trait(context, name));

   char *result = NEW_ARRAY(context, char, strlen(name) + 2), *out = result;
   bool past_name = false;
   for (const char *at = name; *at;) {
      size_t length = operator_length(name, at);
      if (length) {
         out = mempcpy(out, at, length);
         at += length + starts_with(at + length, " <");
      } else if (starts_with(at, "(anonymous namespace)::")) {
         at += strlen("(anonymous namespace)::");
      } else if (starts_with(at, "{lambda(")) {
         out = stpcpy(out, "{lambda}");
         at = skip_group(at);
      } else if (*at == '<' || starts_with(at, "::<")) {
         at = skip_group(strchr(at, '<'));
      } else if (*at == '(' && !keep_parameters) {
         /* Parameters end the name, unless something local to the function follows. */
         at = skip_group(at);
         at += starts_with(at, " const::") ? strlen(" const") : 0;
         if (!starts_with(at, "::"))
            break;
      } else if (*at == ' ' && !past_name && at[1] != '[') {
         /* What came before was the return type. */
         out = result;
         at++;
      } else {
         past_name |= *at == '(' || *at == ' ';
         *out++ = *at++;
      }
   }
   *out = '\0';
   return *result ? result : name;
}

const char *
name_shorten(const void *context, const char *name)
{
   return shorten(context, name, false);
}

const char *
name_with_parameters(const void *context, const char *name)
{
   return shorten(context, name, true);
}

/* A return type can have arguments too, and is followed by a space. */
static const char *
find_class_arguments(const char *name)
{
   for (const char *at = name; *at && *at != '('; at = *at == '<' ? skip_group(at) : at + 1) {
      const char *rest = *at == '<' ? skip_group(at) : "";
      if (starts_with(rest, "::") && rest[strcspn(rest, " <(")] != ' ')
         return at;
   }
   return NULL;
}

const char *
name_template_argument(const void *context, const char *name, unsigned number)
{
   const char *at = find_class_arguments(name);

   while (at && *at && *at != '>') {
      const char *start = at + 1 + strspn(at + 1, " ");
      for (at = start; *at && !strchr(",>", *at);)
         at = strchr("<({", *at) ? skip_group(at) : at + 1;
      if (--number == 0)
         return memory_check(
            talloc_strndup(context, start, at - start - (at > start && at[-1] == ' ')));
   }
   return NULL;
}
