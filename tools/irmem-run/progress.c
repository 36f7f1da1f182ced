#include "progress.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
   NOTE_WIDTH = 36
};

static bool shown;

/* A program that has turned line editing off is drawing the screen itself. */
static bool
may_draw(void)
{
   const char *term = getenv("TERM");
   struct termios modes;
   return term && strcmp(term, "dumb") != 0 && tcgetpgrp(STDERR_FILENO) == getpgrp() &&
          tcgetattr(STDERR_FILENO, &modes) == 0 && (modes.c_lflag & ICANON);
}

/* Saves the cursor, goes to the note's column, erases from there, writes, and goes back. */
static void
draw(const char *note)
{
   struct winsize size;
   if (!may_draw() || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col <= NOTE_WIDTH)
      return;
   shown = *note != '\0';
   fprintf(stderr, "\0337\033[%dG\033[K%*s\0338", size.ws_col - NOTE_WIDTH, shown ? NOTE_WIDTH : 0,
           note);
}

void
progress_show(const char *format, ...)
{
   char note[NOTE_WIDTH + 1];
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(note, sizeof(note), format, arguments);
   va_end(arguments);
   draw(note);
}

void
progress_clear(void)
{
   if (shown)
      draw("");
}
