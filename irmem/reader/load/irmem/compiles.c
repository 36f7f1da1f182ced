/* The records of an irmem profile that describe compiles. */
#include <inttypes.h>
#include <string.h>

#include "reader/load/irmem/reader.h"
#include "reader/model/once.h"

enum column {
   COLUMN_CALL,
   COLUMN_NOUN,
   COLUMN_NAME,
   COLUMN_LABEL,
   COLUMN_SOURCE_HASHES,
   COLUMN_THREAD,
   COLUMN_IS_JOB,
   COLUMN_FINISHED,
   COLUMN_PEAK_BYTES,
   COLUMN_KEPT_BYTES,
   COLUMN_ALLOCATIONS,
   COLUMN_SITE,
   COLUMN_COUNT,
};

static uint64_t
number_at(struct reader *reader, const json_t *row, enum column column)
{
   return record_number(&reader->record, json_array_get(row, column), "compiles");
}

static const char *
text_at(struct reader *reader, const json_t *row, enum column column)
{
   const char *text = reader_name(reader, json_array_get(row, column), "compiles");
   return *text ? text : NULL;
}

/* Rows from before its peak rose are dropped. */
static void
read_compile(struct reader *reader, struct compile *compile, uint64_t index, const json_t *row)
{
   const json_t *hashes =
      record_array(&reader->record, json_array_get(row, COLUMN_SOURCE_HASHES), "source_hashes");
   struct compile old = *compile;
   *compile = (struct compile){
      .index = index,
      .call = reader_name(reader, json_array_get(row, COLUMN_CALL), "call"),
      .noun = text_at(reader, row, COLUMN_NOUN),
      .name = number_at(reader, row, COLUMN_NAME),
      .label = text_at(reader, row, COLUMN_LABEL),
      .source_hashes = NEW_ARRAY(reader->profile, const char *, json_array_size(hashes)),
      .source_count = (uint32_t)json_array_size(hashes),
      .thread = reader_id(reader, ID_THREAD, number_at(reader, row, COLUMN_THREAD)),
      .is_job = number_at(reader, row, COLUMN_IS_JOB),
      .finished = number_at(reader, row, COLUMN_FINISHED),
      .peak_bytes = number_at(reader, row, COLUMN_PEAK_BYTES),
      .kept_bytes = number_at(reader, row, COLUMN_KEPT_BYTES),
      .allocations = number_at(reader, row, COLUMN_ALLOCATIONS),
      .stack = reader_site(reader, number_at(reader, row, COLUMN_SITE)).stack,
   };
   for (uint32_t i = 0; i < compile->source_count; i++)
      compile->source_hashes[i] = reader_name(reader, json_array_get(hashes, i), "source_hashes");
   talloc_free(old.source_hashes);
   if (old.peak_bytes == compile->peak_bytes) {
      compile->rows = old.rows;
      compile->row_count = old.row_count;
   } else {
      talloc_free(old.rows);
   }
}

void
read_compiles(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   struct record *record = &reader->record;
   uint64_t first = reader_number(reader, object, "first");
   if (!first || first > profile->compile_count + 1) {
      record_fail(record, "compiles continue at %" PRIu64 " and not at %u: a line is lost", first,
                  profile->compile_count + 1);
      return;
   }

   json_t *rows = record_table_json(record, &record->rows);
   for (size_t i = 0; i < json_array_size(rows); i++) {
      const json_t *row = json_array_get(rows, i);
      if (json_array_size(row) < COLUMN_COUNT)
         record_fail(record, "a compile is not a list of %d values", COLUMN_COUNT);
      if (first + i > profile->compile_count)
         (void)APPEND(profile, profile->compiles, profile->compile_count);
      read_compile(reader, &profile->compiles[first + i - 1], first + i, row);
   }
   json_decref(rows);
}

void
read_compile_peak(struct reader *reader, const json_t *object)
{
   struct profile *profile = reader->profile;
   uint64_t index = reader_number(reader, object, "index");
   if (!index || index > profile->compile_count) {
      record_fail(&reader->record, "compile %" PRIu64 " is used but not defined", index);
      return;
   }
   struct compile *compile = &profile->compiles[index - 1];
   talloc_free(compile->rows);
   compile->rows = read_ledger_rows(reader, compile->peak_bytes, &compile->row_count);
}

void
read_compile_sums(struct reader *reader, const json_t *object)
{
   struct compile_sums *sums = &reader->profile->compile_sums;
   const char *of = reader_name_at(reader, object, "of");
   for (enum compile_figure figure = 0; figure < BYTE_FIGURES; figure++) {
      struct row_list *rows = &sums->sites[figure];
      if (strcmp(of, compile_figures[figure].key) != 0)
         continue;
      talloc_free(rows->items);
      rows->items = read_ledger_rows(reader, reader_number(reader, object, "bytes"), &rows->count);
   }
}

/* It follows the sums, so a profile that is cut off between them has neither. */
void
read_compile_keeps(struct reader *reader, const json_t *object)
{
   (void)object;
   struct profile *profile = reader->profile;
   struct record *record = &reader->record;
   struct compile_keep *keeps = NULL;
   uint32_t count = 0;
   for (uint64_t cells[4]; record_next_row(record, &record->rows, cells, ARRAY_SIZE(cells));) {
      const uint32_t stack = reader_site(reader, record_id(record, &record->rows, cells[0])).stack;
      if (cells[1] > profile->compile_count)
         record_fail(record, "compile %" PRIu64 " is used but not defined", cells[1]);
      else
         *APPEND(reader, keeps, count) =
            (struct compile_keep){stack, (uint32_t)cells[1], record_amount(record, cells[2]),
                                  record_amount(record, cells[3])};
   }
   once_find(profile, keeps, count);
   profile->compile_sums.has_sites = true;
   talloc_free(keeps);
}

void
read_kept_types(struct reader *reader, const json_t *object)
{
   struct compile_sums *sums = &reader->profile->compile_sums;
   struct row_list *rows = &sums->kept_types;
   const json_t *types = reader_array(reader, object, "kept_types"), *row;
   talloc_free(rows->items);
   *rows = (struct row_list){0};
   sums->has_types = types;
   size_t i;
   json_array_foreach(types, i, row) {
      uint64_t cells[3];
      for (size_t j = 0; j < ARRAY_SIZE(cells); j++)
         cells[j] = record_number(&reader->record, json_array_get(row, j), "kept_types");
      *APPEND(reader->profile, rows->items, rows->count) = (struct row){
         .type = reader_id(reader, ID_TYPE, cells[0]), .count = cells[1], .bytes = cells[2]};
   }
}
