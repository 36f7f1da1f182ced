/* Sums a graph into the rows of a snapshot. Every byte of the heap is in exactly one. */
#ifndef IRMEM_RECORDER_CENSUS_ROWS_H
#define IRMEM_RECORDER_CENSUS_ROWS_H

#include "recorder/census/graph.h"

struct census_row {
   uint32_t type, site, owner_kind;
   int32_t unit;
   uint64_t count, bytes, name_bytes;
   uint16_t holder;
};

/* Ids count from 1. Most sites have only one row. */
struct site_rows {
   uint32_t first, latest;
};

struct rows {
   const uint16_t *holders; /* NULL, or set by the caller: that of each object, by its id */
   VECTOR(struct census_row) all;
   VECTOR(struct site_rows) sites;
   struct map ids; /* of those that are not their site's first */
   uint64_t heap_bytes, blocks;
   uint64_t resident_bytes, ralloc_bytes, ralloc_untyped_bytes, ralloc_overhead_bytes;
};

/* `unit_column` has the value for each of the graph's units, from 0 for none. */
void rows_sum(struct rows *rows, const struct graph *graph, const int32_t *unit_column);
void rows_add(struct rows *rows, const struct census_row *row);
void rows_free(struct rows *rows);

enum {
   ROWS_CONTAINER_PARTS = 3
};

/* Sets the type and bytes of the rows for what is no object in a container of `size` bytes. */
void rows_split_container(const struct container *container, uint64_t size,
                          struct census_row parts[ROWS_CONTAINER_PARTS]);

/* The rows for an object's own bytes, with no owner or unit. Returns how many there are. */
unsigned rows_of_object(const struct graph *graph, const struct object *object,
                        struct census_row rows[ROWS_CONTAINER_PARTS]);

uint16_t rows_type_of_holes(const struct container *container);

/* The type that an object's own bytes are filed under. */
uint16_t rows_type_of(const struct graph *graph, const struct object *object);

#endif
