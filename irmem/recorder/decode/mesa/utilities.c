#include "recorder/decode/mesa/utilities.h"

#include "recorder/decode/mesa/mesa.h"

enum {
   ROUNDING = 2 * WORD,
   SMALLEST_TABLE = 5 * WORD,
   LAST_CAPACITY_OFFSET = 6 * WORD,
   SET_ENTRY = 2 * WORD,
   HASH_ENTRY = 3 * WORD,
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

/* The capacity of a table or set is the larger of two twin primes, and the smaller follows it. */
static size_t
capacity_of(const struct object *table)
{
   for (size_t offset = 2 * WORD; offset <= LAST_CAPACITY_OFFSET; offset += WORD) {
      const uint32_t size = object_u32(table, offset);
      if (size >= 5 && size % 2 && object_u32(table, offset + 4) == size - 2)
         return size;
   }
   return 0;
}

/* Its entries are in its first or second word: a block of their own or, while few, its own end. */
static bool
describe_table(struct graph *graph, struct object *table)
{
   const size_t capacity = object_length(table) >= SMALLEST_TABLE ? capacity_of(table) : 0;

   for (size_t offset = 0; capacity && offset <= WORD; offset += WORD) {
      const uintptr_t address = object_word(table, offset);
      struct object *entries = graph_find(graph, address);
      if (!entries || (entries == table) == (address == object_address(entries)))
         continue;

      const size_t room = object_address(entries) + object_length(entries) - address;
      const bool is_set = room - capacity * SET_ENTRY < ROUNDING;
      if (!is_set && room - capacity * HASH_ENTRY >= ROUNDING)
         continue;
      object_set_type(entries, is_set ? types.set_entries : types.hash_entries, 0);
      object_set_type(table, is_set ? types.set : types.hash_table, 0);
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
                      (size_t)capacities[i] * SET_ENTRY <= object_length(array);
        i++) {
      if (has_entries(array, SET_ENTRY, capacities[i]))
         return types.set_entries;
      if (has_entries(array, HASH_ENTRY, capacities[i]))
         return types.hash_entries;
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

static void
describe(struct graph *graph, struct object *object)
{
   /* Entries get their type from their table. */
   if (object->type || describe_table(graph, object))
      return;
   if (!object_length(object) && !graph_is_inner(graph, object))
      object->type = types.context;
   else
      object->type = is_string(graph, object) ? types.string : entries_type(object);
   if (!object->type)
      object->type = part_type(graph, object);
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
   for (size_t i = 0; i < untyped.count; i++) {
      graph_prefetch_list(graph, &untyped, i);
      describe(graph, graph_object(graph, untyped.items[i]));
   }
   vector_free(&untyped);
}
