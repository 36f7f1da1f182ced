/* --write-suppressions: entries that match today's findings, in any rerun, and little else. */
#include "reader/model/index.h"
#include "reader/model/json_put.h"
#include "reader/model/names.h"
#include "reader/model/schema.h"
#include "reader/model/words.h"
#include "reader/verdict/suppress.h"

struct accepted_entry {
   struct suppression suppression;
   uint64_t counts[2], bytes[2]; /* live, and over the run */
};

/* A talloc context. */
struct acceptor {
   const struct report *report;
   struct call_trace *trace;
   struct index *by_patterns;
   struct accepted_entry *entries;
   uint32_t count;
};

/* A variable is known by its name, and all else by the function to blame. Stripped code has only an
 * offset, which a new build changes: the check then fails, where a whole module would hide too
 * much. */
static struct suppression
describe(struct acceptor *acceptor, const struct verdict *verdict,
         const struct finding_group *group)
{
   const struct profile *profile = acceptor->report->profile;
   struct suppression entry = {.patterns[SUPPRESS_RULE] = verdict->rule.name};
   verdict_read_stack(acceptor->trace, acceptor->report, verdict, group);
   const struct step *step = blame_step(acceptor->report->blame, acceptor->trace);
   bool is_variable = group->name && !rule_is_of_run(&verdict->rule);
   if (is_variable)
      entry.patterns[SUPPRESS_NAME] = group->name;
   else if (profile->types[group->type].kind != TYPE_UNTYPED && !rule_is_of_run(&verdict->rule))
      entry.patterns[SUPPRESS_TYPE] = profile->types[group->type].name;
   if (!is_variable && step && step->frame->module) {
      const char *label = step_label(acceptor, profile, step);
      entry.patterns[SUPPRESS_FUNCTION] =
         *step_function(step) ? name_shorten(acceptor, label) : label;
   }
   return entry;
}

static void
add_groups(struct acceptor *acceptor, const struct verdict *verdict, bool is_of_run)
{
   const struct finding *finding = is_of_run ? &verdict->run : &verdict->live;
   for (uint32_t i = 0; !finding->inferred && i < finding->group_count; i++) {
      struct suppression suppression = describe(acceptor, verdict, &finding->groups[i]);
      const char *key = NULL;
      for (unsigned field = 0; field < SUPPRESS_FIELD_COUNT; field++)
         key = words_join(acceptor, key, "\n",
                          suppression.patterns[field] ? suppression.patterns[field] : "");
      uint32_t *ordinal = index_at_text(acceptor->by_patterns, key, 0);
      struct accepted_entry *entry =
         FIND_OR_APPEND(acceptor, acceptor->entries, acceptor->count, ordinal);
      entry->suppression = suppression;
      entry->counts[is_of_run] += finding->groups[i].count;
      entry->bytes[is_of_run] += finding->groups[i].bytes;
   }
}

static void
put_entry(json_t *entries, const struct suppression *suppression)
{
   json_t *record = append_object(entries);
   for (unsigned field = 0; field < SUPPRESS_FIELD_COUNT; field++)
      put_text(record, suppression_keys[field], suppression->patterns[field]);
   put_text(record, "comment", suppression->comment);
}

json_t *
suppressions_from_report(const struct report *report)
{
   json_t *document = json_pack("{si}", "version", SCHEMA_VERSION);
   json_t *entries = put_array(document, "suppressions");
   const struct suppressions *given = report->options->suppressions;
   for (uint32_t i = 0; given && i < given->count; i++) {
      if (!given->entries[i].is_default)
         put_entry(entries, &given->entries[i]);
   }

   struct acceptor *acceptor = NEW(report, struct acceptor);
   *acceptor = (struct acceptor){report, trace_create(acceptor), index_create(acceptor), NULL, 0};
   for (const struct verdict *verdict = report->verdicts;
        verdict < report->verdicts + report->verdict_count; verdict++) {
      uint32_t first = acceptor->count;
      add_groups(acceptor, verdict, false);
      add_groups(acceptor, verdict, true);
      for (uint32_t i = first; i < acceptor->count; i++) {
         struct accepted_entry *entry = &acceptor->entries[i];
         entry->suppression.comment = FORMAT(
            acceptor, "accepted with %s, %s",
            words_count(acceptor, MAX(entry->counts[0], entry->counts[1]), verdict->rule.noun),
            words_size(acceptor, MAX(entry->bytes[0], entry->bytes[1])));
         put_entry(entries, &entry->suppression);
      }
   }
   talloc_free(acceptor);
   return document;
}
