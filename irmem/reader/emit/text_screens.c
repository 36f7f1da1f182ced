/* Cuts the default report down to two screens. What is cut stays a flag away. */
#include "reader/emit/text.h"

#include <stdlib.h>

#define MOST_LINES 80
#define USUAL_ROWS 6
#define FEWEST_ROWS 3
#define LEADING_FINDINGS 3

struct screens {
   struct document *document;
   struct terminal terminal;
   bool has_fitted;
};

static bool
fits(struct screens *screens)
{
   struct terminal trial = screens->terminal;
   char *text;
   size_t size, lines = 0;

   if (screens->has_fitted)
      return true;
   trial.file = memory_check(open_memstream(&text, &size));
   text_write_document(screens->document, trial);
   fclose(trial.file);
   for (size_t i = 0; i < size; i++)
      lines += text[i] == '\n';
   free(text);
   return screens->has_fitted = lines <= MOST_LINES;
}

static void
drop_blocks(struct screens *screens, enum priority first, enum priority last)
{
   struct document *document = screens->document;
   for (enum priority priority = first; priority >= last && !fits(screens); priority--) {
      uint32_t kept = 0;
      for (uint32_t i = 0; i < document->block_count; i++) {
         if (document->blocks[i].priority != priority)
            document->blocks[kept++] = document->blocks[i];
      }
      document->block_count = kept;
   }
}

static void
limit_rows(struct table_rows *rows, uint32_t limit)
{
   if (!rows->terminal_limit || rows->terminal_limit > limit)
      rows->terminal_limit = limit;
   for (uint32_t i = 0; i < rows->count; i++)
      limit_rows(&rows->items[i]->children, MAX(limit / 2, 1));
}

static void
shorten_tables(struct screens *screens, uint32_t limit)
{
   const struct document *document = screens->document;
   for (uint32_t i = document->block_count; i-- > 0;) {
      const struct document_block *block = &document->blocks[i];
      if (block->table && block->section != SECTION_FINDINGS && !block->table->keeps_rows &&
          !fits(screens))
         limit_rows(&block->table->rows, limit);
   }
}

/* From the last finding upwards, each but the first `whole` keeps only its first notes, of which
 * the very first is its advice. */
static void
shorten_findings(struct screens *screens, uint32_t whole, uint32_t notes)
{
   const struct document *document = screens->document;
   uint32_t left = document->evidence_count;
   for (uint32_t i = document->block_count; i-- > 0;) {
      const struct document_block *block = &document->blocks[i];
      if (!block->table || block->section != SECTION_FINDINGS)
         continue;
      for (uint32_t row = block->table->rows.count; row-- > 0 && left > whole; left--) {
         struct table_row *own = block->table->rows.items[row];
         if (!fits(screens))
            own->notes.count = MIN(own->notes.count, MAX(notes, own->kept_notes));
      }
   }
}

void
text_fit_screens(struct document *document, struct terminal terminal)
{
   struct screens screens = {document, terminal, false};

   drop_blocks(&screens, PRIORITY_LOWEST, PRIORITY_FUNCTIONS);
   shorten_tables(&screens, USUAL_ROWS);
   shorten_findings(&screens, LEADING_FINDINGS, 1);
   shorten_tables(&screens, FEWEST_ROWS);
   drop_blocks(&screens, PRIORITY_COMPILES, PRIORITY_COMPILES);
   shorten_findings(&screens, LEADING_FINDINGS, 0);
   shorten_findings(&screens, 1, 1);
   shorten_findings(&screens, 1, 0);
   drop_blocks(&screens, PRIORITY_TYPES, PRIORITY_TYPES);
}
