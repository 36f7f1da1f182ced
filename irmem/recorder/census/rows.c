#include "recorder/census/rows.h"

#include "recorder/census/peek.h"

enum {
   PART_CONTROL,
   PART_HOLES,
   PART_TAIL,
   PART_COUNT = ROWS_CONTAINER_PARTS
};

static const char *const part_names[][PART_COUNT] = {
   [CONTAINER_LINEAR_BUFFER] = {"linear buffer control", "linear buffer holes",
                                "linear buffer tail"},
   [CONTAINER_GC_SLAB] = {"gc slab control", "gc slab holes", "gc slab tail"},
   [CONTAINER_ARENA] = {"arena control", "arena holes", "arena tail"},
};

static uint16_t
part_type(enum container_kind kind, unsigned part)
{
   static uint16_t types[CONTAINER_KINDS][PART_COUNT];

   if (!types[kind][part])
      types[kind][part] = types_intern(part_names[kind][part], TYPE_OVERHEAD);
   return types[kind][part];
}

uint16_t
rows_type_of_holes(const struct container *container)
{
   return part_type(container->kind, PART_HOLES);
}

uint16_t
rows_type_of(const struct graph *graph, const struct object *object)
{
   static uint16_t untyped;

   if (object_is_container(object))
      return part_type(graph_container(graph, object)->kind, PART_TAIL);
   if (object->form == FORM_NAME)
      object = graph_object(graph, object->named);
   return object->type ? object->type : untyped ? untyped : (untyped = types_untyped());
}

static bool
is_row_of(const struct rows *rows, uint32_t id, const struct census_row *row)
{
   const struct census_row *sum = &rows->all.items[id - 1];
   return sum->type == row->type && sum->owner_kind == row->owner_kind && sum->unit == row->unit &&
          sum->holder == row->holder;
}

static uint32_t
add_row(struct rows *rows, const struct census_row *row)
{
   *must(vector_push(&rows->all)) =
      (struct census_row){row->type, row->site, row->owner_kind, row->unit, .holder = row->holder};
   return rows->all.count;
}

static uint32_t
find_further_row(struct rows *rows, const struct census_row *row)
{
   const uint64_t key = hash_add((uint64_t)row->site << 32 | row->type << 16 | row->owner_kind,
                                 (uint64_t)row->holder << 32 | (uint32_t)row->unit);
   uint32_t *id = must(map_at(&rows->ids, key));

   return *id ? *id : (*id = add_row(rows, row));
}

static struct census_row *
find_row(struct rows *rows, const struct census_row *row)
{
   must(vector_reserve(&rows->sites, row->site + 1));
   struct site_rows *site = &rows->sites.items[row->site];

   if (!site->first)
      site->first = site->latest = add_row(rows, row);
   else if (!is_row_of(rows, site->latest, row))
      site->latest = is_row_of(rows, site->first, row) ? site->first : find_further_row(rows, row);
   return &rows->all.items[site->latest - 1];
}

void
rows_add(struct rows *rows, const struct census_row *row)
{
   struct census_row *sum = find_row(rows, row);

   sum->count += row->count;
   sum->bytes += row->bytes;
   sum->name_bytes += row->name_bytes;
   rows->heap_bytes += row->bytes + row->name_bytes;
}

void
rows_split_container(const struct container *container, uint64_t size,
                     struct census_row parts[ROWS_CONTAINER_PARTS])
{
   parts[PART_CONTROL].bytes = container->control;
   parts[PART_HOLES].bytes = container->top - container->control - container->used;
   parts[PART_TAIL].bytes = size - container->top;
   for (unsigned part = 0; part < PART_COUNT; part++)
      parts[part].type = part_type(container->kind, part);
}

unsigned
rows_of_object(const struct graph *graph, const struct object *object,
               struct census_row rows[ROWS_CONTAINER_PARTS])
{
   unsigned count = 0;

   if (!object_is_container(object)) {
      *rows = (struct census_row){.type = rows_type_of(graph, object), .site = object->site};
      rows->count = object->form == FORM_NAME ? 0 : object_count(object);
      *(object->form == FORM_NAME ? &rows->name_bytes : &rows->bytes) = object->size;
      return 1;
   }

   struct census_row parts[PART_COUNT];
   rows_split_container(graph_container(graph, object), object->size, parts);
   for (const struct census_row *part = parts; part < parts + PART_COUNT; part++) {
      if (part->bytes)
         rows[count++] = (struct census_row){
            .type = part->type, .site = object->site, .count = 1, .bytes = part->bytes};
   }
   return count;
}

/* Gives the row the columns of `place`, which depend on the owner. */
static inline void
add_in_place(struct rows *rows, const struct census_row *place, struct census_row *row,
             bool is_ralloc)
{
   row->owner_kind = place->owner_kind;
   row->unit = place->unit;
   row->holder = place->holder;
   rows_add(rows, row);
   if (is_ralloc) {
      const enum ledger_type_kind kind = types_get(row->type)->kind;
      rows->ralloc_bytes += row->bytes + row->name_bytes;
      rows->ralloc_untyped_bytes += kind == TYPE_UNTYPED ? row->bytes : 0;
      rows->ralloc_overhead_bytes += kind == TYPE_OVERHEAD ? row->bytes : 0;
   }
}

static void
add_summary(struct rows *rows, const struct census_row *place, const struct summary *summary)
{
   for (uint32_t i = 0; i < summary->row_count; i++) {
      const struct summary_row *kept = &summary->rows[i];
      struct census_row row = {.type = kept->type, .site = kept->site, .count = kept->count};
      *(kept->is_name ? &row.name_bytes : &row.bytes) = kept->bytes;
      add_in_place(rows, place, &row, kept->is_ralloc);
   }
   rows->blocks += summary->block_count;
   rows->resident_bytes += summary->resident_bytes;
}

void
rows_sum(struct rows *rows, const struct graph *graph, const int32_t *unit_column)
{
   /* The report shows this row even when it is empty. */
   types_untyped();
   graph_foreach(graph, object) {
      const struct owner *owner = graph_owner(graph, object);
      const struct census_row place = {
         .owner_kind = owner->kind,
         .unit = unit_column[owner->unit],
         .holder = rows->holders ? rows->holders[graph_id(graph, object)] : 0};
      struct census_row own[PART_COUNT];

      for (unsigned i = 0, count = rows_of_object(graph, object, own); i < count; i++)
         add_in_place(rows, &place, &own[i], object->is_ralloc);
      if (object->marks & OBJECT_SUMMARIZED)
         add_summary(rows, &place, graph_summary(graph, object));
      if (!graph_is_inner(graph, object)) {
         rows->blocks++;
         rows->resident_bytes += peek_resident_bytes(object->start, object->size);
      }
   }
   ASSERT(rows->heap_bytes == graph->heap_bytes);
}

void
rows_free(struct rows *rows)
{
   vector_free(&rows->all);
   vector_free(&rows->sites);
   map_free(&rows->ids);
}
