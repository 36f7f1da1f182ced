/* A tree of --by. Only a fork indents, so a long chain of callers stays within the page. */
#include <inttypes.h>
#include <string.h>

#include "model/memory.h"
#include "report/names.h"
#include "report/text/sections.h"
#include "report/words.h"

/* The figures to the left of every label. */
#define FIGURES_WIDTH 18
#define NARROWEST_LABEL 40

/* Unless a threshold is given, callers that never fork again are shown only this far. */
#define LONGEST_TAIL 4

static const char *
label_of(const void *context, const struct report *report, const struct tree_node *parent,
         const struct tree_node *node, unsigned width)
{
   if (node->key != KEY_SITE || node->remainder)
      return text_fit(context,
                      node->inferred ? FORMAT(context, "%s (inferred)", node->label) : node->label,
                      width);

   const char *name = name_shorten(context, node->label), *location = node->location;
   if (report->base)
      return text_fit(context, name, width);

   /* A module is worth naming only where the stack enters it. */
   if (location && !*node->place->file && parent->location && !strcmp(location, parent->location))
      location = NULL;
   const char *mark = node->has_twin  ? FORMAT(context, " [0x%" PRIx64 "]", node->address)
                      : node->inlined ? " [inlined]"
                                      : "";
   return FORMAT(context, "%s%s", site_fit(context, name, location, width - text_width(mark)),
                 mark);
}

/* The number of callers under a node if they never fork, or else 0. */
static unsigned
tail_length(const struct tree_node *node)
{
   unsigned length = 0;
   for (; node->child_count == 1 && node->children[0]->key == KEY_SITE; node = node->children[0])
      length += !node->children[0]->remainder;
   return node->child_count ? 0 : length;
}

static void
write_figures(struct page *page, const void *context, const struct report *report,
              const struct tree_node *node)
{
   if (report->base)
      fprintf(page->file, "%9s %7s ",
              words_change(context, node->base_bytes, node->bytes, words_size),
              words_growth(context, node->base_bytes, node->bytes));
   else
      fprintf(page->file, "%9s %6s  ", amount_text(context, report, node->bytes),
              words_share(context, node->bytes, report->bytes));
}

static void
write_children(struct page *page, const struct report *report, const struct tree_node *parent,
               const char *margin, unsigned chain_length)
{
   /* Past this depth the bars would leave no room for the labels. */
   unsigned widest_margin = page->width - FIGURES_WIDTH - NARROWEST_LABEL;
   bool is_top = parent->key == KEY_COUNT;

   for (uint32_t i = 0; i < parent->child_count; i++) {
      const struct tree_node *node = parent->children[i];
      bool is_last = i + 1 == parent->child_count;
      bool is_chain = parent->child_count == 1 && parent->key == KEY_SITE && node->key == KEY_SITE;
      if (node->remainder && parent->child_count == 1 && !is_top)
         return;

      void *scratch = NEW(page, char);
      const char *branch = is_top || is_chain ? "" : is_last ? "`- " : "|- ";
      const char *lead = FORMAT(scratch, "%s%s", margin, branch);
      lead += MAX(strlen(lead), widest_margin) - widest_margin;

      write_figures(page, scratch, report, node);
      page_put(page, STYLE_FAINT, lead);
      page_put(
         page,
         node->remainder ? STYLE_FAINT
         : is_top        ? STYLE_BOLD
                         : STYLE_PLAIN,
         label_of(scratch, report, parent, node, page->width - FIGURES_WIDTH - text_width(lead)));
      fputc('\n', page->file);

      const char *under = is_last ? "   " : "|  ";
      if (!*branch)
         under = is_top && node->key == KEY_SITE && node->child_count == 1 ? "   " : "";
      unsigned length = is_chain ? chain_length + 1 : 0;
      unsigned tail =
         length == LONGEST_TAIL && !report->options->threshold_given ? tail_length(node) : 0;
      if (tail > 1) {
         page_put(page, STYLE_FAINT,
                  FORMAT(scratch, "%*s%s... %u more callers", FIGURES_WIDTH, "", lead, tail));
         fputc('\n', page->file);
      } else {
         write_children(page, report, node, FORMAT(scratch, "%s%s", margin, under), length);
      }
      talloc_free(scratch);
   }
}

void
write_tree(struct page *page, const struct report *report, const struct tree_shape *shape)
{
   const char *keys = report_key_names[shape->keys[0]];
   for (unsigned i = 1; i < shape->key_count; i++)
      keys = FORMAT(page, "%s, %s", keys, report_key_names[shape->keys[i]]);

   page_gap(page);
   page_say(page, STYLE_BOLD, "%s %s%s", report->base ? "Changes by" : "By", keys,
            shape->keys[shape->key_count - 1] == KEY_SITE
               ? " (each function is followed by its callers)"
               : "");
   write_children(page, report, tree_build(page, report, shape), "", 0);
}
