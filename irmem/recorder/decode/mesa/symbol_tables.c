/* A glsl_symbol_table is a small block with a destructor: it points to a C table from
 * malloc, and to an empty ralloc root for its entries. The C table leads to a hash table, which is
 * another root, and to scopes, symbols and names from malloc. */
#include "recorder/decode/mesa/symbol_tables.h"

#include "recorder/census/edges.h"
#include "recorder/census/peek.h"
#include "recorder/census/trees.h"
#include "recorder/decode/field.h"
#include "recorder/decode/hints.h"
#include "recorder/decode/ralloc/links.h"
#include "recorder/decode/ralloc/ralloc.h"
#include "recorder/stacks/modules.h"

enum {
   LARGEST_TABLE = 16 * WORD, /* only bounds a search */
   LARGEST_SYMBOL = 512,
};

/* Every variable that the table's memory points to. */
static void
trace_table(struct graph *graph, const struct object *table, irmem_walk *walk)
{
   struct object *entries = graph_first_child(graph, table);

   while (entries && (object_length(entries) || !field_points_to(table, entries)))
      entries = graph_next_sibling(graph, entries);
   if (!edges_wanted(walk, IRMEM_HOLDS) || !entries)
      return;

   graph_foreach_below(graph, entries, entry) {
      for (size_t offset = 0; entry->form == FORM_SINGLE && offset < object_length(entry);
           offset += WORD) {
         struct object *held = graph_pointee(graph, entry, offset);
         if (held && held->roles & IRMEM_NODE)
            edges_report(walk, IRMEM_HOLDS, held);
      }
   }
}

static void
adopt_c_table(struct graph *graph, uint32_t table, uintptr_t c_table, id_list *parts)
{
   static uint16_t type;
   const uint32_t first = ralloc_pull(graph, c_table);

   type = type ? type : types_intern("symbol table entry", TYPE_OBJECT);
   /* Where only ralloc is recorded, nothing tells how long the C table is. */
   for (size_t at = 0; at < (first ? object_length(graph_object(graph, first)) : WORD);
        at += WORD) {
      const uint32_t hash_table = ralloc_pull(
         graph, first ? object_word(graph_object(graph, first), at) : peek_word(c_table));
      if (graph_object(graph, hash_table)->is_ralloc)
         trees_adopt(graph, table, hash_table);
   }
   parts->count = 0;
   if (trees_adopt(graph, table, first))
      *must(vector_push(parts)) = first;

   for (size_t i = 0; i < parts->count; i++) {
      const struct object part = *graph_object(graph, parts->items[i]);
      graph_object(graph, parts->items[i])->type = part.type ? part.type : type;
      for (size_t offset = 0; offset < object_length(&part); offset += WORD) {
         const uintptr_t start = object_word(&part, offset);
         const uint32_t id = blocks_is_live(start) ? ralloc_pull(graph, start) : 0;
         const struct object *next = graph_object(graph, id);
         if (!next->is_ralloc && next->size <= LARGEST_SYMBOL && trees_adopt(graph, table, id))
            *must(vector_push(parts)) = id;
      }
   }
}

bool
symbol_tables_could_be_one(const struct object *block)
{
   return object_length(block) <= LARGEST_TABLE && links_have_destructor(block);
}

static uintptr_t
c_table_of(const struct object *table)
{
   for (size_t at = 0; at < object_length(table); at += WORD) {
      const uintptr_t address = object_word(table, at);
      if (blocks_is_live(address) ||
          (state_only_ralloc && could_be_pointer(address) && !modules_find(address) &&
           !blocks_is_live(address - table->payload)))
         return address;
   }
   return 0;
}

static uint32_t
entries_of(struct graph *graph, uint32_t id)
{
   for (size_t at = 0; at < object_length(graph_object(graph, id)); at += WORD) {
      const uint32_t entries = ralloc_pull(graph, object_word(graph_object(graph, id), at));
      const struct object *root = graph_object(graph, entries);
      if (root->is_ralloc && !root->parent && !object_length(root))
         return entries;
   }
   return 0;
}

void
symbol_tables_find(struct graph *graph)
{
   id_list parts = {0};

   hints_foreach(graph, HINT_SYMBOL_TABLE, id) {
      const uintptr_t c_table = c_table_of(graph_object(graph, id));
      if (!c_table || graph->hints.items[id] & HINT_VTABLE ||
          !trees_adopt(graph, id, entries_of(graph, id)))
         continue;
      const uint16_t type = types_intern("glsl_symbol_table", TYPE_OBJECT);
      object_set_type(graph_object(graph, id), type, IRMEM_SYMTAB);
      edges_set_tracer(graph, type, trace_table);
      adopt_c_table(graph, id, c_table, &parts);
   }
   vector_free(&parts);
}
