/* The types and the kinds of owner that rows are filed under. Their ids hold for the whole run. */
#ifndef IRMEM_RECORDER_CENSUS_TYPES_H
#define IRMEM_RECORDER_CENSUS_TYPES_H

#include "shared/ledger/ledger.h"

struct census_type {
   const char *name;
   enum ledger_type_kind kind;
};

extern struct pool types_all, types_owner_kinds;

static inline const struct census_type *
types_get(uint32_t id)
{
   return pool_item(&types_all, id, sizeof(struct census_type));
}

static inline const char *
types_owner_kind(uint32_t id)
{
   return ((const struct census_type *)pool_item(&types_owner_kinds, id,
                                                 sizeof(struct census_type)))
      ->name;
}

/* These copy the name and hash it, so keep them out of loops over all objects. A leading "struct "
 * is dropped, so that a type has one row however a macro spelled it. */
uint16_t types_intern(const char *name, enum ledger_type_kind kind);
uint32_t types_intern_owner_kind(const char *name);

/* For a type of object that is asked for often. `*id` starts as 0, and keeps the answer. */
static inline uint16_t
types_once(uint16_t *id, const char *name)
{
   return *id ? *id : (*id = types_intern(name, TYPE_OBJECT));
}

/* The row for objects whose type is 0. */
uint16_t types_untyped(void);

/* Gives the ledger the types that it lacks. Needs tables_lock. */
void types_publish(void);

#endif
