#include "reader/model/index.h"

#include <stdbool.h>
#include <string.h>

#include "reader/model/memory.h"

struct index_slot {
   uint64_t a, b;
   uint32_t hash; /* 0 while the slot is free */
   uint32_t id;
};

struct index {
   struct index_slot *slots;
   size_t capacity, used;

   /* With index_create_by_id(), the first few keys of each id are in a list and not in a slot. */
   uint32_t *heads; /* by id: an ordinal in `nodes`, or 0 */
   struct listed_key {
      uint64_t b;
      uint32_t high; /* of `a` */
      uint32_t id, next;
   } * nodes;
   uint32_t head_count, node_count;
   bool is_by_id;
};

#define LONGEST_LIST 12

static uint64_t
mix(uint64_t value)
{
   value *= 0x9e3779b97f4a7c15u;
   return value ^ (value >> 29);
}

uint64_t
index_hash_bytes(const char *bytes, size_t length)
{
   uint64_t hash = length, word;
   for (; length >= sizeof(word); bytes += sizeof(word), length -= sizeof(word)) {
      memcpy(&word, bytes, sizeof(word));
      hash = mix(hash ^ word);
   }
   word = 0;
   memcpy(&word, bytes, length);
   return mix(mix(hash ^ word));
}

struct index *
index_create(const void *context)
{
   struct index *index = NEW(context, struct index);
   index->capacity = 64;
   index->slots = NEW_ARRAY(index, struct index_slot, index->capacity);
   return index;
}

struct index *
index_create_by_id(const void *context)
{
   struct index *index = index_create(context);
   index->is_by_id = true;
   return index;
}

/* NULL if the key is not in its id's list, and that is full. */
static uint32_t *
find_in_list(struct index *index, uint32_t id, uint32_t high, uint64_t b)
{
   while (index->head_count <= id)
      (void)APPEND(index, index->heads, index->head_count);
   unsigned length = 0;
   for (uint32_t at = index->heads[id]; at; at = index->nodes[at - 1].next, length++) {
      if (index->nodes[at - 1].high == high && index->nodes[at - 1].b == b)
         return &index->nodes[at - 1].id;
   }
   if (length == LONGEST_LIST)
      return NULL;

   struct listed_key *node = APPEND(index, index->nodes, index->node_count);
   *node = (struct listed_key){b, high, 0, index->heads[id]};
   index->heads[id] = index->node_count;
   return &node->id;
}

static void
grow(struct index *index)
{
   size_t capacity = index->capacity * 2;
   struct index_slot *slots = NEW_ARRAY(index, struct index_slot, capacity);
   for (size_t i = 0; i < index->capacity; i++) {
      if (!index->slots[i].hash)
         continue;
      size_t at = index->slots[i].hash & (capacity - 1);
      while (slots[at].hash)
         at = (at + 1) & (capacity - 1);
      slots[at] = index->slots[i];
   }
   talloc_free(index->slots);
   index->slots = slots;
   index->capacity = capacity;
}

static uint32_t *
find(struct index *index, uint64_t a, uint64_t b, uint64_t hash_of_a, bool is_text)
{
   if (index->used * 4 >= index->capacity * 3)
      grow(index);

   uint32_t hash = (uint32_t)(mix(hash_of_a ^ b) >> 32) | 1u << 31;
   for (size_t at = hash;; at++) {
      struct index_slot *slot = &index->slots[at & (index->capacity - 1)];
      if (!slot->hash) {
         *slot = (struct index_slot){a, b, hash, 0};
         index->used++;
         return &slot->id;
      }
      if (slot->hash == hash && slot->b == b &&
          (slot->a == a ||
           (is_text && !strcmp((const char *)(uintptr_t)slot->a, (const char *)(uintptr_t)a))))
         return &slot->id;
   }
}

uint32_t *
index_at(struct index *index, uint64_t a, uint64_t b)
{
   uint32_t *id = index->is_by_id ? find_in_list(index, (uint32_t)a, a >> 32, b) : NULL;
   return id ? id : find(index, a, b, mix(mix(a)), false);
}

uint32_t *
index_at_text(struct index *index, const char *text, uint64_t number)
{
   return find(index, (uintptr_t)text, number, index_hash_bytes(text, strlen(text)), true);
}

uint32_t
index_pair(struct index *index, uint64_t a, uint64_t b)
{
   uint32_t *id = index_at(index, a, b);
   if (!*id)
      *id = (uint32_t)index->used + index->node_count;
   return *id;
}
