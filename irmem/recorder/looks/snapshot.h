/* Stops the world, takes a census, runs the rules and writes the result. Every function needs
 * state_lock, and a calling thread that has entered the recorder. */
#ifndef IRMEM_RECORDER_LOOKS_SNAPSHOT_H
#define IRMEM_RECORDER_LOOKS_SNAPSHOT_H

#include "recorder/decode/decode.h"
#include "recorder/write/profile.h"

enum snapshot_reason {
   SNAPSHOT_GROWTH,
   SNAPSHOT_PERIODIC,
   SNAPSHOT_DECLINE, /* the calling thread is in the middle of freeing */
   SNAPSHOT_REQUEST,
   SNAPSHOT_TEARDOWN,
   SNAPSHOT_BEFORE_EXIT,
   SNAPSHOT_EXIT
};

struct variable_usage {
   uint64_t count, bytes, name_bytes;
};

/* What the snapshots so far have shown. */
struct snapshot_history {
   uint64_t largest_bytes, last_blocks;
   uint64_t skipped_bytes; /* the heap when there last was no room for one */
   bool has_looked_before_exit;
   struct variable_usage variables[IR_KINDS]; /* in the largest */
};

extern struct snapshot_history snapshot_history;
extern struct profile_writer snapshot_profile;
extern bool snapshot_has_forked;

/* Starts this process's profile, unless it has one. A forked child has none yet. */
void snapshot_begin_profile(void);
bool snapshot_has_profile(void);
void snapshot_after_fork(void);

/* Steps aside if the profile could not be written. */
void snapshot_fail_if_unwritten(void);

/* Writes the ledger and the end record. True if the profile is complete. */
bool snapshot_end_profile(void);

/* `at_rest`: the calling thread is known to have no compile in flight. If not, its stack decides.
 * False if there was no room for a census. */
bool snapshot_take(enum snapshot_reason reason, const char *label, bool at_rest);

/* A census of the whole heap for the run's findings alone. */
void snapshot_judge_heap(void);

/* Writes the run's shaders and findings so far, with no census. */
void snapshot_write_run(void);

/* How much work a census of the whole heap would be now, in blocks to decode. */
uint64_t snapshot_cost_in_blocks(void);

/* A census has met ralloc blocks. */
void snapshot_note_ir(void);

enum shader_outcome {
   SHADER_JUDGED,
   SHADER_IN_FLIGHT,
   SHADER_WITHOUT_IR,
   SHADER_NOT_CALIBRATED
};

/* Judges one shader, at the cost of its own size and not the heap's. The calling
 * thread has no compile in flight. */
enum shader_outcome snapshot_judge_shader(uintptr_t block);

/* Runs `work` with all threads stopped, inside must_attempt(). False if memory ran out. */
bool snapshot_with_world_stopped(void (*work)(void *data), void *data);

/* The same for work on a few blocks. Other threads run on until they free, or need a new site. */
bool snapshot_with_frees_held(void (*work)(void *data), void *data);

#endif
