#include "reader/load/massif/paste.h"

#include <ctype.h>
#include <strings.h>

#include "reader/load/scan.h"

#define MAX_MARGIN 200

struct paste {
   struct input *input;
   char margin[MAX_MARGIN + 1];
   bool settled;
};

/* In a shape, a run of digits stands for any other, and blanks count for nothing. Gives what
 * follows the shape in `text`, or NULL. */
static const char *
skip_shape(const char *text, const char *shape)
{
   while (*(shape = scan_past_blanks(shape))) {
      text = scan_past_blanks(text);
      if (scan_is_digit(*shape) && scan_is_digit(*text)) {
         shape += strspn(shape, "0123456789");
         text += strspn(text, "0123456789");
      } else if (*shape++ != *text++) {
         return NULL;
      }
   }
   return text;
}

/* Prose can look like a header, so only figures settle the margin. */
static const struct anchor {
   const char *shape;
   bool settles;
} anchors[] = {
   {"desc:", false},     {"cmd:", false},        {"time_unit:", false},
   {"Command:", false},  {"n time(", false},     {"Number of snapshots: 0", false},
   {"snapshot=0", true}, {"mem_heap_B=0", true}, {"n0: 0 (", true},
   {"n0: 0 0x", true},   {"0.0% (0", true},      {"->0.0% (0", false},
};

static const struct anchor *
find_anchor(const char *line, size_t *offset)
{
   for (*offset = 0; *offset <= MAX_MARGIN && line[*offset]; ++*offset) {
      const char *at = line + *offset;
      if (isblank((unsigned char)*at) || (*offset && isalnum((unsigned char)at[-1])))
         continue;
      for (size_t i = 0; i < ARRAY_SIZE(anchors); i++) {
         if (skip_shape(at, anchors[i].shape))
            return &anchors[i];
      }
   }
   return NULL;
}

static void
learn_margin(struct paste *paste, const char *line)
{
   size_t length;
   const struct anchor *anchor = find_anchor(line, &length);
   if (!anchor)
      return;
   if ((strstr(line, "mem_heap_B=") && strstr(line, "mem_stacks_B=")) ||
       (strstr(line, "B) ") && strstr(strstr(line, "B) "), "% (")))
      input_fail(paste->input, "the text has lost its line ends; paste it again as a code block");

   /* The bars before a node are its own. */
   bool is_node = anchor->shape[0] == '-';
   while (length && (strchr(is_node ? "| \t" : " \t", line[length - 1])))
      length--;
   while (length && strchr("> \t", line[length - 1]) && !memchr(line, '<', length))
      length--;
   *(char *)mempcpy(paste->margin, line, length) = '\0';
   paste->settled = anchor->settles;
}

static void
unescape(char *line)
{
   static const char *const escapes[][2] = {
      {"&lt;", "<"},  {"&gt;", ">"},   {"&amp;", "&"},  {"&quot;", "\""},
      {"&#39;", "'"}, {"&#x27;", "'"}, {"&nbsp;", " "}, {"\xc2\xa0", " "},
   };
   char *to = strpbrk(line, "&\xc2");
   for (const char *from = to; from && *from;) {
      size_t i = 0;
      while (i < ARRAY_SIZE(escapes) && !scan_word(&from, escapes[i][0]))
         i++;
      *to++ = *(i < ARRAY_SIZE(escapes) ? escapes[i][1] : from++);
   }
   if (to)
      *to = '\0';
}

/* Drops "</pre>", "<br>", a Markdown fence and the like from the end of a line. */
static void
drop_closing_markup(char *line, size_t length)
{
   while (length && line[length - 1] == '`')
      line[--length] = '\0';
   for (char *tag; length && line[length - 1] == '>' && (tag = memrchr(line, '<', length)) &&
                   (tag[1] == '/' || skip_shape(tag, "<br>") || skip_shape(tag, "<br/>"));) {
      *tag = '\0';
      length = (size_t)(tag - line);
   }
}

static char *
strip_line(void *data, char *line, size_t length)
{
   struct paste *paste = data;
   if (!paste->settled && *scan_past_blanks(line) == '{')
      return line; /* an irmem profile */
   drop_closing_markup(line, length);
   unescape(line);
   if (!paste->settled)
      learn_margin(paste, line);
   const char *rest = skip_shape(line, paste->margin);
   return rest ? line + (rest - line) : line;
}

void
paste_strip(struct input *input)
{
   struct paste *paste = NEW(input, struct paste);
   paste->input = input;
   input_set_filter(input, strip_line, paste);
}

bool
paste_is_ellipsis(const char *text)
{
   text += strspn(text, " \t[(<");
   return scan_starts_with(text, "...") || scan_starts_with(text, "\xe2\x80\xa6") ||
          (!strncasecmp(text, "snip", 4) && !isalpha((unsigned char)text[4]));
}
