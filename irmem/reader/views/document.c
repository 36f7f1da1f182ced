#include "reader/views/document.h"

#include "reader/views/views.h"

static void
view_tree(struct document *document)
{
   document_add(document, BLOCK_TREE, STYLE_PLAIN, NULL);
}

/* Ends a part of the default report. */
static void
say_more(struct document *document, const char *flags)
{
   if (document->is_brief && document->report->profile->format == PROFILE_IRMEM)
      document_say(document, STYLE_FAINT, "More: %s", flags);
}

static void
end_where(struct document *document)
{
   say_more(document, "--by type, --by compile, --by pass, --by site, --snapshot peak");
}

static void
end_who(struct document *document)
{
   if (document->report->profile->holder_count > 1 || document->report->profile->unit_count > 1)
      say_more(document, "--by holder, --by shader, --by owner");
}

static void
end_what(struct document *document)
{
   if (document->evidence_count)
      say_more(document, "--all has each finding's advice, objects and stacks");
}

static void
end_report(struct document *document)
{
   if (document->is_brief)
      document_add(document, BLOCK_REMARK, STYLE_FAINT, "--all shows everything.");
}

/* In the order of the text report. The default one answers four questions in turn: how much and
 * where, who holds it, what to change, and what could not be checked. */
static const struct {
   void (*build)(struct document *document);
   enum section section;
   unsigned topics;
   enum priority priority;
} views[] = {
   {view_failed_allocations, SECTION_HEAD, TOPIC_RUN, PRIORITY_ALWAYS},
   {view_summary, SECTION_HEAD, TOPIC_RUN, PRIORITY_ALWAYS},
   {view_comparison, SECTION_HEAD, TOPIC_RUN, PRIORITY_ALWAYS},
   {view_shared_compiles, SECTION_HEAD, TOPIC_CHANGES, PRIORITY_ALWAYS},
   {view_affected_compiles, SECTION_TOTALS, TOPIC_CHANGES, PRIORITY_ALWAYS},
   {view_run_changes, SECTION_HEAD, TOPIC_RUN, PRIORITY_ALWAYS},
   {view_commit, SECTION_NONE, TOPIC_COMMIT, PRIORITY_ALWAYS},
   {view_changes, SECTION_TOTALS, TOPIC_CHANGES, PRIORITY_ALWAYS},
   {view_process, SECTION_TOTALS, TOPIC_OVERVIEW, PRIORITY_ALWAYS},
   {view_peak, SECTION_TOTALS, TOPIC_OVERVIEW, PRIORITY_ALWAYS},
   {view_types, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_FOCUS | TOPIC_TYPES, PRIORITY_TYPES},
   {view_compiles, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_COMPILES, PRIORITY_COMPILES},
   {view_passes, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_PASSES, PRIORITY_PASSES},
   {view_regions, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_PASSES | TOPIC_REGIONS, PRIORITY_PASSES},
   {view_counters, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_REGIONS, PRIORITY_DETAILS},
   {view_functions, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_FOCUS | TOPIC_FUNCTIONS,
    PRIORITY_FUNCTIONS},
   {view_threads, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_THREADS, PRIORITY_DETAILS},
   {view_timeline, SECTION_NONE, TOPIC_OVERVIEW, PRIORITY_LOWEST},
   {end_where, SECTION_NONE, TOPIC_OVERVIEW, PRIORITY_ALWAYS},
   {view_holders, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_FOCUS | TOPIC_HOLDERS, PRIORITY_ALWAYS},
   {view_owners, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_FOCUS, PRIORITY_DETAILS},
   {view_units, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_UNITS, PRIORITY_DETAILS},
   {end_who, SECTION_NONE, TOPIC_OVERVIEW, PRIORITY_ALWAYS},
   {view_findings, SECTION_FINDINGS, TOPIC_OVERVIEW, PRIORITY_ALWAYS},
   {view_evidence, SECTION_NONE, TOPIC_OVERVIEW, PRIORITY_DETAILS},
   {end_what, SECTION_NONE, TOPIC_OVERVIEW, PRIORITY_ALWAYS},
   {view_tree, SECTION_NONE, TOPIC_FOCUS | TOPIC_TREE, PRIORITY_ALWAYS},
   {view_suppressions, SECTION_TOTALS, TOPIC_RUN, PRIORITY_ALWAYS},
   {view_unchecked, SECTION_UNCHECKED, TOPIC_RUN, PRIORITY_ALWAYS},
   {end_report, SECTION_NONE, TOPIC_OVERVIEW, PRIORITY_ALWAYS},
};

struct document *
document_build(const struct report *report, unsigned topics)
{
   struct document *document = NEW(report, struct document);
   document->report = report;
   document->topics = topics;
   document->is_text = topics != TOPICS_WHOLE;
   document->is_brief = document->is_text && !report->options->whole;
   document->json = memory_own_json(document, json_object());
   for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
      document->section = views[i].section;
      document->priority = views[i].priority;
      if (views[i].topics & topics)
         views[i].build(document);
   }
   return document;
}

uint32_t
document_limit(const struct document *document, uint32_t brief)
{
   return document->is_brief ? brief : 0;
}

struct document_block *
document_add(struct document *document, enum block_kind kind, enum style style, const char *text)
{
   struct document_block *block = APPEND(document, document->blocks, document->block_count);
   *block = (struct document_block){kind, document->section, style, text, NULL, document->priority};
   return block;
}

struct table *
document_table(struct document *document, const char *title, const char *heading,
               const struct column *columns)
{
   struct table *table = NEW(document, struct table);
   bool is_one_side = title && document->report->base && columns != pair_columns;
   table->title = is_one_side ? FORMAT(table, "%s, after", title) : title;
   table->heading = heading;
   table->whole = document->report->bytes;
   table->plain_numbers = document->report->snapshot->counts_blocks;
   table_add_columns(table, columns);
   if (title)
      document_add(document, BLOCK_TABLE, STYLE_PLAIN, NULL)->table = table;
   return table;
}
