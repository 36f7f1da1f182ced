/* What a finding consists of: its groups, summed by name and by where they were allocated. */
#include <string.h>

#include "model/index.h"
#include "report/names.h"
#include "report/views/views.h"
#include "report/words.h"

#define TOP_NAMES 5
#define TOP_SITES 4
#define SITE_DEPTH 3        /* stacks that agree in this many calls are one site */
#define SITES_WITH_STACK 50 /* more would swamp the JSON */
#define COPIER_DEPTH 16 /* how far from the allocation a function that copies IR is looked for */
#define NAMED_COPIERS 4
#define LONGEST_COPIER 48

enum part_key {
   BY_NAME, /* a variable's, or else the type's */
   BY_SITE,
   BY_FUNCTION,
};

struct part {
   const char *label;
   uint64_t count, bytes, resident_bytes;
   const struct finding_group *example; /* the largest */
};

/* Reads a group's stack with trace->first at the call that is to blame. */
static void
read_stack(struct trace *trace, const struct profile *profile, const struct verdict *verdict,
           const struct finding_group *group)
{
   trace_read(trace, profile, group->stack);
   uint32_t end = verdict->rule.blames_copier ? trace->first + COPIER_DEPTH : 0;
   for (uint32_t i = trace->first; i + 1 < trace->count && i < end; i++) {
      const char *function = step_function(&trace->steps[i]);
      if (strstr(function, "nir_") &&
          (strstr(function, "_clone") || strstr(function, "_deserialize")))
         trace->first = i + 1;
   }
}

static const char *
group_label(struct trace *trace, const struct profile *profile, const struct verdict *verdict,
            const struct finding_group *group, enum part_key key)
{
   if (key == BY_NAME)
      return group->name ? group->name : profile->types[group->type].name;
   read_stack(trace, profile, verdict, group);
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
   const struct part *a = left, *b = right;
   int order = DESCENDING(a->bytes, b->bytes);
   return order ? order : strcmp(a->label, b->label);
}

/* Largest first. Ends with a part that has no label. */
static struct part *
sum_groups(struct document *document, const struct verdict *verdict, enum part_key key)
{
   const struct finding *finding = verdict_shown(verdict);
   struct part *parts = NEW_ARRAY(document, struct part, finding->group_count + 1);
   struct index *by_label = index_create(parts);
   struct trace *trace = trace_create(parts);
   uint32_t count = 0;
   for (uint32_t i = 0; i < finding->group_count; i++) {
      const struct finding_group *group = &finding->groups[i];
      const char *label = group_label(trace, document->report->profile, verdict, group, key);
      uint32_t *ordinal = index_at_text(by_label, label, 0);
      if (!*ordinal) {
         parts[count++] = (struct part){.label = label, .example = group};
         *ordinal = count;
      }
      struct part *part = &parts[*ordinal - 1];
      part->count += group->count;
      part->bytes += group->bytes;
      part->resident_bytes += group->resident_bytes;
      if (group->bytes > part->example->bytes)
         part->example = group;
   }
   SORT(parts, count, order_parts);
   return parts;
}

static json_t *
append_part(json_t *records, const char *key, const struct part *part, const struct report *report)
{
   json_t *record = append_object(records);
   put_text(record, key, part->label);
   put_nonzero(record, "count", part->count);
   put_number(record, "bytes", part->bytes);
   if (report->census->has_resident)
      put_number(record, "resident_bytes", part->resident_bytes);

   json_t *path = part->example->path_length ? put_array(record, "path") : NULL;
   for (uint32_t i = 0; i < part->example->path_length; i++)
      json_array_append_new(path, json_string(part->example->path[i]));
   return record;
}

/* The site's row names the first call, and has the callers as its children. */
static void
put_stack(json_t *record, struct table *table, struct table_row *site,
          const struct profile *profile, const struct trace *trace)
{
   json_t *stack = put_array(record, "stack");
   site->children.terminal_limit = SITE_DEPTH - 1;
   for (uint32_t i = trace->first; i < trace->count; i++) {
      const struct step *step = &trace->steps[i];
      const char *function = step_label(table, profile, step);
      const char *location = step_location(table, profile, step);
      json_t *frame = append_object(stack);
      put_text(frame, "function", function);
      put_text(frame, "location", location);
      put_flag(frame, "inlined", step_is_inlined(step));

      struct table_row *row = i == trace->first ? site : table_add_row(table, site, NULL);
      row->label = name_shorten(table, function);
      row->location = step->place && *step->place->file ? location : NULL;
      row->style = row == site ? STYLE_PLAIN : STYLE_FAINT;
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

   table->rows.terminal_limit = TOP_NAMES;
   for (const struct part *part = sum_groups(document, verdict, BY_NAME); part->label; part++) {
      struct table_row *row = table_add_row(table, NULL, append_part(names, "name", part, report));
      for (uint32_t i = 0; i < part->example->path_length; i++)
         row->label = words_join(table, row->label, " <- ", part->example->path[i]);
      if (part->example->path_length < 2)
         row->label = part->label;
   }

   struct table_row *heading = table_add_row(table, NULL, NULL);
   heading->label = verdict->rule.counts_copies ? "copied by"
                    : verdict->rule.finds_carved && verdict->snapshot->shared_stacks
                       ? "they, or their slabs or buffers, were allocated by"
                       : "allocated by";
   heading->style = STYLE_BOLD;
   heading->pinned = true;
   heading->children.terminal_limit = TOP_SITES;
   struct trace *trace = trace_create(table);
   for (const struct part *part = sum_groups(document, verdict, BY_SITE); part->label; part++) {
      json_t *site = append_part(sites, "site", part, report);
      struct table_row *row = table_add_row(table, heading, site);
      if (row->position < SITES_WITH_STACK) {
         read_stack(trace, report->profile, verdict, part->example);
         put_stack(site, table, row, report->profile, trace);
      }
   }
   return table;
}

const char *
copiers_sentence(struct document *document, const struct verdict *verdict)
{
   if (!verdict->rule.counts_copies)
      return NULL;
   const struct part *part = sum_groups(document, verdict, BY_FUNCTION);
   const char *list = NULL;
   for (unsigned i = 0; part->label && i < NAMED_COPIERS; i++, part++) {
      const char *name = name_shorten(document, part->label);
      if (!*name || strlen(name) > LONGEST_COPIER)
         return NULL;
      list = words_join(document, list, ", ", name);
   }
   return list ? FORMAT(document, "Copied by %s%s.", list, part->label ? " and others" : "") : NULL;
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
