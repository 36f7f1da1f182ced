/* The parser of irmem profiles, which takes a line at a time, and what its parts share. */
#ifndef IRMEM_READER_LOAD_IRMEM_READER_H
#define IRMEM_READER_LOAD_IRMEM_READER_H

#include "reader/load/irmem/record.h"
#include "reader/model/profile.h"

/* These get the model's ids through reader_id(). */
enum id_kind {
   ID_MODULE,
   ID_REGION,
   ID_TYPE,
   ID_OWNER,
   ID_UNIT,
   ID_THREAD,
   ID_HOLDER,
};

/* The model's id of a frame is the file's plus this. */
#define FRAME_ID_SHIFT (FRAME_CODE - 1)

struct site_definition {
   uint32_t stack, region, thread;
   bool is_defined;
};

struct reader {
   struct profile *profile;
   struct record record; /* the current one */
   struct index *ids;
   /* By the file's ids, which can have gaps. */
   uint32_t *stacks; /* the model's ids, or 0 */
   struct site_definition *sites;
   uint32_t stack_count, site_count;
   struct snapshot *moments; /* the ledger's */
   uint32_t moment_count;
   uint64_t version, pid;
   uint64_t line_count, torn_line; /* a line that is not JSON, or 0 */
   bool frames_only, has_header, has_end;
};

/* With `frames_only`, it reads only the header, the modules, the frames and the end. */
struct reader *reader_create(const void *context, struct profile *profile, bool frames_only);

/* Reads the next line, which is terminated and has no line ending. Gives NULL, or what is wrong. */
const char *reader_add_line(struct reader *reader, const char *line, size_t length);

/* Each gives the placeholder, and records an error, for an id that has not been defined. */
uint32_t reader_id(struct reader *reader, enum id_kind kind, uint64_t id);
uint32_t reader_frame(struct reader *reader, uint64_t id);
uint32_t reader_stack(struct reader *reader, uint64_t id);
struct site_definition reader_site(struct reader *reader, uint64_t id);

/* For the `id` that a record defines. It holds the model's id plus one, or 0 until then. */
uint32_t *reader_slot(struct reader *reader, enum id_kind kind, const json_t *object);

/* A value of `object`, or 0 or NULL if it has none. */
uint64_t reader_number(struct reader *reader, const json_t *object, const char *key);
const char *reader_text(struct reader *reader, const json_t *object, const char *key);
const json_t *reader_array(struct reader *reader, const json_t *object, const char *key);

/* A string that must be there; "" after an error. */
const char *reader_name(struct reader *reader, const json_t *value, const char *what);
#define reader_name_at(reader, object, key) reader_name(reader, json_object_get(object, key), key)

/* definitions.c */
void read_module(struct reader *reader, const json_t *object);
void read_frames(struct reader *reader, const json_t *object);
void read_stacks(struct reader *reader, const json_t *object);
void read_region(struct reader *reader, const json_t *object);
void read_thread(struct reader *reader, const json_t *object);
void read_sites(struct reader *reader, const json_t *object);
void read_type(struct reader *reader, const json_t *object);
void read_holder(struct reader *reader, const json_t *object);
void read_owner(struct reader *reader, const json_t *object);
void read_symbols(struct reader *reader, const json_t *object);

/* units.c */
void read_shader(struct reader *reader, const json_t *object);
void read_shaders(struct reader *reader, const json_t *object);

/* measurements.c */
void read_snapshot(struct reader *reader, const json_t *object);
void read_run_findings(struct reader *reader, const json_t *object);
void read_totals(struct reader *reader, const json_t *object);
void read_rare_totals(struct reader *reader, const json_t *object);
void read_run_so_far(struct reader *reader, const json_t *object);
void read_compiler(struct reader *reader, const json_t *object);

/* ledger.c */
void read_ledger(struct reader *reader, const json_t *object);
void read_timeline(struct reader *reader, const json_t *object);

/* Reads rows as the ledger has them, which must add up to `bytes`. */
struct row *read_ledger_rows(struct reader *reader, uint64_t bytes, uint32_t *count);

/* process.c */
void read_process(struct reader *reader, const json_t *object);
void read_failed_allocation(struct reader *reader, const json_t *object);

/* compiles.c */
void read_compiles(struct reader *reader, const json_t *object);
void read_compile_peak(struct reader *reader, const json_t *object);
void read_peak_compiles(struct reader *reader, const json_t *object);
void read_compile_sums(struct reader *reader, const json_t *object);
void read_kept_types(struct reader *reader, const json_t *object); /* of `run_findings` */
void read_compile_keeps(struct reader *reader, const json_t *object);

/* Adds the ledger's moments to the profile's snapshots, once the last line is read. */
void reader_place_ledger(struct reader *reader);

#endif
