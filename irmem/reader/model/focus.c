#include "reader/model/focus.h"

#include <regex.h>

#include "reader/model/memory.h"
#include "reader/model/names.h"

/* What one pattern matches. */
struct matches {
   bool *stacks, *types;
   bool has_type;
};

struct focus {
   struct matches *kept, *ignored; /* NULL without that pattern */
};

struct focus_pattern {
   const char *text;
   bool is_expression;
   regex_t expression;
};

/* A name that was copied from a report matches too, although it may be no regular expression of
 * itself. `shown` is the name as tables have it. page/pattern.js does the same for the page. */
static bool
matches(const struct focus_pattern *pattern, const char *name, const char *shown)
{
   return (pattern->is_expression && regexec(&pattern->expression, name, 0, NULL, 0) == 0) ||
          strstr(name, pattern->text) || strstr(shown, pattern->text);
}

static bool
frame_matches(const struct focus_pattern *pattern, const struct profile *profile,
              const struct frame *frame)
{
   void *scratch = NEW(NULL, char);
   bool found = false;
   for (uint32_t i = 0; !found && frame->kind == FRAME_CODE && i < MAX(frame->place_count, 1);
        i++) {
      struct step step = {frame, frame->places ? &frame->places[i] : NULL};
      const char *name = step_label(scratch, profile, &step);
      found = matches(pattern, name, name_shorten(scratch, name));
   }
   talloc_free(scratch);
   return found;
}

static struct matches *
find_matches(const void *context, const struct profile *profile, const char *option,
             const char *text, char **error)
{
   struct focus_pattern pattern = {.text = text};
   const int status = regcomp(&pattern.expression, text, REG_EXTENDED | REG_NOSUB);
   pattern.is_expression = status == 0;

   struct matches *found = NEW(context, struct matches);
   found->types = NEW_ARRAY(found, bool, profile->type_count);
   for (uint32_t i = 1; i < profile->type_count; i++) {
      const struct type *type = &profile->types[i];
      found->types[i] =
         matches(&pattern, type->name, type_label(found, type->name, type->inferred));
      found->has_type |= found->types[i];
   }

   bool *frames = NEW_ARRAY(found, bool, profile->frame_count), has_frame = false;
   for (uint32_t i = 1; i < profile->frame_count; i++) {
      frames[i] = frame_matches(&pattern, profile, &profile->frames[i]);
      has_frame |= frames[i];
   }
   if (pattern.is_expression) {
      regfree(&pattern.expression);
   } else if (!has_frame && !found->has_type) {
      char cause[200];
      regerror(status, &pattern.expression, cause, sizeof(cause));
      *error = FORMAT(context, "%s '%s' is not a regular expression: %s", option, text, cause);
      return NULL;
   }

   /* A stack's base always has a lower id. */
   found->stacks = NEW_ARRAY(found, bool, profile->stack_count);
   for (uint32_t i = 1; i < profile->stack_count; i++)
      found->stacks[i] = frames[profile->stacks[i].frame] || found->stacks[profile->stacks[i].base];
   return found;
}

struct focus *
focus_create(const void *context, const struct profile *profile, const char *pattern,
             const char *ignored, char **error)
{
   struct focus *focus = NEW(context, struct focus);
   if (pattern)
      focus->kept = find_matches(focus, profile, "--focus", pattern, error);
   if (ignored)
      focus->ignored = find_matches(focus, profile, "--ignore", ignored, error);
   return (pattern && !focus->kept) || (ignored && !focus->ignored) ? NULL : focus;
}

bool
focus_includes(const struct focus *focus, uint32_t stack, uint32_t type)
{
   if (!focus)
      return true;
   const struct matches *kept = focus->kept, *ignored = focus->ignored;
   return (!kept || kept->stacks[stack] || kept->types[type]) &&
          !(ignored && (ignored->stacks[stack] || ignored->types[type]));
}

bool
focus_has_type(const struct focus *focus)
{
   return focus &&
          ((focus->kept && focus->kept->has_type) || (focus->ignored && focus->ignored->has_type));
}
