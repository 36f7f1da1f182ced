#include "reader/views/table.h"

#include <inttypes.h>
#include <string.h>

#include "reader/model/cxx_name.h"
#include "reader/model/memory.h"
#include "reader/model/words.h"

#define FULL_BAR "##########"

void
table_add_columns(struct table *table, const struct column *columns)
{
   for (; columns->key && table->column_count < TABLE_MAX_COLUMNS; columns++)
      table->columns[table->column_count++] = *columns;
}

static struct cell
read_cell(const json_t *value, const char *key)
{
   for (const char *dot; (dot = strchr(key, '.')); key = dot + 1) {
      char outer[32];
      snprintf(outer, sizeof(outer), "%.*s", (int)(dot - key), key);
      value = json_object_get(value, outer);
   }
   value = json_object_get(value, key);
   if (!json_is_object(value))
      return (struct cell){value, json_integer_value(value), 0, json_string_value(value)};

   struct cell before = read_cell(value, "before"), after = read_cell(value, "after");
   return (struct cell){json_object_get(value, "change"), after.number, before.number, NULL};
}

struct table_row *
table_add_row(struct table *table, struct table_row *parent, const json_t *record)
{
   struct table_row *row = NEW(table, struct table_row);
   row->record = record;
   row->plain_numbers = table->plain_numbers;
   row->cells = NEW_ARRAY(row, struct cell, table->column_count);
   for (unsigned i = 0; i < table->column_count; i++)
      row->cells[i] = read_cell(record, table->columns[i].key);
   struct table_rows *rows = parent ? &parent->children : &table->rows;
   row->position = rows->count;
   return *APPEND(table, rows->items, rows->count) = row;
}

static int
order_rows(const void *left, const void *right)
{
   const struct table_row *a = *(struct table_row *const *)left;
   const struct table_row *b = *(struct table_row *const *)right;
   return a->rank != b->rank ? DESCENDING(a->rank, b->rank) : DESCENDING(b->position, a->position);
}

void
table_sort(struct table_rows *rows)
{
   SORT(rows->items, rows->count, order_rows);
}

void
notes_add(const void *context, struct notes *notes, enum style style, const char *text)
{
   if (text)
      *APPEND(context, notes->items, notes->count) = (struct note){style, text};
}

/* False if the row has no figure. */
static bool
add_to_remainder(const struct table *table, struct table_row *remainder,
                 const struct table_row *row)
{
   bool has_figure = false;
   for (unsigned i = 0; i < table->column_count; i++) {
      const struct cell *cell = &row->cells[i];
      struct cell *sum = &remainder->cells[i];
      if (table->columns[i].type < COLUMN_COUNT || table->columns[i].type == COLUMN_BAR ||
          !cell->known)
         continue;
      has_figure = true;
      sum->known = !table->no_sums;
      sum->before = (int64_t)((uint64_t)sum->before + (uint64_t)cell->before);
      sum->number = table->columns[i].is_maximum
                       ? MAX(sum->number, cell->number)
                       : (int64_t)((uint64_t)sum->number + (uint64_t)cell->number);
   }
   return has_figure;
}

struct layout_request {
   const struct table *table;
   struct table_layout *layout;
   bool is_page;
   uint32_t page_limit;
};

static void lay_out_rows(const struct layout_request *request, const struct table_rows *rows,
                         unsigned depth);

static void
lay_out_row(const struct layout_request *request, struct table_row row, unsigned depth)
{
   struct table_layout *layout = request->layout;
   row.depth = depth;
   *APPEND(layout, layout->rows, layout->row_count) = row;
   lay_out_rows(request, &row.children, depth + !row.pinned);
}

static void
lay_out_rows(const struct layout_request *request, const struct table_rows *rows, unsigned depth)
{
   if (!rows->count)
      return;
   const struct table *table = request->table;
   struct table_row remainder = {.cells =
                                    NEW_ARRAY(request->layout, struct cell, table->column_count),
                                 .plain_numbers = table->plain_numbers,
                                 .pinned = true};
   uint32_t room = request->is_page       ? request->page_limit
                   : rows->terminal_limit ? rows->terminal_limit
                                          : UINT32_MAX;
   uint32_t folded = 0;
   for (uint32_t i = 0; i < rows->count; i++) {
      const struct table_row *row = rows->items[i];
      if (row->pinned)
         continue;
      if (!row->major && (!room || (row->minor && !request->is_page))) {
         folded += add_to_remainder(table, &remainder, row);
      } else {
         lay_out_row(request, *row, depth);
         room -= room > 0;
      }
   }

   if (folded) {
      const char *suffix =
         table->remainder_suffix && !request->is_page ? table->remainder_suffix : "";
      remainder.label =
         FORMAT(request->layout, "%s more%s", words_number(request->layout, folded), suffix);
      lay_out_row(request, remainder, depth);
   }
   for (uint32_t i = 0; i < rows->count; i++) {
      if (rows->items[i]->pinned)
         lay_out_row(request, *rows->items[i], depth);
   }
}

struct table_layout *
table_lay_out(const struct table *table, unsigned width, uint32_t page_limit)
{
   struct table_layout *layout = NEW(table, struct table_layout);
   struct layout_request request = {table, layout, width == PAGE_WIDTH, page_limit};
   lay_out_rows(&request, &table->rows, 0);

   for (unsigned i = 0; i < table->column_count; i++) {
      const struct column *column = &table->columns[i];
      bool has_content = column->absent || !column->heading;
      for (uint32_t row = 0; !has_content && row < layout->row_count; row++) {
         const struct cell *cell = &layout->rows[row].cells[i];
         has_content = cell->known && (cell->number || !column->dash_for_zero);
      }
      if (has_content && width >= column->min_width &&
          !(request.is_page && column->type == COLUMN_BAR))
         layout->columns[layout->column_count++] = i;
   }
   return layout;
}

const char *
table_heading(const struct table *table, unsigned column)
{
   return table->columns[column].heading ? table->columns[column].heading : table->heading;
}

const char *
table_cell_text(const void *context, const struct table *table, const struct table_row *row,
                unsigned index)
{
   const struct column *column = &table->columns[index];
   const struct cell *cell = &row->cells[index];
   if (row->label && !column->heading)
      return row->label;
   if (!cell->known)
      return row->pinned ? NULL : column->absent;
   if (column->dash_for_zero && !cell->number)
      return "-";
   if (column->is_name)
      return FORMAT(context, "%" PRId64, cell->number);

   uint64_t number = (uint64_t)cell->number;
   const char *(*spell)(const void *, uint64_t) =
      row->plain_numbers || column->type == COLUMN_COUNT ? words_number : words_size;
   switch (column->type) {
   case COLUMN_CODE:
      return name_shorten(context, cell->text);
   case COLUMN_COUNT:
   case COLUMN_BYTES:
   case COLUMN_CHANGE:
      if (cell->number < 0)
         return words_change(context, -number, 0, spell);
      return column->type == COLUMN_CHANGE ? words_change(context, 0, number, spell)
                                           : spell(context, number);
   case COLUMN_GROWTH:
      return words_growth(context, (uint64_t)cell->before, number);
   case COLUMN_SHARE:
      return words_share(context, number, table->whole);
   case COLUMN_BAR:
      return FORMAT(context, "%.*s", MAX((int)(strlen(FULL_BAR) * number / table->whole), 1),
                    FULL_BAR);
   default:
      return cell->text;
   }
}
