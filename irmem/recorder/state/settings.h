/* The environment variables, read once at start-up. A setuid program sees none of them. */
#ifndef IRMEM_RECORDER_STATE_SETTINGS_H
#define IRMEM_RECORDER_STATE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct settings {
   bool on;             /* IR_MEM */
   bool sources;        /* IR_MEM_SOURCES */
   bool verify;         /* IR_MEM_VERIFY */
   bool long_pauses;    /* IR_MEM_LONG_PAUSES */
   bool no_children;    /* IR_MEM_NO_CHILDREN */
   const char *pattern; /* IR_MEM_OUT, made absolute */
   const char *ledgers; /* IR_MEM_LEDGERS, which irmem-run sets, or NULL; not copied */
   size_t memory_limit; /* IR_MEM_MEMORY_LIMIT, or 0 */
   int wine_socket;     /* WINESERVERSOCKET, or 0 */
   int64_t launch; /* IR_MEM_OUT_OWNER: stands for the run's first process, and so for the run */
   pid_t owner;    /* the id of that process if it is this one or has forked it, or else 0 */
};

extern struct settings settings;

/* False if it is too early in the life of the process to tell. */
bool settings_read(void);

/* Tells child processes, through the environment, where the profiles go and that the name is taken.
 */
void settings_pass_on(void);

#endif
