/* Massif's text as it is pasted into a mail, a comment, a log or a web page.
 *
 * Some lines of either notation can be known wherever in a line they begin. What stands before the
 * first of them is the margin, which every line that has it then loses. A margin matches by its
 * shape, so its numbers may differ from line to line, as times and line numbers do. HTML's escapes
 * and a line's closing markup go too. Mail's quote marks stay, since they tell a tree from a reply.
 */
#ifndef IRMEM_READER_LOAD_MASSIF_PASTE_H
#define IRMEM_READER_LOAD_MASSIF_PASTE_H

#include "reader/load/input.h"

/* From now on, the input's lines come without what pasting added. A text that has lost its line
 * ends fails the input. */
void paste_strip(struct input *input);

/* Whether the text stands for something left out, as "...", "[...]" and "<snip>" do. */
bool paste_is_ellipsis(const char *text);

#endif
