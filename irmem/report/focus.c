#include "report/focus.h"

#include <regex.h>

#include "model/memory.h"
#include "report/names.h"

struct focus {
   bool *stacks, *types;
   bool has_type;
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

struct focus *
focus_create(const void *context, const struct profile *profile, const char *pattern, char **error)
{
   regex_t regex;
   int status = regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB);
   if (status) {
      char cause[200];
      regerror(status, &regex, cause, sizeof(cause));
      *error = FORMAT(context, "--focus '%s' is not a regular expression: %s", pattern, cause);
      return NULL;
   }

   struct focus *focus = NEW(context, struct focus);
   focus->types = NEW_ARRAY(focus, bool, profile->type_count);
   for (uint32_t i = 1; i < profile->type_count; i++) {
      focus->types[i] = !profile->types[i].inferred && matches(&regex, profile->types[i].name);
      focus->has_type |= focus->types[i];
   }

   bool *frames = NEW_ARRAY(focus, bool, profile->frame_count);
   for (uint32_t i = 1; i < profile->frame_count; i++)
      frames[i] = frame_matches(&regex, profile, &profile->frames[i]);
   regfree(&regex);

   /* A stack's base always has a lower id. */
   focus->stacks = NEW_ARRAY(focus, bool, profile->stack_count);
   for (uint32_t i = 1; i < profile->stack_count; i++)
      focus->stacks[i] = frames[profile->stacks[i].frame] || focus->stacks[profile->stacks[i].base];
   return focus;
}

bool
focus_includes(const struct focus *focus, uint32_t stack, uint32_t type)
{
   return !focus || focus->stacks[stack] || focus->types[type];
}

bool
focus_has_type(const struct focus *focus)
{
   return focus && focus->has_type;
}
