/* The records of an irmem profile that describe compiles. */
#include <inttypes.h>
#include <string.h>

#include "reader/load/irmem/reader.h"
#include "reader/model/index.h"
#include "reader/model/once.h"

enum compile_column {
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

   /* Only a compile that was looked at has these. */
   COLUMN_LOOKED_AT_BYTES = COLUMN_COUNT,
   COLUMN_ABANDONED_BYTES,
   COLUMN_NEEDED_BYTES,
};

static uint64_t
number_at(struct reader *reader, const json_t *row, enum compile_column column)
{
   return record_number(&reader->record, json_array_get(row, column), "compiles");
}

static const char *
text_at(struct reader *reader, const json_t *row, enum compile_column column)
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
   if (json_array_size(row) > COLUMN_NEEDED_BYTES) {
      compile->looked_at_bytes = number_at(reader, row, COLUMN_LOOKED_AT_BYTES);
      compile->abandoned_bytes = number_at(reader, row, COLUMN_ABANDONED_BYTES);
      compile->needed_bytes = number_at(reader, row, COLUMN_NEEDED_BYTES);
   }
   for (uint32_t i = 0; i < compile->source_count; i++)
      compile->source_hashes[i] = reader_name(reader, json_array_get(hashes, i), "source_hashes");
   talloc_free(old.source_hashes);
   if (old.peak_bytes == compile->peak_bytes) {
      compile->rows = old.rows;
      compile->row_count = old.row_count;
      compile->abandoned = old.abandoned;
      compile->abandoned_count = old.abandoned_count;
   } else {
      talloc_free(old.rows);
      talloc_free(old.abandoned);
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

static struct compile *
compile_numbered(struct reader *reader, uint64_t index)
{
   if (index && index <= reader->profile->compile_count)
      return &reader->profile->compiles[index - 1];
   record_fail(&reader->record, "compile %" PRIu64 " is used but not defined", index);
   return NULL;
}

static uint32_t *
slot_of(struct index *index, uint32_t stack, uint32_t region, uint32_t thread)
{
   return index_at(index, stack, (uint64_t)region << 32 | thread);
}

/* A site has a row for each of its types, and these share what it has abandoned by their size. */
static void
read_abandoned(struct reader *reader, struct compile *compile, const json_t *list)
{
   struct index *sites = index_create(NULL);
   struct abandoned_share {
      uint64_t abandoned, bytes;
   } *shares = NULL;
   uint32_t share_count = 0;
   size_t i;
   json_t *row;

   talloc_free(compile->abandoned);
   compile->abandoned = NULL;
   compile->abandoned_count = 0;
   json_array_foreach(list, i, row) {
      uint64_t cells[7];
      for (size_t j = 0; j < ARRAY_SIZE(cells); j++)
         cells[j] = record_number(&reader->record, json_array_get(row, j), "abandoned");
      const struct site_definition site = reader_site(reader, cells[0]);
      uint32_t *ordinal = slot_of(sites, site.stack, site.region, site.thread);
      FIND_OR_APPEND(sites, shares, share_count, ordinal)->abandoned += cells[2];
      *APPEND(reader->profile, compile->abandoned, compile->abandoned_count) =
         (struct abandoned_site){cells[1],
                                 cells[2],
                                 reader_site(reader, cells[3]).stack,
                                 reader_id(reader, ID_TYPE, cells[4]),
                                 reader_site(reader, cells[5]).stack,
                                 reader_id(reader, ID_TYPE, cells[6])};
   }
   for (int is_summed = 0; shares && is_summed < 2; is_summed++) {
      for (struct row *at = compile->rows; at < compile->rows + compile->row_count; at++) {
         const uint32_t ordinal = *slot_of(sites, at->stack, at->region, at->thread);
         struct abandoned_share *share = ordinal && at->bytes ? &shares[ordinal - 1] : NULL;
         if (share && !is_summed) {
            share->bytes += at->bytes;
         } else if (share) {
            const double part = MIN((double)share->abandoned / (double)share->bytes, 1);
            at->abandoned_bytes = MIN((uint64_t)(part * (double)at->bytes + 0.5), share->abandoned);
            share->abandoned -= at->abandoned_bytes;
            share->bytes -= at->bytes;
         }
      }
   }
   talloc_free(sites);
}

void
read_compile_peak(struct reader *reader, const json_t *object)
{
   struct compile *compile = compile_numbered(reader, reader_number(reader, object, "index"));
   if (!compile)
      return;
   talloc_free(compile->rows);
   compile->rows = read_ledger_rows(reader, compile->peak_bytes, &compile->row_count);
   read_abandoned(reader, compile, reader_array(reader, object, "abandoned"));
}

void
read_peak_compiles(struct reader *reader, const json_t *object)
{
   const json_t *rows = reader_array(reader, object, "compiles"), *row;
   size_t i;
   for (uint32_t j = 0; j < reader->profile->compile_count; j++)
      reader->profile->compiles[j].bytes_at_run_peak = 0;
   json_array_foreach(rows, i, row) {
      struct compile *compile = compile_numbered(
         reader, record_number(&reader->record, json_array_get(row, 0), "peak_compiles"));
      if (compile)
         compile->bytes_at_run_peak =
            record_number(&reader->record, json_array_get(row, 1), "peak_compiles");
   }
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
