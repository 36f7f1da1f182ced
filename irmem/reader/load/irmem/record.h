/* One line of an irmem profile, with checked access to its values.
 *
 * Nearly all of a profile's bytes are tables of integers, which jansson would turn into millions of
 * heap objects. A record keeps those tables as text, to be read a row at a time, and leaves every
 * other value to jansson.
 *
 * A function that meets a bad value records the error and returns 0, "" or false, so
 * that a reader need only look for an error once a record.
 */
#ifndef IRMEM_READER_LOAD_IRMEM_RECORD_H
#define IRMEM_READER_LOAD_IRMEM_RECORD_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* No size or count is larger, so sums of them do not overflow. */
#define RECORD_MAX_NUMBER ((uint64_t)1 << 50)

struct record_table {
   const char *at, *end; /* the rows that are left, and the closing bracket; NULL if absent */
   uint64_t last_id;     /* see record_id() */
};

struct record {
   json_t *object; /* all but the tables */
   struct record_table rows, sites, carved, calls;
   bool is_relative;
   char error[200]; /* the first, or "" */
};

/* False if the line is not a JSON object; that records no error. Either way, release the record. */
bool record_parse(struct record *record, const char *line, size_t length);
void record_release(struct record *record);

/* Reads the first `count` cells of the next row. A negative cell wraps around. */
bool record_next_row(struct record *record, struct record_table *table, uint64_t *cells,
                     unsigned count);

/* The same for a row that may end after `needed` cells. Gives the number that it has, up to
 * `count`, or 0 if there is no row. The others are set to 0. */
unsigned record_next_cells(struct record *record, struct record_table *table, uint64_t *cells,
                           unsigned needed, unsigned count);

/* Reads a number that stands in place of the next row, if there is one. */
bool record_next_number(struct record *record, struct record_table *table, uint64_t *number);

/* The site or stack that a cell gives. In a relative record it is a step from the row before. */
uint64_t record_id(const struct record *record, struct record_table *table, uint64_t cell);

/* A table that holds more than integers, as a new reference. */
json_t *record_table_json(struct record *record, const struct record_table *table);

/* A cell that holds a size or a count. */
uint64_t record_amount(struct record *record, uint64_t cell);

/* `what` names the value in a message. An absent value gives 0 or NULL, and is no error. */
uint64_t record_number(struct record *record, const json_t *value, const char *what);
int64_t record_signed(struct record *record, const json_t *value, const char *what);
const char *record_string(struct record *record, const json_t *value, const char *what);
const json_t *record_array(struct record *record, const json_t *value, const char *what);

/* Records an error if `object` lacks the key. */
const json_t *record_require(struct record *record, const json_t *object, const char *key);

/* Records "damaged profile: CAUSE" unless there is an error already, and returns false. */
bool record_fail(struct record *record, const char *format, ...)
   __attribute__((format(printf, 2, 3)));

#endif
