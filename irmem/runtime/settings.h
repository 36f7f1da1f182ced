/* The environment variables, read once at start-up. A setuid program sees none of them. */
#ifndef IRMEM_RUNTIME_SETTINGS_H
#define IRMEM_RUNTIME_SETTINGS_H

#include <stdbool.h>
#include <sys/types.h>

struct settings {
   bool on;             /* IR_MEM */
   bool sources;        /* IR_MEM_SOURCES */
   bool verify;         /* IR_MEM_VERIFY */
   const char *pattern; /* IR_MEM_OUT, made absolute */
   const char *list;    /* IR_MEM_LIST, or NULL */
   pid_t owner;         /* IR_MEM_OUT_OWNER: the process that gets a name without %p as it is */
};

extern struct settings settings;

/* False if it is too early in the life of the process to tell. */
bool settings_read(void);

/* Tells child processes, through the environment, that the name is taken. */
void settings_claim_name(void);

#endif
