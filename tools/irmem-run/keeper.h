/* The process that writes the run's profiles. It is outside the command's process group, and so
 * survives a signal that ends the command and irmem-run together. If processes of the run outlive
 * the command, it stays until they have ended.
 */
#ifndef IRMEM_RUN_KEEPER_H
#define IRMEM_RUN_KEEPER_H

#include "ledgers.h"
#include "profiles.h"

struct keeper {
   pid_t pid;
   int channel; /* a socket to it */
   int run_file;
};

/* Exits with a message on failure. */
struct keeper keeper_start(struct profiles *profiles);

/* The command has begun. */
void keeper_tell(const struct keeper *keeper, const struct command *command);

/* Waits until the profiles are finished. If the keeper has been killed, this does its work. */
void keeper_finish(const struct keeper *keeper, struct profiles *profiles,
                   const struct command *command);

#endif
