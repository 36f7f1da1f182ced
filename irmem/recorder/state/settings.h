/* The environment variables, read once at start-up. A setuid program sees none of them. */
#ifndef IRMEM_RECORDER_STATE_SETTINGS_H
#define IRMEM_RECORDER_STATE_SETTINGS_H

#include <stdbool.h>
#include <sys/types.h>

struct settings {
   bool on;             /* IR_MEM */
   bool sources;        /* IR_MEM_SOURCES */
   bool verify;         /* IR_MEM_VERIFY */
   bool no_children;    /* IR_MEM_NO_CHILDREN */
   const char *pattern; /* IR_MEM_OUT, made absolute */
   const char *list;    /* IR_MEM_LIST, which irmem-run sets, or NULL */
   const char *ledgers; /* IR_MEM_LEDGERS, likewise, and only until the program starts */
   size_t memory_limit; /* IR_MEM_MEMORY_LIMIT, or 0 */
   int wine_socket;     /* WINESERVERSOCKET, or 0 */
   pid_t owner; /* IR_MEM_OUT_OWNER: the run's first process, which gets the name as it is */
};

extern struct settings settings;

/* False if it is too early in the life of the process to tell. */
bool settings_read(void);

/* Tells child processes, through the environment, where the profiles go and that the name is taken.
 */
void settings_pass_on(void);

#endif
