/* Reading the command line of any of the tools. */
#ifndef IRMEM_READER_MODEL_OPTIONS_H
#define IRMEM_READER_MODEL_OPTIONS_H

#include <getopt.h>

/* getopt_long(), which here never takes an option for the argument of the one before it. After a
 * message on standard error, it gives '?'. The message calls a missing argument what `help` calls
 * it, as in "--diff BASE". `letters` must have the ':' that keeps getopt silent. */
int options_next(int argc, char **argv, const char *letters, const struct option *known,
                 const char *help);

#endif
