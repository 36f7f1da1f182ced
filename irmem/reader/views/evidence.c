/* What a finding consists of: its groups, summed by name and by where they were allocated. */
#include <string.h>

#include "reader/model/index.h"
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/verdict/origin.h"
#include "reader/views/views.h"

#define TOP_NAMES 5
#define TOP_SITES 4
#define SITE_DEPTH 3        /* stacks that agree in this many calls are one site */
#define SITES_WITH_STACK 50 /* more would swamp the JSON */
#define ORIGIN_CALLS 2      /* stacks that agree in this many calls are one origin */
#define MOST_ORIGIN_CALLS 4
#define NAMED_ORIGINS 3
#define LEAST_ORIGIN_PERCENT 25 /* of a finding, for any origin but the largest */
#define NAMED_COPIERS 4
#define LONGEST_COPIER 48

enum part_key {
   BY_NAME, /* a variable's, or else the type's */
   BY_SITE,
   BY_ORIGIN, /* a site in a few words, with nameless frames folded */
   BY_FUNCTION,
};

struct evidence_part {
   const char *label;
   uint64_t count, bytes, resident_bytes;
   const struct finding_group *example; /* the largest */
   const struct compile *compile;       /* of the last group, if it has one */
   uint64_t compile_bytes;
};

static const char *
group_label(struct call_trace *trace, const struct report *report, const struct verdict *verdict,
            const struct finding_group *group, enum part_key key)
{
   const struct profile *profile = report->profile;
   if (key == BY_NAME)
      return group->name ? group->name : profile->types[group->type].name;
   verdict_read_stack(trace, report, verdict, group);
   if (key == BY_ORIGIN)
      return origin_phrase(trace, report->blame, trace, ORIGIN_CALLS, false);
   if (key == BY_FUNCTION)
      return trace->count ? step_function(&trace->steps[trace->first]) : "";

   const char *label = NULL;
   for (uint32_t i = trace->first; i < MIN(trace->count, trace->first + SITE_DEPTH); i++) {
      const char *name = name_shorten(trace, step_label(trace, profile, &trace->steps[i]));
      const char *location = label ? NULL : step_location(trace, profile, &trace->steps[i]);
      label = words_join(trace, label, " <- ",
                         location ? FORMAT(trace, "%s (%s)", name, location) : name);
   }
   return label ? label : "no stack";
}

static int
order_parts(const void *left, const void *right)
{
   const struct evidence_part *a = left, *b = right;
   int order = DESCENDING(a->bytes, b->bytes);
   return order ? order : strcmp(a->label, b->label);
}

/* Largest first. Ends with a part that has no label. */
static struct evidence_part *
sum_groups(struct document *document, const struct verdict *verdict, enum part_key key)
{
   const struct finding *finding = verdict_shown(verdict);
   struct evidence_part *parts =
      NEW_ARRAY(document, struct evidence_part, finding->group_count + 1);
   struct index *by_label = index_create(parts);
   struct call_trace *trace = trace_create(parts);
   uint32_t count = 0;
   for (uint32_t i = 0; i < finding->group_count; i++) {
      const struct finding_group *group = &finding->groups[i];
      const char *label = group_label(trace, document->report, verdict, group, key);
      uint32_t *ordinal = index_at_text(by_label, label, 0);
      if (!*ordinal) {
         parts[count++] = (struct evidence_part){.label = label, .example = group};
         *ordinal = count;
      }
      struct evidence_part *part = &parts[*ordinal - 1];
      part->count += group->count;
      /* Compiles peak at different times, so only the groups of one add up. */
      part->compile_bytes =
         group->bytes + (group->compile == part->compile ? part->compile_bytes : 0);
      part->compile = group->compile;
      part->bytes = MAX(part->bytes, part->compile_bytes);
      part->resident_bytes += group->resident_bytes;
      if (group->bytes > part->example->bytes)
         part->example = group;
   }
   SORT(parts, count, order_parts);
   return parts;
}

static json_t *
append_part(json_t *records, const char *key, const struct evidence_part *part,
            const struct report *report, const struct verdict *verdict)
{
   json_t *record = append_object(records);
   put_text(record, key, part->label);
   put_nonzero(record, "count", part->count);
   put_number(record, "bytes", part->bytes);
   if (verdict_has_resident(report, verdict))
      put_number(record, "resident_bytes", part->resident_bytes);

   json_t *path = part->example->path_length ? put_array(record, "path") : NULL;
   for (uint32_t i = 0; i < part->example->path_length; i++)
      json_array_append_new(path, json_string(part->example->path[i]));
   return record;
}

/* The site's row names the first call, and has the callers as its children. */
struct listed_frame
append_frame(const void *context, json_t *stack, const struct profile *profile,
             const struct step *step)
{
   const char *function = step_label(context, profile, step);
   const char *location = step_location(context, profile, step);
   json_t *record = append_object(stack);

   put_text(record, "function", function);
   put_text(record, "location", location);
   put_flag(record, "inlined", step_is_inlined(step));
   return (struct listed_frame){record, function,
                                step->place && *step->place->file ? location : NULL};
}

static void
put_stack(json_t *record, struct table *table, struct table_row *site,
          const struct profile *profile, const struct call_trace *trace)
{
   json_t *stack = put_array(record, "stack");
   site->children.terminal_limit = SITE_DEPTH - 1;
   for (uint32_t i = trace->first; i < trace->count; i++) {
      const struct listed_frame frame = append_frame(table, stack, profile, &trace->steps[i]);
      struct table_row *row = i == trace->first ? site : table_add_row(table, site, NULL);
      row->label = name_shorten(table, frame.function);
      row->location = frame.source;
      row->style = row == site ? STYLE_PLAIN : STYLE_FAINT;
   }
}

static const char *
path_phrase(const void *context, const struct verdict *verdict, const struct finding_group *group)
{
   const char *phrase = NULL;
   for (uint32_t i = 0; i < group->path_length; i++)
      phrase = words_join(context, phrase, verdict_has_prose_paths(verdict) ? ": " : " <- ",
                          group->path[i]);
   return phrase;
}

/* The pass, the library and the application's frame, each where the stack has one. */
static void
put_origin(json_t *record, const struct report *report, const struct call_trace *trace)
{
   uint32_t module = 0;
   if (blame_stack(report->blame, trace, &module) == PARTY_LIBRARY)
      put_text(record, "library", path_base(report->profile->modules[module].path));
   put_text(record, "pass", trace_pass(trace, LEVEL_PASS));
   const struct step *caller = blame_application_frame(report->blame, trace);
   if (caller) {
      json_t *frame = put_object(record, "application_frame");
      put_text(frame, "function", step_function(caller));
      put_text(frame, "location", step_location(trace, report->profile, caller));
   }
}

struct table *
put_evidence(struct document *document, json_t *record, const struct verdict *verdict)
{
   static const struct column columns[] = {
      {.type = COLUMN_COUNT, "count", "count"},
      {.type = COLUMN_BYTES, "bytes", "heap"},
      {.type = COLUMN_BYTES, "resident_bytes", "resident"},
      {.type = COLUMN_NAME, "site"},
      {0},
   };
   const struct report *report = document->report;
   struct table *table = document_table(document, NULL, NULL, columns);
   json_t *names = put_array(record, "by_name"), *sites = put_array(record, "by_site");
   if (!verdict_shown(verdict)->group_count)
      return table;

   table->no_sums = verdict->rule.saves == SAVES_PEAK;
   table->rows.terminal_limit = TOP_NAMES;
   for (const struct evidence_part *part = sum_groups(document, verdict, BY_NAME); part->label;
        part++) {
      struct table_row *row =
         table_add_row(table, NULL, append_part(names, "name", part, report, verdict));
      row->label =
         part->example->path_length < 2 ? part->label : path_phrase(table, verdict, part->example);
   }

   struct table_row *heading = table_add_row(table, NULL, NULL);
   heading->label = verdict->rule.blame == BLAME_COPIES     ? "copied by"
                    : verdict->gain == GAIN_RESIDENT        ? "below blocks from"
                    : verdict->rule.blame == BLAME_API_CALL ? "made by"
                    : verdict->rule.blame == BLAME_SLAB && verdict->snapshot->shared_stacks
                       ? "they, or their slabs or buffers, were allocated by"
                       : "allocated by";
   heading->style = STYLE_BOLD;
   heading->pinned = true;
   heading->children.terminal_limit = TOP_SITES;
   struct call_trace *trace = trace_create(table);
   for (const struct evidence_part *part = sum_groups(document, verdict, BY_SITE); part->label;
        part++) {
      json_t *site = append_part(sites, "site", part, report, verdict);
      struct table_row *row = table_add_row(table, heading, site);
      if (row->position < SITES_WITH_STACK) {
         verdict_read_stack(trace, report, verdict, part->example);
         put_stack(site, table, row, report->profile, trace);
         put_origin(site, report, trace);
      }
   }
   return table;
}

const char *
copiers_sentence(struct document *document, const struct verdict *verdict)
{
   if (verdict->rule.blame != BLAME_COPIES)
      return NULL;
   const struct evidence_part *part = sum_groups(document, verdict, BY_FUNCTION);
   const char *list = NULL;
   for (unsigned i = 0; part->label && i < NAMED_COPIERS; i++, part++) {
      const char *name = name_shorten(document, part->label);
      if (!*name || strlen(name) > LONGEST_COPIER)
         return NULL;
      list = words_join(document, list, ", ", name);
   }
   return list ? FORMAT(document, "Copied by %s%s.", list, part->label ? " and others" : "") : NULL;
}

/* Where only its stack explains a finding, an origin has more calls, as far as its groups agree. */
static unsigned
count_common_calls(struct call_trace *trace, const struct report *report,
                   const struct verdict *verdict, const struct evidence_part *part)
{
   const struct finding *finding = verdict_shown(verdict);
   unsigned calls = rule_is_of_run(&verdict->rule) || verdict->rule.scope == SCOPE_EXIT
                       ? MOST_ORIGIN_CALLS
                       : ORIGIN_CALLS;
   const char *phrases[MOST_ORIGIN_CALLS + 1];
   verdict_read_stack(trace, report, verdict, part->example);
   for (unsigned i = ORIGIN_CALLS; i <= calls; i++)
      phrases[i] = origin_phrase(trace, report->blame, trace, i, false);

   for (uint32_t i = 0; calls > ORIGIN_CALLS && i < finding->group_count; i++) {
      if (strcmp(group_label(trace, report, verdict, &finding->groups[i], BY_ORIGIN),
                 part->label) != 0)
         continue;
      while (calls > ORIGIN_CALLS &&
             strcmp(origin_phrase(trace, report->blame, trace, calls, false), phrases[calls]) != 0)
         calls--;
   }
   return calls;
}

static bool
is_abandoned_at_peak(const struct evidence_part *part)
{
   return part->example->compile && part->example->bytes <= part->example->compile->abandoned_bytes;
}

/* What a compile has abandoned is measured against that compile, so that each kind has its say. */
static bool
is_worth_naming(const struct finding *finding, const struct evidence_part *part)
{
   const uint64_t whole = is_abandoned_at_peak(part)
                             ? MAX(part->example->compile->abandoned_bytes / 2, finding->bytes / 4)
                             : finding->bytes;
   return part->bytes * 100 >= whole * LEAST_ORIGIN_PERCENT;
}

const char *
list_origins(struct document *document, const struct verdict *verdict,
             const struct finding *finding, unsigned most)
{
   struct verdict alone = *verdict;
   alone.live = alone.run = *finding;
   const struct evidence_part *parts = sum_groups(document, &alone, BY_FUNCTION);
   const bool has_names = parts->label && *parts->label;
   parts = has_names ? parts : sum_groups(document, &alone, BY_ORIGIN);
   struct call_trace *trace = trace_create(document);
   const char *list = NULL;
   for (const struct evidence_part *part = parts; part->label && most; part++) {
      if (part > parts && (!*part->label || !is_worth_naming(finding, part)))
         continue;
      verdict_read_stack(trace, document->report, verdict, part->example);
      const char *name = has_names ? step_word(document, &trace->steps[trace->first]) : part->label;
      const char *pass = has_names ? trace_pass(trace, LEVEL_PASS) : NULL;
      list = words_join(document, list, "; ",
                        FORMAT(document, "%s from %s", words_size(document, part->bytes), name));
      if (pass && strncmp(name, pass, strlen(pass)) != 0)
         list = FORMAT(document, "%s, as in %s", list, pass);
      most--;
   }
   return list;
}

void
add_origin_notes(struct document *document, struct notes *notes, const struct verdict *verdict)
{
   const struct finding *finding = verdict_shown(verdict);
   const struct evidence_part *parts = sum_groups(document, verdict, BY_ORIGIN);
   struct call_trace *trace = trace_create(document);
   const char *verb = verdict->rule.blame == BLAME_API_CALL ? "made by"
                      : verdict->rule.blame == BLAME_COPIES ? "copied by"
                                                            : "from";
   unsigned named = 0;
   for (const struct evidence_part *part = parts; part->label && named < NAMED_ORIGINS; part++) {
      if (part > parts && (!is_worth_naming(finding, part) || is_abandoned_at_peak(part)))
         continue;
      named++;
      if (verdict->gain == GAIN_RESIDENT && !part->example->stack)
         continue;
      if (verdict_has_prose_paths(verdict))
         notes_add(document, notes, STYLE_FAINT, path_phrase(document, verdict, part->example));
      unsigned calls = count_common_calls(trace, document->report, verdict, part);
      verdict_read_stack(trace, document->report, verdict, part->example);
      const char *phrase = origin_phrase(document, document->report->blame, trace, calls, true);
      if (part->example->compile && !part->example->compile->row_count)
         continue; /* its stack is only that of the last allocation */
      const char *amount =
         part->example->blamed_bytes             ? words_size(document, part->example->blamed_bytes)
         : verdict->rule.blame == BLAME_API_CALL ? words_number(document, part->count)
         : parts[1].label || verdict->rule.saves == SAVES_PEAK ? words_size(document, part->bytes)
                                                               : "all";
      notes_add(document, notes, STYLE_FAINT, FORMAT(document, "%s %s %s", amount, verb, phrase));
   }
}

void
view_evidence(struct document *document)
{
   const struct report *report = document->report;
   if (document->is_brief && !report->options->with_evidence &&
       report->profile->format == PROFILE_IRMEM)
      return;
   for (uint32_t i = 0; i < document->evidence_count; i++)
      document_add(document, BLOCK_TABLE, STYLE_PLAIN, NULL)->table = document->evidence[i];
}
