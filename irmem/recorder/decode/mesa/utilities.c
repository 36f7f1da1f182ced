#include "recorder/decode/mesa/utilities.h"

#include "recorder/decode/mesa/instruction_parts.h"
#include "recorder/decode/mesa/instructions.h"
#include "recorder/decode/mesa/mesa.h"
#include "recorder/decode/mesa/register_graph.h"

enum {
   ROUNDING = 2 * WORD,
   SMALLEST_TABLE = 5 * WORD,
   TABLE_FIELDS = 16 * WORD,
   LARGEST_ENTRY = 8 * WORD,
   ENTRIES_CHECKED = 16,
   SHORTEST_STRING = 2,
};

/* An untyped object below one of the first types gets the second. */
static const char *const part_names[][2] = {
   {mesa_glsl_variable, "ir_variable data"},
   {mesa_nir_variable, "nir_variable data"},
   {"nir_block", "nir_block data"},
   {"nir_function_impl", "nir_function_impl data"},
   {"glsl_symbol_table", "symbol table entry"},
   {"gl_shader_program_data", "link results"},
   {"ra_graph", "ra_graph data"},
   {INSTRUCTION_PARTS_BLOCK, "back-end block data"},
};

enum {
   PART_KINDS = sizeof(part_names) / sizeof(part_names[0])
};

static struct {
   uint16_t context, string, hash_table, hash_entries, set, set_entries;
   uint16_t parts[PART_KINDS][2];
} types;

static void
intern_types(void)
{
   for (size_t i = 0; i < PART_KINDS; i++) {
      types.parts[i][0] = types_intern(part_names[i][0], TYPE_OBJECT);
      types.parts[i][1] = types_intern(part_names[i][1], TYPE_OBJECT);
   }
   types.string = types_intern("string", TYPE_OBJECT);
   types.hash_table = types_intern("hash_table", TYPE_OBJECT);
   types.hash_entries = types_intern("hash_entry", TYPE_OBJECT);
   types.set = types_intern("set", TYPE_OBJECT);
   types.set_entries = types_intern("set_entry", TYPE_OBJECT);
   types.context = types_intern("ralloc context", TYPE_OBJECT);
}

/* An entry of a set has a hash and a key. That of a hash table has a value too, which some entry
 * must have shown. */
static uint16_t
type_of_entries(const struct object *entries, size_t offset, size_t entry_size)
{
   static learned_by_module learned;
   struct {
      size_t size;
      bool was_missed; /* some table has gone without a type for want of it */
   } *with_value = decoder_learned(&learned, entries, sizeof(*with_value));

   if (entry_size <= 2 * WORD)
      return types.set_entries;
   for (size_t i = 0; i < ENTRIES_CHECKED && !with_value->size; i++) {
      unsigned fields = 0;
      for (size_t at = 0; at < entry_size; at += WORD)
         fields += object_word(entries, offset + i * entry_size + at) != 0;
      with_value->size = fields > 2 ? entry_size : 0;
      decoder_revision += fields > 2 && with_value->was_missed;
   }
   with_value->was_missed |= !with_value->size;
   return entry_size == with_value->size ? types.hash_entries : 0;
}

/* The capacity of a table or set is the larger of two twin primes, and is next to the smaller. */
static size_t
capacity_of(const struct object *table)
{
   for (size_t offset = 0; offset < TABLE_FIELDS && offset < object_length(table); offset += 4) {
      const uint32_t one = object_u32(table, offset), other = object_u32(table, offset + 4);
      const uint32_t capacity = one > other ? one : other;
      if ((one - other == 2 || other - one == 2) && (capacity == 5 || capacity % 6 == 1))
         return capacity;
   }
   return 0;
}

/* The object with the entries that a field points to: a block of their own or, while they are few,
 * the table's own end. NULL if there is not just room for `capacity` of them. */
static struct object *
find_entries(const struct graph *graph, const struct object *table, size_t offset, size_t capacity,
             size_t *entry_size)
{
   const uintptr_t address = object_word(table, offset);
   struct object *entries = could_be_pointer(address) ? graph_find(graph, address) : NULL;

   if (!entries || (entries == table) == (address == object_address(entries)) ||
       entries == graph_parent(graph, table))
      return NULL;
   const size_t room = object_end(entries) - address;
   *entry_size = room / capacity / WORD * WORD;
   return *entry_size >= 2 * WORD && *entry_size <= LARGEST_ENTRY &&
                room - capacity * *entry_size < ROUNDING
             ? entries
             : NULL;
}

static bool
describe_table(struct graph *graph, struct object *table)
{
   const size_t capacity = object_length(table) >= SMALLEST_TABLE ? capacity_of(table) : 0;

   for (size_t offset = 0, size; capacity && offset < TABLE_FIELDS; offset += WORD) {
      struct object *entries = find_entries(graph, table, offset, capacity, &size);
      const uint16_t type =
         entries
            ? type_of_entries(entries, object_word(table, offset) - object_address(entries), size)
            : 0;
      if (!type)
         continue;
      object_set_type(entries, type, 0);
      object_set_type(table, type == types.set_entries ? types.set : types.hash_table, 0);
      return true;
   }
   return false;
}

/* Each starts with a hash and a key, and one that was never used has neither. */
static bool
has_entries(const struct object *array, size_t entry_size, size_t capacity)
{
   if (object_length(array) - capacity * entry_size >= ROUNDING)
      return false;
   for (size_t offset = 0; offset < ENTRIES_CHECKED * entry_size; offset += entry_size) {
      const uintptr_t hash = object_word(array, offset);
      if (hash != object_u32(array, offset) || (hash && !object_word(array, offset + WORD)))
         return false;
   }
   return true;
}

/* For entries that no table is seen to point to: it may be part of a larger object, or be about to
 * take them up or to go. The smallest capacities are left out, as any array could have those. */
static uint16_t
entries_type(const struct object *array)
{
   static const uint32_t capacities[] = {
      151,    283,    571,    1153,    2269,    4519,    9013,    18043,    36109,   72091,
      144409, 288361, 576883, 1153459, 2307163, 4613893, 9227641, 18455029, 36911011};

   for (size_t i = 0; i < sizeof(capacities) / sizeof(capacities[0]) &&
                      (size_t)capacities[i] * 2 * WORD <= object_length(array);
        i++) {
      const size_t entry_size = object_length(array) / capacities[i] / WORD * WORD;
      if (entry_size <= LARGEST_ENTRY && has_entries(array, entry_size, capacities[i]))
         return type_of_entries(array, 0, entry_size);
   }
   return 0;
}

static bool
is_string(const struct graph *graph, const struct object *object)
{
   const unsigned char *text = (const unsigned char *)object_address(object);
   const size_t room = object_length(object);
   size_t length = 0;

   while (length < room && is_printable(text[length]))
      length++;
   if (length < SHORTEST_STRING || length == room || room - length > ROUNDING || text[length])
      return false;
   /* The bytes of a pointer can all be printable. Four letters are often an address in a 32-bit
    * heap, but seldom that of an object. */
   return WORD == 8 ? !blocks_word(object_word(object, 0)) : !graph_pointee(graph, object, 0);
}

static uint16_t
part_type(const struct graph *graph, const struct object *object)
{
   enum {
      FURTHEST_ANCESTOR = 4
   };

   for (int step = 0; step < FURTHEST_ANCESTOR && object->parent; step++) {
      object = graph_parent(graph, object);
      for (size_t i = 0; i < PART_KINDS && object->type; i++) {
         if (object->type == types.parts[i][0] || object->type == types.parts[i][1])
            return types.parts[i][1];
      }
   }
   return 0;
}

/* Entries get their type from their table, and some arrays from the structure that owns them. */
static void
describe_owner(struct graph *graph, struct object *object)
{
   if (!describe_table(graph, object) && !register_graph_describe(graph, object))
      instructions_describe(graph, object);
}

static void
describe_rest(struct graph *graph, struct object *object)
{
   if (!object_length(object) && !graph_is_inner(graph, object))
      object->type = types.context;
   else
      object->type = is_string(graph, object) ? types.string : entries_type(object);
   if (!object->type)
      object->type = part_type(graph, object);
}

static void
describe_each(struct graph *graph, const id_list *ids,
              void (*describe)(struct graph *graph, struct object *object))
{
   for (size_t i = 0; i < ids->count; i++) {
      graph_prefetch_list(graph, ids, i);
      if (!graph_object(graph, ids->items[i])->type)
         describe(graph, graph_object(graph, ids->items[i]));
   }
}

void
utilities_describe(struct graph *graph)
{
   if (!types.context)
      intern_types();

   id_list untyped = {0};
   graph_foreach(graph, object) {
      if (object->is_ralloc && !object->type && object->form == FORM_SINGLE)
         *must(vector_push(&untyped)) = graph_id(graph, object);
   }

   /* What is learned from one object can give a type to those before it. */
   const uint32_t revision = decoder_revision + summaries_fields_found;
   describe_each(graph, &untyped, describe_owner);
   if (decoder_revision + summaries_fields_found != revision)
      describe_each(graph, &untyped, describe_owner);
   describe_each(graph, &untyped, instruction_parts_describe);
   describe_each(graph, &untyped, describe_rest);
   vector_free(&untyped);
}
