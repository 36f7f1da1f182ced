/* This process's own ledger. Its memory is a slot of irmem-run's file if there is one, and private
 * otherwise. The caller sees to it that only one thread at a time adds to it. */
#ifndef IRMEM_SHARED_LEDGER_STORE_H
#define IRMEM_SHARED_LEDGER_STORE_H

#include "shared/ledger/ledger.h"

extern struct ledger ledger;

/* Makes an empty ledger, unless there is one. */
void ledger_start(void);

/* Whether it is in irmem-run's file, and so outlives the process. */
bool ledger_is_kept(void);

/* Takes it out of irmem-run's file, so that a forked child gets a copy. Other threads may be
 * appending events and nothing else, so those stay shared. False when memory runs out. */
bool ledger_make_private(void);

/* Gives a forked child empty streams of its own, in the same place. False when memory runs out. */
bool ledger_drop_events(void);

/* In a forked child, gives up the parent's. */
void ledger_forget(void);

/* The ledger is now that of a new profile of this process, and irmem-live can find it. */
void ledger_begin_profile(void);

/* These return an id, or 0 when memory runs out. They are like pool_add() and pool_intern(). */
uint32_t ledger_add(struct pool *table, const void *item);
uint32_t ledger_intern(struct pool *table, uint64_t key, const void *item);

/* Keeps up to PATH_MAX bytes, and each text once. */
uint32_t ledger_add_text(const char *text);

#endif
