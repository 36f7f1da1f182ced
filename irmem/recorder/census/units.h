/* A unit is something that a compiler compiles and a user would recognise, such as a shader. What
 * kinds of unit and of IR there are is for decoders to say. */
#ifndef IRMEM_RECORDER_CENSUS_UNITS_H
#define IRMEM_RECORDER_CENSUS_UNITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct unit_kind {
   const char *noun;
   const struct unit_kind *parent; /* the kind that such a unit becomes a part of, or NULL */
};

/* Ids count from 1. */
enum {
   IR_KIND_LIMIT = 4
};

struct census_unit {
   const struct unit_kind *kind;
   uint32_t name;        /* the application's number for it, or 0 */
   uint32_t parent_name; /* likewise */
   const char *stage;
   uint64_t source_hash; /* 0 if the source is not known */
   uint32_t record;      /* if the API has told of it: its id for the whole run */

   /* These hold only during the census that has found it. */
   uintptr_t address; /* of its block; 0 if it is only a part of its parent */
   uintptr_t source;  /* read it with system_peek() */
   size_t source_length;
};

#endif
