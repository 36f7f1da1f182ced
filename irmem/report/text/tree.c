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

static const char *
label_of(const void *context, const struct report *report, const struct tree_node *node,
         unsigned width)
{
   if (node->key != KEY_SITE || node->remainder)
      return text_fit(context,
                      node->inferred ? FORMAT(context, "%s (inferred)", node->label) : node->label,
                      width);

   const char *name = name_shorten(context, node->label);
   if (report->base)
      return text_fit(context, name, width);
   const char *mark = node->has_twin  ? FORMAT(context, " [0x%" PRIx64 "]", node->address)
                      : node->inlined ? " [inlined]"
                                      : "";
   return FORMAT(context, "%s%s", site_fit(context, name, node->location, width - text_width(mark)),
                 mark);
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
               const char *margin)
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
      page_put(page,
               node->remainder ? STYLE_FAINT
               : is_top        ? STYLE_BOLD
                               : STYLE_PLAIN,
               label_of(scratch, report, node, page->width - FIGURES_WIDTH - text_width(lead)));
      fputc('\n', page->file);

      const char *under = is_last ? "   " : "|  ";
      if (!*branch)
         under = is_top && node->key == KEY_SITE && node->child_count == 1 ? "   " : "";
      write_children(page, report, node, FORMAT(scratch, "%s%s", margin, under));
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
   write_children(page, report, tree_build(page, report, shape), "");
}
