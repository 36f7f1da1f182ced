#include "model/infer_rules.h"

#include <errno.h>
#include <fnmatch.h>
#include <jansson.h>
#include <string.h>

#include "check/table.h"
#include "model/embed.h"
#include "model/index.h"
#include "model/memory.h"
#include "model/text.h"

#define RULES_VERSION 1

EMBED_TEXT(infer_builtin_rules, INFER_RULES_PATH);

struct pattern {
   const char *glob;
   char first; /* of every name that can match, which spares most calls of fnmatch; or 0 */
   bool with_parameters;
   const json_t *rule;
};

struct infer_rules {
   json_t *files; /* an array, which keeps every rule alive */
   struct pattern *patterns;
   uint32_t pattern_count;

   struct index *known;
   struct infer_meaning *meanings;
   uint32_t meaning_count;
};

static bool
is_text(const json_t *value)
{
   return json_string_length(value) > 0;
}

static bool
is_list_of_texts(const json_t *value)
{
   for (size_t i = 0; i < json_array_size(value); i++) {
      if (!is_text(json_array_get(value, i)))
         return false;
   }
   return json_is_array(value);
}

static bool
is_finding_name(const json_t *value)
{
   const char *name = json_string_value(value);
   return name && (!strcmp(name, INFER_NO_FINDING) || rule_find(name, strlen(name)) < RULE_COUNT);
}

/* What is wrong with one key of a rule, or NULL. */
static const char *
check_key(const char *key, const json_t *value)
{
   if (!strcmp(key, "functions"))
      return is_list_of_texts(value) ? NULL : "must be a list of patterns";
   if (!strcmp(key, "allocator") || !strcmp(key, "pass"))
      return json_is_boolean(value) ? NULL : "must be true or false";
   if (!strcmp(key, "type") || !strcmp(key, "phase"))
      return is_text(value) || json_is_null(value) ? NULL : "must be a name or null";
   if (!strcmp(key, "finding"))
      return is_finding_name(value) || json_is_null(value)
                ? NULL
                : "must be null, \"none\" or a rule's name, such as \"symbol-table\"";
   if (!strcmp(key, "calling") || !strcmp(key, "comment"))
      return is_text(value) ? NULL : "must be a string";
   return "is not a known key";
}

/* What is wrong with a file, or NULL. */
static const char *
check_file(const void *context, json_t *file)
{
   if (json_integer_value(json_object_get(file, "version")) != RULES_VERSION)
      return FORMAT(context, "\"version\" must be %d", RULES_VERSION);
   json_t *list = json_object_get(file, "rules");
   if (!json_is_array(list))
      return "\"rules\" must be a list";

   for (size_t i = 0; i < json_array_size(list); i++) {
      json_t *rule = json_array_get(list, i), *value;
      const char *key;
      json_object_foreach(rule, key, value) {
         const char *problem = check_key(key, value);
         if (problem)
            return FORMAT(context, "rule %zu: \"%s\" %s", i + 1, key, problem);
      }
      if (!json_object_get(rule, "functions"))
         return FORMAT(context, "rule %zu has no \"functions\"", i + 1);
      if (json_object_get(rule, "calling") && !json_object_get(rule, "type"))
         return FORMAT(context, "rule %zu has \"calling\" and no \"type\"", i + 1);
   }
   return NULL;
}

static void
add_checked_file(struct infer_rules *rules, json_t *file)
{
   json_array_append_new(rules->files, file);
   const json_t *list = json_object_get(file, "rules");
   for (size_t i = 0; i < json_array_size(list); i++) {
      const json_t *rule = json_array_get(list, i);
      const json_t *globs = json_object_get(rule, "functions");
      for (size_t j = 0; j < json_array_size(globs); j++) {
         const char *glob = json_string_value(json_array_get(globs, j));
         *APPEND(rules, rules->patterns, rules->pattern_count) = (struct pattern){
            glob, (char)(strchr("*?[\\", *glob) ? 0 : *glob), strchr(glob, '(') != NULL, rule};
      }
   }
   talloc_free(rules->known);
   rules->known = index_create(rules);
}

static int
free_rules(struct infer_rules *rules)
{
   json_decref(rules->files);
   return 0;
}

struct infer_rules *
infer_rules_new(const void *context)
{
   struct infer_rules *rules = NEW(context, struct infer_rules);
   rules->files = memory_check(json_array());
   talloc_set_destructor(rules, free_rules);

   add_checked_file(rules, memory_check(json_loads(infer_builtin_rules, 0, NULL)));
   return rules;
}

bool
infer_rules_add_file(struct infer_rules *rules, const char *path, const char **error)
{
   json_error_t syntax;
   json_t *file = json_load_file(path, JSON_REJECT_DUPLICATES, &syntax);
   const char *problem = file ? check_file(rules, file) : NULL;
   if (file && !problem) {
      add_checked_file(rules, file);
      return true;
   }

   const char *message = problem ? FORMAT(rules, "%s: %s", path, problem)
                         : syntax.line < 0
                            ? FORMAT(rules, "%s: %s", path, strerror(errno))
                            : FORMAT(rules, "%s:%d: %s", path, syntax.line, syntax.text);
   *error = text_clean(rules, message, strlen(message), "");
   json_decref(file);
   return false;
}

/* Drops template arguments and "(anonymous namespace)::". */
static char *
simplify(const void *context, const char *function)
{
   static const char anonymous[] = "(anonymous namespace)::";
   char *simple = FORMAT(context, "%s", function), *to = simple;
   size_t depth = 0;
   for (const char *from = function; *from; from++) {
      if (*from == '(' && !strncmp(from, anonymous, strlen(anonymous)))
         from += strlen(anonymous) - 1;
      else if (*from == '<')
         depth++;
      else if (*from == '>' && depth > 0)
         depth--;
      else if (depth == 0)
         *to++ = *from;
   }
   *to = '\0';
   return simple;
}

/* A template's name comes after its return type. The space in "operator new" does not end one. */
static const char *
skip_return_type(const char *signature)
{
   const char *name = signature;
   for (const char *at = signature; !strchr("([", *at) && strncmp(at, "operator ", 9) != 0; at++) {
      if (at[0] == ' ' && at[1] != '[' && at[1] != '(')
         name = at + 1;
   }
   return name;
}

static void
take_text(const json_t *rule, const char *key, const char **text)
{
   const json_t *value = json_object_get(rule, key);
   if (value)
      *text = json_string_value(value);
}

static void
apply_rule(struct infer_meaning *meaning, const json_t *rule, const char *name)
{
   const json_t *allocator = json_object_get(rule, "allocator");
   const json_t *pass = json_object_get(rule, "pass");
   if (allocator)
      meaning->allocator = json_is_true(allocator);
   if (pass)
      meaning->pass = json_is_true(pass) ? name : NULL;
   if (json_object_get(rule, "type"))
      meaning->calling = json_string_value(json_object_get(rule, "calling"));
   take_text(rule, "type", &meaning->type);
   take_text(rule, "phase", &meaning->phase);
   take_text(rule, "finding", &meaning->finding);
}

static struct infer_meaning
match(struct infer_rules *rules, const char *function)
{
   char *simple = simplify(rules, function);
   const char *signature = skip_return_type(simple);

   /* The name also ends at gcc's ".isra.0" or " [clone .isra.0]", and at "@@GLIBC_2.2.5". */
   size_t length = strcspn(signature, "([.@");
   while (length > 0 && signature[length - 1] == ' ')
      length--;
   char *name = memory_check(talloc_strndup(rules, signature, length));

   struct infer_meaning meaning = {0};
   for (uint32_t i = 0; i < rules->pattern_count; i++) {
      const struct pattern *pattern = &rules->patterns[i];
      const char *subject = pattern->with_parameters ? signature : name;
      if ((!pattern->first || pattern->first == *subject) && !fnmatch(pattern->glob, subject, 0))
         apply_rule(&meaning, pattern->rule, name);
   }

   talloc_free(simple);
   if (!meaning.pass)
      talloc_free(name);
   return meaning;
}

struct infer_meaning
infer_function(struct infer_rules *rules, const char *function)
{
   char *key = memory_check(talloc_strdup(rules->known, function));
   uint32_t *end = index_at_text(rules->known, key, 0);
   if (*end) {
      talloc_free(key);
   } else {
      *APPEND(rules, rules->meanings, rules->meaning_count) = match(rules, function);
      *end = rules->meaning_count;
   }
   return rules->meanings[*end - 1];
}
