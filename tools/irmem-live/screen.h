/* Prints what a watch has seen. */
#ifndef IRMEM_LIVE_SCREEN_H
#define IRMEM_LIVE_SCREEN_H

#include "watch.h"

#include <stdbool.h>

/* To standard output. On a terminal it fits the window, and replaces what was there. */
void screen_show(const struct watch *watch, bool is_terminal);

#endif
