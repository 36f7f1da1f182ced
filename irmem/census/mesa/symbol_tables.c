/* A glsl_symbol_table is a small block with a destructor: a flag, a pointer to a C table from
 * malloc, and a ralloc root for its entries. The C table leads to a hash table, which is another
 * root, and to scopes, symbols and names from malloc. */
#include "census/mesa/symbol_tables.h"

#include "census/edges.h"
#include "census/fetch.h"
#include "census/hints.h"
#include "census/links.h"
#include "census/peek.h"
#include "census/trees.h"

enum {
   TABLE_OFFSET = 8,
   ENTRIES_OFFSET = 16,
   SMALLEST_TABLE = 24,
   LARGEST_TABLE = 48,
   LARGEST_SYMBOL = 512,
   PARTS_AT_ONCE = 64,
};

/* Every variable that the table's memory points to. */
static void
trace_table(struct graph *graph, const struct object *table, irmem_walk *walk)
{
   struct object *entries = graph_find_block(graph, object_word(table, ENTRIES_OFFSET));
   if (!edges_wanted(walk, IRMEM_HOLDS) || !entries)
      return;

   graph_foreach_below(graph, entries, entry) {
      for (size_t offset = 0; !entry->is_container && offset < object_length(entry); offset += 8) {
         struct object *held = graph_pointee(graph, entry, offset);
         if (held && held->roles & IRMEM_NODE)
            edges_report(walk, IRMEM_HOLDS, held);
      }
   }
}

/* A block that a part of a table points to. */
struct part {
   uint32_t table;
   uintptr_t start;
};
typedef VECTOR(struct part) part_queue;

static void
add_part(struct graph *graph, uint32_t table, uint32_t id, part_queue *parts)
{
   static uint16_t type;
   struct object *part = graph_object(graph, id);

   type = type ? type : types_intern("symbol table entry", TYPE_OBJECT);
   if (!part->type)
      part->type = type;
   for (size_t offset = 0; offset < object_length(part); offset += 8) {
      const uintptr_t start = object_word(part, offset);
      if (blocks_is_live(start)) {
         __builtin_prefetch((const void *)start);
         *must(vector_push(parts)) = (struct part){table, start};
      }
   }
}

static void
adopt_c_table(struct graph *graph, uint32_t table, part_queue *parts)
{
   const uintptr_t c_table = object_word(graph_object(graph, table), TABLE_OFFSET);

   uint32_t first = trees_pull(graph, c_table);
   uintptr_t hash_table = first ? object_word(graph_object(graph, first), 0) : peek_word(c_table);
   trees_adopt(graph, table, trees_pull(graph, hash_table));
   if (trees_adopt(graph, table, first))
      add_part(graph, table, first, parts);
}

/* Symbols are on linked lists, so it takes several tables to keep the memory busy. */
static void
adopt_symbols(struct graph *graph, part_queue *parts)
{
   for (size_t i = 0; i < parts->count; i++) {
      if (i + FETCH_NEAR < parts->count)
         fetch_pointee(graph, parts->items[i + FETCH_NEAR].start);

      const uint32_t table = parts->items[i].table, id = trees_pull(graph, parts->items[i].start);
      const struct object *part = graph_object(graph, id);
      if (!part->is_ralloc && part->size <= LARGEST_SYMBOL && trees_adopt(graph, table, id))
         add_part(graph, table, id, parts);
   }
   parts->count = 0;
}

bool
symbol_tables_could_be_one(const struct object *block)
{
   return object_length(block) - SMALLEST_TABLE <= LARGEST_TABLE - SMALLEST_TABLE &&
          links_have_destructor(block) && (object_word(block, 0) & 0xff) <= 1 &&
          object_word(block, TABLE_OFFSET);
}

static uint32_t
entries_of(struct graph *graph, uint32_t id)
{
   uint32_t entries = trees_pull(graph, object_word(graph_object(graph, id), ENTRIES_OFFSET));
   const struct object *root = graph_object(graph, entries);
   return root->is_ralloc && !root->parent && !object_length(root) ? entries : 0;
}

void
symbol_tables_find(struct graph *graph)
{
   struct hinted hinted = {.hint = HINT_SYMBOL_TABLE};

   for (uint32_t id; (id = hints_next(graph, &hinted));) {
      if (!trees_adopt(graph, id, entries_of(graph, id))) {
         graph->hints.items[id] &= ~HINT_SYMBOL_TABLE;
         continue;
      }
      uint16_t type = types_intern("glsl_symbol_table", TYPE_OBJECT);
      object_set_type(graph_object(graph, id), type, IRMEM_SYMTAB);
      edges_set_tracer(graph, type, trace_table);
   }
}

void
symbol_tables_adopt_parts(struct graph *graph)
{
   struct hinted hinted = {.hint = HINT_SYMBOL_TABLE};
   part_queue parts = {0};

   for (uint32_t id; (id = hints_next(graph, &hinted));) {
      if (graph_object(graph, id)->roles & IRMEM_SYMTAB)
         adopt_c_table(graph, id, &parts);
      if (parts.count >= PARTS_AT_ONCE)
         adopt_symbols(graph, &parts);
   }
   adopt_symbols(graph, &parts);
   vector_free(&parts);
}
