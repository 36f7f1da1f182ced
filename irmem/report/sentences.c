#include "report/sentences.h"

#include <inttypes.h>
#include <string.h>

#include "model/memory.h"
#include "report/breakdown.h"
#include "report/names.h"
#include "report/words.h"

#define NAMED_COPIERS 4
#define LONGEST_COPIER 48

const char *
amount_text(const void *context, const struct report *report, uint64_t amount)
{
   return report->snapshot->counts_blocks ? words_number(context, amount)
                                          : words_size(context, amount);
}

const char *
variables_line(const void *context, const struct report *report, size_t ir)
{
   const struct type_sum *sum = &report->variables[ir];
   if (!sum->type)
      return NULL;
   return FORMAT(context, "%s: variable usage / name / total: %" PRIu64 " %" PRIu64 " %" PRIu64,
                 ir_kinds[ir].line, sum->bytes, sum->name_bytes, sum->total_bytes);
}

const char *
library_line(const void *context, const struct report *report)
{
   if (!report->library_bytes)
      return NULL;
   return FORMAT(context, "Builtin function library: %s, with %s of variables not in %s",
                 words_size(context, report->library_bytes),
                 words_size(context, report->library_variables.total_bytes), ir_kinds[0].line);
}

const char *
fixer_text(const struct report *report, const struct verdict *verdict)
{
   if (verdict->rule.fixer == FIXER_APPLICATION)
      return "App";
   return profile_is_of_mesa(report->profile) ? "Mesa" : "Compiler";
}

static const char *
join(const void *context, const char *list, const char *separator, const char *item)
{
   return list ? FORMAT(context, "%s%s%s", list, separator, item) : item;
}

const char *
path_text(const void *context, const struct finding_group *group)
{
   char *text = FORMAT(context, "%s", group->path[0]);
   for (uint32_t i = 1; i < group->path_length; i++)
      text = memory_check(talloc_asprintf_append_buffer(text, " <- %s", group->path[i]));
   return text;
}

/* NULL if the figures are simply those of the snapshot shown. */
static const char *
origin_text(const void *context, const struct report *report, const struct verdict *verdict)
{
   const struct finding *run = &verdict->run;
   if (verdict_lead(verdict) == run)
      return verdict->live.status == FINDING_CLEAN
                ? "None is live in this snapshot: the figures are for all shaders of the run."
                : "This snapshot could not tell: the figures are for all shaders of the run.";

   const char *at_exit = verdict->snapshot != report->snapshot ? "Judged at exit." : NULL;
   if (run->count <= verdict->live.count)
      return at_exit;
   return join(context, at_exit, " ",
               FORMAT(context, "Over the whole run: %s, %s.",
                      verdict_summary(context, verdict, run), words_size(context, run->bytes)));
}

/* NULL for another rule than duplicate-ir, or where the code has no names that fit a sentence. */
static const char *
copiers_text(const void *context, const struct profile *profile, const struct finding *finding)
{
   if (!rule_traits_by_name(finding->rule).counts_copies)
      return NULL;
   struct breakdown copiers = breakdown_by_function(context, profile, finding);
   const char *list = NULL;
   for (uint32_t i = 0; i < MIN(copiers.count, NAMED_COPIERS); i++) {
      const char *name = name_shorten(context, copiers.parts[i].label);
      if (!*name || strlen(name) > LONGEST_COPIER)
         return NULL;
      list = join(context, list, ", ", name);
   }
   return list ? FORMAT(context, "Copied by %s%s.", list,
                        copiers.count > NAMED_COPIERS ? " and others" : "")
               : NULL;
}

const char **
advice_sentences(const void *context, const struct report *report, const struct verdict *verdict)
{
   const char *texts[] = {verdict->rule.advice,
                          copiers_text(context, report->profile, verdict_lead(verdict)),
                          origin_text(context, report, verdict), verdict->reason};
   const char **sentences = NEW_ARRAY(context, const char *, ARRAY_SIZE(texts) + 1);
   for (size_t i = 0, count = 0; i < ARRAY_SIZE(texts); i++) {
      if (texts[i])
         sentences[count++] = words_sentence(context, texts[i]);
   }
   return sentences;
}

const char *
clean_rules_text(const void *context, const struct report *report)
{
   const char *list = NULL;
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      const char *remark = verdict->suppressed_bytes                   ? " (after suppressions)"
                           : verdict->live.status == FINDING_UNCHECKED ? " (over the run)"
                           : verdict->snapshot != report->snapshot     ? " (at exit)"
                                                                       : "";
      if (verdict->status == FINDING_CLEAN)
         list = join(context, list, ", ", FORMAT(context, "%s%s", verdict->rule.name, remark));
   }
   return list;
}

/* The rules that share verdict `first`'s reason; NULL if an earlier verdict has listed them. */
static const char *
rules_with_reason(const void *context, const struct report *report, uint32_t first)
{
   const char *rules = NULL;
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      if (verdict->status != FINDING_UNCHECKED ||
          strcmp(verdict->reason, report->verdicts[first].reason) != 0)
         continue;
      if (i < first)
         return NULL;
      rules = join(context, rules, ", ", verdict->rule.name);
   }
   return rules;
}

const char **
unchecked_lines(const void *context, const struct report *report)
{
   const char **lines = NULL;
   uint32_t count = 0;
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      const char *rules =
         verdict->status == FINDING_UNCHECKED ? rules_with_reason(context, report, i) : NULL;
      if (rules)
         *APPEND(context, lines, count) = FORMAT(context, "%s: %s.", rules, verdict->reason);
      else if (verdict->status == FINDING_CLEAN && verdict->reason)
         *APPEND(context, lines, count) =
            FORMAT(context, "%s, in part: %s.", verdict->rule.name, verdict->reason);
   }
   for (const char **note = report_notes(context, report); *note; note++)
      *APPEND(context, lines, count) = *note;
   *APPEND(context, lines, count) = NULL;
   return lines;
}
