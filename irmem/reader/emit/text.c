/* The formats for a terminal: the text report, the rows for a commit message, and a bare tree. */
#include "reader/emit/text.h"

#include "reader/emit/formats.h"
#include "reader/model/memory.h"
#include "reader/views/document.h"

#define NARROWEST_TERMINAL 60
#define COMMIT_WIDTH 72

static void
write_block(struct terminal *terminal, const struct report *report,
            const struct document_block *block)
{
   switch (block->kind) {
   case BLOCK_HEADING:
   case BLOCK_REMARK:
      fputc('\n', terminal->file);
      /* fallthrough */
   case BLOCK_PARAGRAPH:
      terminal_wrap(terminal, block->style, 0, 0, block->text);
      break;
   case BLOCK_ITEM:
      terminal_wrap(terminal, block->style, 0, 2, FORMAT(terminal, "- %s", block->text));
      break;
   case BLOCK_TITLE:
   case BLOCK_LINE:
      terminal_put(terminal, block->style,
                   block->kind == BLOCK_TITLE ? text_fit(terminal, block->text, terminal->width)
                                              : block->text);
      fputc('\n', terminal->file);
      break;
   case BLOCK_TABLE:
      text_write_table(terminal, block->table);
      break;
   case BLOCK_TREE:
      text_write_tree(terminal, report);
      break;
   case BLOCK_CHART:
      text_write_chart(terminal, report);
      break;
   }
}

void
text_write_document(const struct document *document, struct terminal settings)
{
   struct terminal *terminal = NEW(document, struct terminal);
   *terminal = settings;
   terminal->width = MAX(terminal->width, NARROWEST_TERMINAL);
   for (uint32_t i = 0; i < document->block_count; i++) {
      if (i && document->blocks[i].kind == BLOCK_TREE)
         fputc('\n', terminal->file);
      write_block(terminal, document->report, &document->blocks[i]);
   }
   talloc_free(terminal);
}

static void
write_topics(const struct report *report, unsigned topics, struct terminal settings)
{
   struct document *document = document_build(report, topics);
   if (topics & TOPIC_OVERVIEW && document->is_brief && !report->options->with_evidence &&
       !report->options->threshold_given)
      text_fit_screens(document, settings);
   text_write_document(document, settings);
   talloc_free(document);
}

static unsigned
choose_topic(const struct report *report)
{
   const struct report_options *options = report->options;
   const struct profile *profile = report->profile;
   if (report->snapshot->metric != METRIC_LIVE)
      return report->base && !options->key_count ? TOPIC_CHANGES : TOPIC_TREE;
   if (report->snapshot->compile && !options->key_count && !report->base)
      return TOPIC_TYPES | TOPIC_PASSES | TOPIC_TREE;
   if (!profile->snapshot_count)
      return TOPIC_RUN;
   if (!options->key_count)
      return report->base ? TOPIC_CHANGES : report->focus ? TOPIC_FOCUS : TOPIC_OVERVIEW;

   /* On its own, each of these keys has a table that says more than a tree of one level would. */
   enum report_key key = options->key_count == 1 && !report->base ? options->keys[0] : KEY_COUNT;
   if (key == KEY_TYPE)
      return TOPIC_TYPES;
   if (key == KEY_COMPILE && !report->focus)
      return TOPIC_COMPILES;
   if (key == KEY_HOLDER && profile->holder_count > 1)
      return TOPIC_HOLDERS;
   if (key == KEY_THREAD)
      return TOPIC_THREADS;
   if (key == KEY_SHADER && !report->focus && profile->unit_count > 1)
      return TOPIC_UNITS;
   if (key == KEY_REGION && (profile->region_count > 1 || profile->counter_count))
      return TOPIC_REGIONS;
   return key == KEY_PASS ? TOPIC_PASSES : TOPIC_TREE;
}

void
text_write_topics(const struct report *report, unsigned topics, FILE *file)
{
   write_topics(report, topics,
                (struct terminal){file, report->options->width, report->options->colour});
}

static void
write_text(const struct report *report, FILE *file)
{
   text_write_topics(report, TOPIC_RUN | choose_topic(report), file);
}

const struct format text_format = {
   .name = "text",
   .summary = "the report for a terminal",
   .write = write_text,
   .signature =
      "^(Before: |([^\n]+\n)+(Snapshot [0-9]+ \\(|One snapshot of|Metric |The run ended before|"
      "The heap at the |Over the whole run: |Compile [0-9]+ at|Compiles, each))",
};

static void
write_tree(const struct report *report, FILE *file)
{
   text_write_topics(report, TOPIC_TREE, file);
}

const struct format tree_format = {
   .name = "tree",
   .summary = "the tree of --by as text, and nothing else",
   .write = write_tree,
   .signature = "^(By|Changes by) (type|site|owner|holder|shader|pass|region|thread|compile)",
   .is_export = true,
};

static void
write_commit(const struct report *report, FILE *file)
{
   write_topics(report, TOPIC_COMMIT, (struct terminal){file, COMMIT_WIDTH, false});
}

static const char *
refuse_commit(bool is_diff)
{
   return is_diff ? NULL : "--format commit needs --diff BASE, the profile from before the change";
}

const struct format commit_format = {
   .name = "commit",
   .summary = "a --diff as rows for a commit message",
   .write = write_commit,
   .signature = "^([^\n]+\n\n?){0,20}(( +[a-z-]+\\(B\\))+\nBefore:|total peak bytes in shared )",
   .refusal = refuse_commit,
};
