/* A tree of --by. Only a fork indents, so a long chain of callers stays within the terminal. */
#include <inttypes.h>
#include <string.h>

#include "reader/emit/text.h"
#include "reader/model/memory.h"
#include "reader/model/names.h"
#include "reader/model/text.h"
#include "reader/model/words.h"
#include "reader/views/tree.h"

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
      return text_fit(context, type_label(context, node->label, node->inferred), width);

   const char *name = name_shorten(context, node->label), *location = node->location;
   if (report->base)
      return text_fit(context, name, width);

   /* A module is worth naming only where the stack enters it. */
   if (location && !*node->place->file && parent->location && !strcmp(location, parent->location))
      location = NULL;
   const char *mark = node->needs_address ? FORMAT(context, " [0x%" PRIx64 "]", node->address)
                      : node->inlined     ? " [inlined]"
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
write_figures(struct terminal *terminal, const void *context, const struct report *report,
              const struct tree_node *node)
{
   if (report->base)
      fprintf(terminal->file, "%9s %7s ",
              words_change(context, node->base_bytes, node->bytes,
                           report->snapshot->counts_blocks ? words_number : words_size),
              words_growth(context, node->base_bytes, node->bytes));
   else if (report_has_abandoned(report))
      fprintf(terminal->file, "%7s %8s  ", words_size(context, node->bytes - node->abandoned_bytes),
              node->abandoned_bytes ? words_size(context, node->abandoned_bytes) : "-");
   else
      fprintf(terminal->file, "%9s %6s  ", report_amount(context, report, node->bytes),
              words_share(context, node->bytes, report->bytes));
}

static void
write_children(struct terminal *terminal, const struct report *report,
               const struct tree_node *parent, const char *margin, unsigned chain_length)
{
   /* Past this depth the bars would leave no room for the labels. */
   unsigned widest_margin = terminal->width - FIGURES_WIDTH - NARROWEST_LABEL;
   bool is_top = parent->key == KEY_COUNT;

   for (uint32_t i = 0; i < parent->child_count; i++) {
      const struct tree_node *node = parent->children[i];
      bool is_last = i + 1 == parent->child_count;
      bool is_chain = parent->child_count == 1 && parent->key == KEY_SITE && node->key == KEY_SITE;
      if (node->remainder && parent->child_count == 1 && !is_top)
         return;

      void *scratch = NEW(terminal, char);
      const char *branch = is_top || is_chain ? "" : is_last ? "`- " : "|- ";
      const char *lead = FORMAT(scratch, "%s%s", margin, branch);
      lead += MAX(strlen(lead), widest_margin) - widest_margin;

      write_figures(terminal, scratch, report, node);
      terminal_put(terminal, STYLE_FAINT, lead);
      terminal_put(terminal,
                   node->remainder ? STYLE_FAINT
                   : is_top        ? STYLE_BOLD
                                   : STYLE_PLAIN,
                   label_of(scratch, report, parent, node,
                            terminal->width - FIGURES_WIDTH - text_width(lead)));
      fputc('\n', terminal->file);

      const char *under = is_last ? "   " : "|  ";
      if (!*branch)
         under = is_top && node->key == KEY_SITE && node->child_count == 1 ? "   " : "";
      unsigned length = is_chain ? chain_length + 1 : 0;
      unsigned tail =
         length == LONGEST_TAIL && !report->options->threshold_given && !report->options->whole
            ? tail_length(node)
            : 0;
      if (tail > 1) {
         terminal_put(terminal, STYLE_FAINT,
                      FORMAT(scratch, "%*s%s... %u more callers", FIGURES_WIDTH, "", lead, tail));
         fputc('\n', terminal->file);
      } else {
         write_children(terminal, report, node, FORMAT(scratch, "%s%s", margin, under), length);
      }
      talloc_free(scratch);
   }
}

void
text_write_tree(struct terminal *terminal, const struct report *report)
{
   struct tree_shape shape = tree_shape_for(report, (enum report_key[]){KEY_SITE}, 1);
   const char *keys = NULL;
   for (unsigned i = 0; i < shape.key_count; i++)
      keys = words_join(terminal, keys, ", ", report_key_names[shape.keys[i]]);

   bool ends_in_site = shape.keys[shape.key_count - 1] == KEY_SITE;
   terminal_wrap(terminal, STYLE_BOLD, 0, 0,
                 FORMAT(terminal, "%s %s%s",
                        report->base                   ? "Changes by"
                        : report_has_abandoned(report) ? "Needed and abandoned, by"
                                                       : "By",
                        keys, ends_in_site ? " (each function is followed by its callers)" : ""));
   write_children(terminal, report, tree_build(terminal, report, &shape), "", 0);
}
