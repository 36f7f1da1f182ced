#include "reader/model/infer_rules.h"

#include <fnmatch.h>
#include <string.h>

#include "reader/model/cxx_name.h"
#include "reader/model/embed.h"
#include "reader/model/finding.h"
#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "reader/model/schema.h"

EMBED_TEXT(infer_builtin_rules, INFER_RULES_PATH);

struct pattern {
   const char *glob;
   char first; /* the letter that a match starts with, or 0; it spares most calls of fnmatch */
   bool with_parameters;
   const json_t *rule;
};

struct infer_rules {
   struct pattern *patterns;
   uint32_t pattern_count;

   struct index *known;
   struct infer_meaning *meanings;
   uint32_t meaning_count;
};

static bool
is_name_or_null(const json_t *value)
{
   return !value || json_is_null(value) || json_string_length(value) > 0;
}

/* What is wrong with a rule, or NULL. */
static const char *
check_rule(const void *context, json_t *rule)
{
   json_t *functions, *type = NULL, *phase = NULL, *finding = NULL;
   const char *calling = NULL, *comment;
   int flag;
   const char *cause =
      schema_unpack(context, rule, "{so s?o s?o s?o s?s s?s s?b s?b !}", "functions", &functions,
                    "type", &type, "phase", &phase, "finding", &finding, "calling", &calling,
                    "comment", &comment, "allocator", &flag, "pass", &flag);
   if (cause)
      return cause;

   size_t patterns = 0;
   while (json_string_length(json_array_get(functions, patterns)))
      patterns++;
   if (!json_is_array(functions) || patterns < json_array_size(functions))
      return "\"functions\" must be a list of patterns";
   if (!is_name_or_null(type) || !is_name_or_null(phase) || !is_name_or_null(finding))
      return "\"type\", \"phase\" and \"finding\" must be names or null";
   if (calling && !type)
      return "it has \"calling\" and no \"type\"";
   const char *name = json_string_value(finding);
   return name && strcmp(name, INFER_NO_FINDING) != 0 ? rule_check_name(context, name) : NULL;
}

static void
add_checked_file(struct infer_rules *rules, json_t *file)
{
   memory_own_json(rules, file);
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

struct infer_rules *
infer_rules_new(const void *context)
{
   struct infer_rules *rules = NEW(context, struct infer_rules);
   add_checked_file(rules, memory_check(json_loads(infer_builtin_rules, 0, NULL)));
   return rules;
}

const char *
infer_rules_add(struct infer_rules *rules, json_t *file)
{
   const char *cause = schema_check_version(rules, file);
   json_t *list = json_object_get(file, "rules");
   if (cause || !json_is_array(list))
      return cause ? cause : "\"rules\" must be a list";
   for (size_t i = 0; i < json_array_size(list); i++) {
      cause = check_rule(rules, json_array_get(list, i));
      if (cause)
         return FORMAT(rules, "rule %zu: %s", i + 1, cause);
   }
   add_checked_file(rules, json_incref(file));
   return NULL;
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

/* "$1" to "$9" in a type stand for the template arguments of the function's class. Where the
 * function's name lacks them, so does the type. */
static const char *
fill_in_argument(struct infer_rules *rules, const char *type, const char *function)
{
   const char *mark = type ? strchr(type, '$') : NULL;
   if (!mark || mark[1] < '1' || mark[1] > '9')
      return type;

   const char *argument = name_template_argument(rules, function, mark[1] - '0');
   if (!argument)
      return mark > type ? FORMAT(rules, "%.*s", (int)strcspn(type, "<$"), type) : NULL;
   return FORMAT(rules, "%.*s%s%s", (int)(mark - type), type, argument, mark + 2);
}

static struct infer_meaning
match(struct infer_rules *rules, const char *function)
{
   void *scratch = NEW(rules, char);
   const char *signature = name_with_parameters(scratch, function);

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

   talloc_free(scratch);
   meaning.type = fill_in_argument(rules, meaning.type, function);
   if (!meaning.pass)
      talloc_free(name);
   return meaning;
}

struct infer_meaning
infer_function(struct infer_rules *rules, const char *function)
{
   char *key = memory_check(talloc_strdup(rules->known, function));
   uint32_t *ordinal = index_at_text(rules->known, key, 0);
   if (*ordinal)
      talloc_free(key);
   else
      *FIND_OR_APPEND(rules, rules->meanings, rules->meaning_count, ordinal) =
         match(rules, function);
   return rules->meanings[*ordinal - 1];
}
