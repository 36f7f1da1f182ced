/* Learns where a structure has one of its fields.
 *
 * A decoder meets an object of which it knows what the field must hold: an instruction on a block's
 * list must point to that block. It votes for each offset that holds that, and the field is at the
 * offset with the most votes. Chance gives a wrong offset some votes, but only the right one gets
 * them all. Once it has enough, nothing is searched any more, and the decoder's check of each
 * further object costs one read.
 */
#ifndef IRMEM_RECORDER_DECODE_FIELD_H
#define IRMEM_RECORDER_DECODE_FIELD_H

#include "recorder/decode/decoder.h"

enum {
   FIELD_REACH = 1024,
   FIELD_ENOUGH_VOTES = 64,
   FIELD_NOWHERE = 1 << 30, /* past the end of any object, where a read gives 0 */
};

/* It starts as zeroes. */
struct field {
   uint16_t leader;
   uint8_t ir; /* if only the nodes of one kind of IR have it */
   uint8_t votes[FIELD_REACH];
};

static inline bool
field_is_known(const struct field *field)
{
   return field->votes[field->leader];
}

static inline bool
field_is_settled(const struct field *field)
{
   return field->votes[field->leader] >= FIELD_ENOUGH_VOTES;
}

/* For a guess that the caller confirms on each object. */
static inline size_t
field_offset_or(const struct field *field, size_t guess)
{
   return field_is_known(field) ? field->leader : guess;
}

static inline size_t
field_offset(const struct field *field)
{
   return field_offset_or(field, FIELD_NOWHERE);
}

/* Of offsets with equal votes, the one that reached them first leads. */
static inline void
field_vote(struct field *field, size_t offset)
{
   const size_t before = field_offset(field);

   if (offset < FIELD_REACH && !field_is_settled(field) &&
       ++field->votes[offset] > field->votes[field->leader])
      field->leader = offset;
   if (field_offset(field) == before)
      return;
   if (before != FIELD_NOWHERE)
      decoder_revision++;
   else
      ++*(field->ir ? &summaries_node_fields_found[field->ir] : &summaries_fields_found);
}

/* Votes for each offset `at` from `start` up to `end` for which `condition` holds. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `at` is being declared. */
#define field_learn(field, at, start, end, step, condition)                                        \
   for (size_t at = (start); !field_is_settled(field) && at < (end) && at < FIELD_REACH;           \
        at += (step))                                                                              \
   (condition) ? field_vote(field, at) : (void)0
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uintptr_t
field_word(const struct field *field, const struct object *object)
{
   return object_word(object, field_offset(field));
}

static inline uint8_t
field_byte(const struct field *field, const struct object *object)
{
   uint8_t byte = UINT8_MAX;
   object_read(object, field_offset(field), &byte, 1);
   return byte;
}

/* The bytes of a pointer can be any number, and its high ones are the same in all objects. */
static inline bool
field_is_in_pointer(const struct graph *graph, const struct object *object, size_t offset)
{
   return graph_find_block(graph, object_word(object, offset / WORD * WORD));
}

/* Whether any field that is within reach does. */
static inline bool
field_points_to(const struct object *object, const struct object *target)
{
   for (size_t at = 0; at < object_length(object) && at < FIELD_REACH; at += WORD) {
      if (object_word(object, at) == object_address(target))
         return true;
   }
   return false;
}

/* Learns from an object whose field must point to `target`, and returns whether it does. */
static inline bool
field_learn_pointer(struct field *field, const struct object *object, const struct object *target)
{
   field_learn(field, at, 0, object_length(object), WORD,
               object_word(object, at) == object_address(target));
   return field_word(field, object) == object_address(target);
}

#endif
