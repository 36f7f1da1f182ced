#include "reader/views/document.h"

#include "reader/views/views.h"

static void
view_tree(struct document *document)
{
   document_add(document, BLOCK_TREE, STYLE_PLAIN, NULL);
}

/* In the order of the text report. */
static const struct {
   void (*build)(struct document *document);
   enum section section;
   unsigned topics;
} views[] = {
   {view_failed_allocations, SECTION_HEAD, TOPIC_RUN},
   {view_summary, SECTION_HEAD, TOPIC_RUN},
   {view_comparison, SECTION_HEAD, TOPIC_RUN},
   {view_shared_compiles, SECTION_HEAD, TOPIC_CHANGES},
   {view_affected_compiles, SECTION_TOTALS, TOPIC_CHANGES},
   {view_run_changes, SECTION_HEAD, TOPIC_RUN},
   {view_commit, SECTION_NONE, TOPIC_COMMIT},
   {view_changes, SECTION_TOTALS, TOPIC_CHANGES},
   {view_peak, SECTION_TOTALS, TOPIC_OVERVIEW},
   {view_findings, SECTION_FINDINGS, TOPIC_OVERVIEW},
   {view_holders, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_FOCUS | TOPIC_HOLDERS},
   {view_types, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_FOCUS | TOPIC_TYPES},
   {view_compiles, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_COMPILES},
   {view_owners, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_FOCUS},
   {view_units, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_UNITS},
   {view_passes, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_PASSES},
   {view_regions, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_PASSES | TOPIC_REGIONS},
   {view_counters, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_REGIONS},
   {view_functions, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_FOCUS | TOPIC_FUNCTIONS},
   {view_threads, SECTION_TOTALS, TOPIC_OVERVIEW | TOPIC_THREADS},
   {view_process, SECTION_TOTALS, TOPIC_OVERVIEW},
   {view_evidence, SECTION_NONE, TOPIC_OVERVIEW},
   {view_timeline, SECTION_NONE, TOPIC_OVERVIEW},
   {view_tree, SECTION_NONE, TOPIC_FOCUS | TOPIC_TREE},
   {view_suppressions, SECTION_TOTALS, TOPIC_RUN},
   {view_unchecked, SECTION_UNCHECKED, TOPIC_RUN},
   {view_hint, SECTION_NONE, TOPIC_OVERVIEW},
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

struct block *
document_add(struct document *document, enum block_kind kind, enum style style, const char *text)
{
   struct block *block = APPEND(document, document->blocks, document->block_count);
   *block = (struct block){kind, document->section, style, text, NULL};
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
