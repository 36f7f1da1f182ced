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

static bool
matches(const regex_t *regex, const char *text)
{
   return regexec(regex, text, 0, NULL, 0) == 0;
}

static bool
frame_matches(const regex_t *regex, const struct profile *profile, const struct frame *frame)
{
   void *scratch = NEW(NULL, char);
   bool found = false;
   for (uint32_t i = 0; !found && frame->kind == FRAME_CODE && i < MAX(frame->place_count, 1);
        i++) {
      struct step step = {frame, frame->places ? &frame->places[i] : NULL};
      found = matches(regex, step_label(scratch, profile, &step));
   }
   talloc_free(scratch);
   return found;
}

static struct matches *
find_matches(const void *context, const struct profile *profile, const char *option,
             const char *pattern, char **error)
{
   regex_t regex;
   int status = regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB);
   if (status) {
      char cause[200];
      regerror(status, &regex, cause, sizeof(cause));
      *error = FORMAT(context, "%s '%s' is not a regular expression: %s", option, pattern, cause);
      return NULL;
   }

   struct matches *found = NEW(context, struct matches);
   found->types = NEW_ARRAY(found, bool, profile->type_count);
   for (uint32_t i = 1; i < profile->type_count; i++) {
      found->types[i] = matches(&regex, profile->types[i].name);
      found->has_type |= found->types[i];
   }

   bool *frames = NEW_ARRAY(found, bool, profile->frame_count);
   for (uint32_t i = 1; i < profile->frame_count; i++)
      frames[i] = frame_matches(&regex, profile, &profile->frames[i]);
   regfree(&regex);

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
