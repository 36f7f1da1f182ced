#include "reader/verdict/origin.h"

#include <string.h>

#include "reader/model/names.h"
#include "reader/model/words.h"

static const char *
pass_from(const struct step *step, const struct step *end)
{
   for (; step < end; step++) {
      if (step->place && step->place->passes[LEVEL_PASS])
         return step->place->passes[LEVEL_PASS];
   }
   return NULL;
}

/* A caller says nothing if it is libc's, or has no name and only passes the call on.
 */
static bool
is_worth_naming(const struct blame *blame, const struct call_trace *trace, const struct step *step)
{
   enum party party = blame->parties[step->frame->module];
   if (*step_function(step) && party == PARTY_RUNTIME)
      return step->place->passes[LEVEL_PHASE]; /* irmem's wrapper has the name of the API call */
   if (*step_function(step))
      return trace_named(trace, (uint32_t)(step - trace->steps));
   return party < PARTY_LOADER;
}

const char *
origin_phrase(const void *context, const struct blame *blame, const struct call_trace *trace,
              unsigned calls, bool with_lines)
{
   const struct step *first = blame_step(blame, trace), *end = trace->steps + trace->count;
   if (!first || !first->frame->module)
      return first ? step_label(context, blame->profile, first) : "no stack";

   const struct step *caller = blame_application_frame(blame, trace);
   const char *phrase = NULL, *previous = "", *pass = pass_from(first, end);
   caller = caller == first ? NULL : caller;
   const char *(*name_call)(const void *, const struct step *) =
      with_lines ? step_phrase : step_word;
   unsigned count = 0;
   for (const struct step *step = first; step < end && step != caller && step->frame->module;
        step++) {
      if (count == calls)
         break;
      bool is_named = *step_function(step);
      const char *name =
         is_named ? step_word(context, step) : nameless_label(context, blame->profile, step, NULL);
      if (step != first && (!is_worth_naming(blame, trace, step) || !strcmp(name, previous)))
         continue;
      previous = name;
      pass = is_named && step->place->passes[LEVEL_PASS] == pass ? NULL : pass;
      phrase = words_join(context, phrase, " <- ",
                          count++ || !is_named ? name : name_call(context, step));
   }
   if (pass)
      phrase = FORMAT(context, "%s, in %s", phrase, pass);
   return caller ? FORMAT(context, "%s, under %s", phrase, name_call(context, caller)) : phrase;
}
